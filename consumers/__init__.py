"""The programs: the worker, the endpoint, the command line and the embedded servers."""
