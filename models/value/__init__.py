"""The learned value, which any language's network can have beside its policy. See docs/value.md."""
