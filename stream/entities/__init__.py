"""Taggers that find named things in searches."""
