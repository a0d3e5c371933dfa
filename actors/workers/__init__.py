"""The explorer and the evaluator. The other two kinds of worker are in the `learner` and `replay` packages."""
