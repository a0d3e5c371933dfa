"""What `unrender check` tests of a language."""
