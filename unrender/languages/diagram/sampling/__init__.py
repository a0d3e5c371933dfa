"""Makes training examples. `sampler.py` has the steps of a synthetic one, and `real_examples.py` varies real ones."""
