"""The local page of `unrender serve`."""
