"""The index: the grams over the floor, built once for a host and only read by lookups."""
