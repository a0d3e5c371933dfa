"""The torch modules of the `diagram` network, with their losses."""
