"""`adapt` and `experiment`."""
