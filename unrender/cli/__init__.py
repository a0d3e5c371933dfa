"""The `unrender` command."""
