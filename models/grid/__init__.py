"""The network of the `grid` language."""
