"""Messages, server logs and files to searches."""
