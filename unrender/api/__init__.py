"""What `unrender.solve` and the `solve` command share."""
