"""Traces, and the sharded buffer that carries them from the explorers to the learner."""
