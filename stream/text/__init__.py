"""Folding, tokenizing, expert syntax and grams."""
