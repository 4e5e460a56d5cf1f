"""Frequency tables, comparisons, keywords and evaluation."""
