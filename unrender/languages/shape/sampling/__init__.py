"""Makes training examples."""
