"""Cluster files, their schema, and fitting one to a machine."""
