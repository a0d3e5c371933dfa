"""Cluster files and their schema."""
