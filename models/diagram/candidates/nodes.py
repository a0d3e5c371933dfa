"""The nodes that a picture may hold."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Node
from unrender.models.diagram.candidates import peaks
from unrender.models.diagram.candidates.node_features import NodeFeatures
from unrender.models.diagram.maps import Maps


class NodeCandidates:
    """The solid nodes and then the plates, in the maps' pixels. A node's id is its index in `nodes`."""

    def __init__(self, maps: Maps) -> None:
        self.connector_ends = peaks.connector_ends(maps)
        self.texts = peaks.texts(maps)
        solid, plates = peaks.solid_nodes(maps), peaks.plates(maps)
        self.nodes = [found.node for found in solid]
        self.nodes += [Node(index, "plate", plate.box, rounded=False) for index, plate in enumerate(plates, len(solid))]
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
