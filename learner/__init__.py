"""The training step, its schedule, checkpoints and export."""
