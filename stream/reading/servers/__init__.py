"""The records that search servers and web servers write."""
