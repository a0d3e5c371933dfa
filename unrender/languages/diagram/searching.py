"""What the search needs to know of `diagram`: its limits, and which states are the same."""

from collections import Counter
from collections.abc import Hashable
from functools import lru_cache

from unrender.contracts.language import Searching
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Figure
from unrender.program.statements import Call, Program

MAX_NODES = 400
"""The most nodes that are read from one picture. The network's largest input has no room for many more."""


class DiagramSearching(Searching):
    max_statements = 1000
    """The search writes each text as a statement of its own."""
    fit_weight = 0.0
    """The fit does not rank answers, since it would take a ruled line for an edge."""
    approximate = True

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        """Two figures have one key if they differ only in details, such as a node's style or an edge's path."""
        return frozenset(Counter(map(_call_key, state)).items())


@lru_cache(maxsize=4096)
def _call_key(call: Call) -> Hashable:
    """A node's id, shape and box; an edge's ends and arrowheads; or the whole of a label."""
    figure = Figure.of([call])
    if figure.nodes:
        (node,) = figure.nodes.values()
        return node.id, node.shape, *node.box
    if figure.edges:
        (edge,) = figure.edges
        return edge.source, edge.target, edge.arrow, edge.two_way
    return call.values
