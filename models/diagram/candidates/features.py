"""The chooser's inputs: named groups of features with their widths, in the order that the stored weights expect.

The function that computes a group says what its columns are. A new group goes at the end of its layout, where
`migration.py` gives it no weight in an older chooser.
"""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from unrender.arrays import Array
from unrender.languages.diagram.grammar import HEADS, SHAPES
from unrender.models.diagram.end_patches import END_CLASSES

FIRST_SHAPES = (*SHAPES[: SHAPES.index("text")], "plate")
"""The shapes that the first stored weights knew."""
LATER_SHAPES = tuple(shape for shape in SHAPES if shape not in FIRST_SHAPES)


class FeatureLayout:
    """Places named groups of columns one after another along the last axis of an array."""

    def __init__(self, **widths: int) -> None:
        self.width = sum(widths.values())
        stops = accumulate(widths.values())
        self.columns = {name: range(stop - widths[name], stop) for name, stop in zip(widths, stops, strict=True)}

    def allocate(self, *shape: int) -> Array:
        """Returns float32 [*shape, feature]. It holds NaN, so that a group that is never written gets noticed."""
        return np.full((*shape, self.width), np.nan, np.float32)

    def padded(self, stored: Array) -> Array:
        """Stored replay lacks the groups that were added since, which count as 0."""
        missing = np.zeros((*stored.shape[:-1], self.width - stored.shape[-1]), stored.dtype)
        return np.concatenate([stored, missing], -1) if missing.size else stored

    def write(self, features: Array, **groups: Iterable[ArrayLike]) -> Array:
        """Writes each group's columns into `features` and returns it. Raises `ValueError` if a width is wrong."""
        for name, columns in groups.items():
            for index, column in zip(self.columns[name], columns, strict=True):
                features[..., index] = column
        return features


NODE_FEATURES = FeatureLayout(
    # From the picture, in node_features.py.
    confidence=2,
    size=2,
    shape=len(FIRST_SHAPES),
    filled=1,
    plate_evidence=8,
    among_sure_nodes=7,
    text_overlap=3,
    connector_ends=3,
    body=2,
    outline=3,
    outside_picture=1,
    centre=2,
    # From the nodes chosen so far, in the same file.
    chosen_solid_overlap=3,
    chosen_plate_overlap=3,
    is_first=1,
    # Added since the first stored weights.
    later_shape=len(LATER_SHAPES),
    oval=1,
    aimed_ends=2,
    unclaimed_ends=3,
)

END_FEATURES = FeatureLayout(
    # From the picture, in path_features.py.
    peak=4,
    stroke_near_end=3,
    direction=2,
    continuation=3,
    rivals=2,
    # From the chosen nodes, in edges.py.
    attachment=4,
    attached_node=8,
    # From the edges chosen so far, in edge_context.py.
    end_uses=3,
    node_degrees=6,
    parallel_edges=1,
    end_coverage=2,
    # Added since the first stored weights.
    head=len(HEADS),
    against_arrow=1,
    attached_kind=4,
    end_class=len(END_CLASSES) + 2,
)
"""Of one end of a candidate edge."""

PATH_FEATURES = FeatureLayout(
    # From the picture, in path_features.py.
    length_and_cost=5,
    ink=5,
    dashes=2,
    turns=3,
    passed_marks=3,
    axis_alignment=1,
    darkness=8,
    direction_certainty=1,
    faint_connector=3,
    # From the chosen nodes, in edges.py.
    crossed_nodes=2,
    passed_nodes=3,
    is_loop=1,
    # From the edges chosen so far, in edge_context.py.
    coverage=2,
    chosen_edges=4,
    # Added since the first stored weights.
    chord=4,
    facing=2,
    divider=1,
    picture=3,
)
"""Of a candidate edge as a whole. They are the same in both directions."""

VALUE_FEATURES = FeatureLayout(
    # In value_features.py.
    node=3,
    shape=len(SHAPES),
    degrees=9,
    peers=3,
    weakest_edge=1,
    likeliest_missing_edge=2,
    unused_ends=2,
    figure=2,
)
"""Of one node in a finished figure."""

EDGE_FEATURE_COUNT = 2 * END_FEATURES.width + PATH_FEATURES.width


def edge_features(ends: Array, paths: Array) -> Array:
    """Joins [candidate, end, feature] and [candidate, feature] into [candidate, direction, feature].

    The first direction is the path as it is stored, and the second is its reverse. Each has the features of the end
    that it starts from, then those of the other end, and then those of the whole path.
    """
    return np.dstack([ends, ends[:, ::-1], np.stack([paths, paths], 1)])


def split_edge_features(features: Array) -> tuple[Array, Array]:
    """The inverse of `edge_features`. Its two parts are half the size, since they hold nothing twice."""
    return features[..., : END_FEATURES.width], features[:, 0, 2 * END_FEATURES.width :]


def scaled_logit(probabilities: Array) -> Array:
    """Returns a bounded logit, shrunk to the size of the other features."""
    return np.log((probabilities + 1e-3) / (1.001 - probabilities)) / 3
