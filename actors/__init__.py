"""A training run: its workers, the supervisor that drives them, the backends that they run on, and its metrics."""
