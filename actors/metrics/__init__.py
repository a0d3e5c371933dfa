"""A run's metrics, and serving them."""
