"""Improves what the search found."""
