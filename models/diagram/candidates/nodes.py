"""The nodes that a picture may hold."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.diagram.candidates import peaks
from unrender.models.diagram.candidates.node_features import NodeFeatures
from unrender.models.diagram.candidates.plates import find_plates
from unrender.models.diagram.maps import Maps


class NodeCandidates:
    """The solid nodes and then the plates, in the maps' pixels. A node's id is its index in `nodes`."""

    def __init__(self, maps: Maps) -> None:
        self.connector_ends = peaks.connector_ends(maps)
        self.texts = peaks.texts(maps)
        solid, plates = peaks.solid_nodes(maps), find_plates(maps)
        self.nodes = [found.node for found in solid]
        self.nodes += [
            Node(index, "plate", plate.box, rounded=False, oval=plate.oval)
            for index, plate in enumerate(plates, len(solid))
        ]
        self.as_met = [_with_caption(node, self.texts) for node in self.nodes]
        """The nodes with the outlines at which edges stop."""
        self.confidences = np.array(
            [found.confidence for found in solid] + [float(np.mean(plate.evidence)) for plate in plates]
        )
        if self.nodes:
            self._features = NodeFeatures(maps, self.nodes, self.confidences, plates, self.texts, self.connector_ends)

    def __len__(self) -> int:
        return len(self.nodes)

    def features(self, chosen: Sequence[int], rows: Array) -> Array:
        """Returns [row, feature] for the candidates at `rows`, given those that are already chosen."""
        return self._features.given(chosen)[rows]


def _with_caption(node: Node, texts: Sequence[peaks.DetectedText]) -> Node:
    """An edge that comes to an icon from below stops at its caption."""
    if node.shape != "icon":
        return node
    below = complex(node.box.centre.real, node.box.y2 + 0.2 * NODE_SIZE)
    bottom = max((box.y2 for box, _ in texts if box.grown(3).contains(below)), default=node.box.y2)
    return node._replace(box=node.box._replace(y2=bottom))
