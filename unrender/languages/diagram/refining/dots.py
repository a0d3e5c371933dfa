"""Finds small patches of solid ink, which the network misses or takes for letters."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.reading.ink import dark_on_light
from unrender.languages.diagram.scale import patch_at, usual_node_size

_SIDE = 96
"""Pixels of the patch around a tail, which shows one usual node size."""
_MIN_RADIUS, _MAX_RADIUS = 5, 24
_MAX_INK_AROUND = 0.16
_MAX_LETTER_RADIUS = 11
"""Half the width of the thickest stroke, in a patch where the letter is 64 pixels high."""
_RING = np.exp(2j * np.pi * np.arange(32) / 32)


def with_starting_dots(figure: Figure, greys: Array) -> Figure:
    """Adds the dot at which an arrow from nowhere starts, such as an initial state."""
    nodes, edges, unit = dict(figure.nodes), list(figure.edges), usual_node_size(figure)
    greys = dark_on_light(greys)
    for index, edge in enumerate(edges):
        if edge.source is None and edge.points and (box := _dot_near(greys, edge.points[0], unit)):
            if any(node.shape != "plate" and node.box.overlap(box) for node in nodes.values()):
                continue
            key = 1 + max((key for key in nodes if isinstance(key, int)), default=0)
            nodes[key], edges[index] = Node(key, "ellipse", box, "filled"), edge._replace(source=key)
    return figure._replace(nodes=nodes, edges=edges)


def with_blots_doubted(figure: Figure, greys: Array) -> Figure:
    """Bare text whose ink is too thick for a letter may be an arrowhead."""
    nodes = dict(figure.nodes)
    for node in filter(may_be_a_blot, figure.nodes.values()):
        step = 1.5 * max(node.box.width, node.box.height) / _SIDE
        patch = dark_on_light(patch_at(greys, node.box.centre - step * (1 + 1j) * _SIDE / 2, step, _SIDE))
        _, ink = cv2.threshold(patch, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
        if cv2.distanceTransform(ink, cv2.DIST_L2, 5).max() > _MAX_LETTER_RADIUS:
            nodes[node.id] = node._replace(doubtful=True)
    return figure._replace(nodes=nodes)


def may_be_a_blot(node: Node) -> bool:
    return node.shape == "text" and not node.doubtful and node.box.width < 1.5 * node.box.height


def _dot_near(greys: Array, tail: complex, unit: float) -> Box | None:
    """A dot is solid ink with paper nearly all round it. An arrowhead and a thick line reach further out."""
    step = unit / _SIDE
    origin = tail - step * (1 + 1j) * _SIDE / 2
    patch = patch_at(greys, origin, step, _SIDE)
    _, ink = cv2.threshold(patch, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    margin = _SIDE // 4
    depths = cv2.distanceTransform(ink, cv2.DIST_L2, 5)[margin:-margin, margin:-margin]
    _, radius, _, (x, y) = cv2.minMaxLoc(depths)
    if not _MIN_RADIUS <= radius <= _MAX_RADIUS:
        return None
    centre = complex(x + margin, y + margin)
    columns, rows = (centre + 1.4 * radius * _RING).view(float).reshape(-1, 2).T.round().astype(int).clip(0, _SIDE - 1)
    if ink[rows, columns].mean() > _MAX_INK_AROUND:
        return None
    return Box.at(origin + step * centre, 2 * radius * step, 2 * radius * step)
