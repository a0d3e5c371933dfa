"""Output formats, and pictures of a result."""
