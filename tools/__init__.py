"""Scripts that `make lint` and `make docs` run. They are not installed."""
