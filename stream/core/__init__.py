"""A search, a gram, the settings and the reasons to drop a message."""
