"""The classes among which the chooser decides for each candidate path."""

from typing import NamedTuple

NO_EDGE, FORWARD, BACKWARD, UNDIRECTED, TWO_WAY = EDGE_KINDS = range(5)
"""`FORWARD` is an arrow from the path's first end to its second, and `BACKWARD` one the other way."""


class ChosenEdge(NamedTuple):
    path: int
    """The index of a candidate path."""
    kind: int
