"""Makes training examples: random designs of furniture, roughened to look like meshes. See `sampler.py`."""
