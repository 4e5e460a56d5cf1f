"""What happens to a search: reading, tokenizing, counting, ranking and tagging."""
