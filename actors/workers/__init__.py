"""The explorer and the evaluator."""
