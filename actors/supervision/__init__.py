"""Keeps the workers running."""
