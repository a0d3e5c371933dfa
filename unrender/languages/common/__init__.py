"""What several built-in languages share."""
