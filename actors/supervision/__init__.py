"""The supervisor's loop, a coordinator for each role that it drives, and the pool that keeps their workers alive."""
