"""`prepare` and `augment`."""
