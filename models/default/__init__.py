"""The default network, which is built from any language's grammar. Its layers and losses are in `modules/`."""
