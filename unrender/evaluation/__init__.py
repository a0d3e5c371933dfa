"""Solving problems with a policy, and scoring the answers."""
