"""Language models, typos and significance, as pure functions."""
