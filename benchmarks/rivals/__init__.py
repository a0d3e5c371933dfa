"""The models that the paper compares with. Each is a `Network`, which a `Language` subclass names."""
