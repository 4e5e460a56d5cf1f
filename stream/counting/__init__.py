"""The one write path: searches to votes."""
