"""The one read path: counts to suggestions."""
