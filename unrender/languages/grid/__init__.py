"""The `grid` language: paint calls that turn one grid of colours into another."""
