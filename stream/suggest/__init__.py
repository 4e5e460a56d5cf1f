"""Lookups: generators offer lines, one scorer ranks them, and the rules decide what is shown."""
