"""Makes training examples: `pairs` has the paper's random 5 x 5 pairs, and `scenes` pairs like those of ARC."""
