"""All the candidates of one picture, each found when it is first asked for."""

from collections.abc import Sequence
from functools import cached_property

from unrender.models.diagram.candidates.edges import EdgeCandidates
from unrender.models.diagram.candidates.nodes import NodeCandidates
from unrender.models.diagram.candidates.strokes import CandidateStrokes, find_strokes
from unrender.models.diagram.maps import Maps

_CACHED_NODE_SETS = 16


class PictureCandidates:
    def __init__(self, maps: Maps) -> None:
        self.maps = maps
        self.nodes = NodeCandidates(maps)
        self._edges_by_nodes: dict[frozenset[int], EdgeCandidates] = {}

    @cached_property
    def strokes(self) -> CandidateStrokes | None:
        return find_strokes(self.maps, self.nodes)

    def edges_between(self, nodes: Sequence[int]) -> EdgeCandidates | None:
        """Returns None if there is no node, or no stroke."""
        if not (nodes and self.strokes):
            return None
        if (key := frozenset(nodes)) not in self._edges_by_nodes:
            self._edges_by_nodes = dict(list(self._edges_by_nodes.items())[-_CACHED_NODE_SETS:])
            self._edges_by_nodes[key] = EdgeCandidates(self.strokes, self.nodes, nodes)
        return self._edges_by_nodes[key]
