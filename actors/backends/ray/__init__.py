"""The Ray backend, and starting or joining a Ray cluster. No other package imports Ray."""
