"""Training recognisers, and comparing ways to do it."""
