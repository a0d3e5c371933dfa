"""What several networks share. `beam` and `take_or_pass` need no torch, so this file imports nothing."""
