"""The network of the `shape` language."""
