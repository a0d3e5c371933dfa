"""The sharded replay buffer, which carries encoded traces from the explorers to the learner."""
