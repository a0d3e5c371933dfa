"""H2MCTS and its baselines, the traces that explorers make with it, and the solver."""
