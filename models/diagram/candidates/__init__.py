"""Finds the nodes and edges that the maps may hold, and computes the features by which the chooser scores them."""
