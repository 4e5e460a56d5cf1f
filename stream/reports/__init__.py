"""What the counts say: frequency tables, comparisons, keywords and the quality of suggestions."""
