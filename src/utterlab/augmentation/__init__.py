"""Preparing corpora, and making more speech from them."""
