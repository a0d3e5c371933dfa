"""The learner: its batches, training step and optimizer, and a run's schedule, checkpoints and export."""
