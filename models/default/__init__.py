"""The default network, which is built from any language's grammar."""
