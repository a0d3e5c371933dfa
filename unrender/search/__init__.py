"""H2MCTS, and the program-guided policy that turns it into a teacher."""
