"""Geometry on many points, boxes or polylines at once. An array of boxes is [box, 4], in the order of `Box`."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Node
from unrender.languages.diagram.outlines import distances, inside, outline
from unrender.languages.diagram.scale import NODE_SIZE

FAR_GAP = 2 * NODE_SIZE
"""The gap that stands for any that is too large to matter."""


def gaps_to_node(points: Array, node: Node) -> Array:
    """Returns how far each point is from attaching to the node, in pixels.

    That is the distance to its outline. Inside a solid node it counts a quarter; a plate is attached to only at its
    border. Edges stop well short of a bare text or an icon, so there it counts less too.
    """
    near = inside(points, node.box.grown(NODE_SIZE))
    gaps, line = np.full(len(points), FAR_GAP), outline(node)
    gaps[near] = distances(points[near], line)
    if node.shape == "plate":
        return gaps
    offsets = line - points[near, None]
    is_inside = np.zeros(len(points), bool)
    is_inside[near] = abs(np.angle(offsets[:, 1:] * offsets[:, :-1].conj()).sum(1)) > np.pi  # the winding angle
    return np.where(is_inside, gaps / 4, np.where(near & (node.shape in UNOUTLINED_SHAPES), 0.6 * gaps, gaps))


def box_sizes(boxes: Array) -> Array:
    """Returns the widths and heights [box, 2]."""
    return boxes[:, 2:] - boxes[:, :2]


def intersection_areas(first: Array, second: Array) -> Array:
    """Returns [first box, second box]."""
    low, high = np.maximum(first[:, None, :2], second[:, :2]), np.minimum(first[:, None, 2:], second[:, 2:])
    return (high - low).clip(0).prod(2)


def centre_distances(boxes: Array) -> Array:
    """Returns [box, box]."""
    low, high = boxes[:, :2], boxes[:, 2:]
    return np.hypot(*(low[:, None] + high[:, None] - low - high).T) / 2


class Polylines:
    """Lines of different lengths, with reductions from the values [point, ...] at all their points to [line, ...]."""

    def __init__(self, lines: Sequence[Array]) -> None:
        self._lines = lines
        self.lengths = np.array([len(line) for line in lines])
        """[line]: the number of its points."""
        self.first = self.lengths.cumsum() - self.lengths
        self.last = self.first + self.lengths - 1
        index = np.arange(self.lengths.sum())
        self.steps_from_ends = np.stack([index - self.spread(self.first), self.spread(self.last) - index])
        """[end, point]: how many steps the point is from its line's first point, and from its last."""

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: int) -> Array:
        return self._lines[index]

    def points(self) -> Array:
        """Returns the points of all lines, one line after another."""
        return np.concatenate(self._lines)

    def shifted_indices(self, steps: int) -> Array:
        """Returns, for each point, the index of the one that many steps further along its line, or of its end."""
        return (np.arange(self.lengths.sum()) + steps).clip(self.spread(self.first), self.spread(self.last))

    def spread(self, values: Array) -> Array:
        """Gives each point its line's value."""
        return np.repeat(values, self.lengths)

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values.astype(float), self.first)

    def mean(self, values: Array, weights: Array | None = None) -> Array:
        if weights is None:
            return self.sum(values) / self.lengths
        return self.sum(values * weights) / self.sum(weights)

    def max(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.first)
