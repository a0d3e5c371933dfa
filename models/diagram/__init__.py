"""The network of the `diagram` language."""
