"""Reads a user's files."""
