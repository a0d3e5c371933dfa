"""Moves a figure between a straight page and a picture of it, which may be cropped, scaled or slanted.

A `matrix` is [3, 3], from the page to the picture. In the picture a box is the upright bounds of the slanted outline,
and a node's `slant` and `lean` say how its sides run. So a program holds all that is needed to draw it straight.
"""

import cmath
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.grammar import MAX_LEAN, MAX_SLANT

_TEXT_BOXES = ("text_box", "head_text_box", "tail_text_box")
_SQUARE, _ROUND = 1, 2
"""What its two axes span adds up to the bounds of a box. For an ellipse, the squares of those lengths do."""
_POWERS = {"diamond": 4, "hexagon": 1.5} | dict.fromkeys(("ellipse", "circled_plus", "circled_times"), _ROUND)
"""The emptier a shape leaves the corners of its box, the higher the power that comes near its bounds."""
_MAX_CONVERGENCE = 0.35
"""It keeps the horizon clear of a figure, whatever angles a user types."""
_MIN_SIDE = 2
"""Pixels. Bounds that would leave a slanted outline less than this were typed without a thought of the slant."""


def in_picture(figure: Figure, matrix: Array) -> Figure:
    move = partial(_moved, matrix.tolist())

    def moved_box(box: Box, power: float) -> Box:
        powers = _spans(*_axes(move, box.centre)) ** power @ np.array([box.width, box.height]) ** power
        return Box.at(move(box.centre), *(powers ** (1 / power)).tolist())

    def angles(node: Node) -> tuple[float, float]:
        across, down = _axes(move, node.box.centre)
        return _degrees(across, MAX_SLANT), _degrees(down / across / 1j, MAX_LEAN)

    return _with_parts_moved(figure, move, moved_box, angles)


def on_page(figure: Figure, matrix: Array) -> Figure:
    """It undoes `in_picture`."""
    move, move_back = partial(_moved, matrix.tolist()), partial(_moved, np.linalg.inv(matrix).tolist())

    def moved_box(box: Box, power: float) -> Box:
        across, down = _axes(move, centre := move_back(box.centre))
        spans = _spans(across, down) ** power
        powers = np.linalg.pinv(spans, 0.03) @ np.array([box.width, box.height]) ** power
        if (powers * spans.sum(0)).min() < _MIN_SIDE**power:
            return Box.at(centre, box.width / abs(across), box.height / abs(down))
        return Box.at(centre, *(powers ** (1 / power)).tolist())

    return _with_parts_moved(figure, move_back, moved_box, lambda _: (0, 0))


def straightened(figure: Figure) -> Figure:
    """The figure on the page that its nodes' angles tell of. A node that has none moves along, and keeps its size."""
    nodes = [node for node in figure.nodes.values() if node.slant or node.lean]
    if not nodes:
        return figure
    centres = np.array([node.box.centre for node in nodes])
    origin, bounds = complex(centres.mean()), figure.bounds
    radius = max(abs(complex(x, y) - origin) for x in bounds[::2] for y in bounds[1::2])
    level, upright = np.radians([(node.slant, node.slant + node.lean + 90) for node in nodes]).T
    points = [_vanishing_point((centres - origin) / radius, angles) / (1, 1, radius) for angles in (level, upright)]
    straight = on_page(figure, _shift(origin) @ np.column_stack([*points, (0, 0, 1)]) @ _shift(-origin))
    for node in figure.nodes.values():
        if not (node.slant or node.lean):
            moved = straight.nodes[node.id]
            straight.nodes[node.id] = _with_box(moved, Box.at(moved.box.centre, node.box.width, node.box.height))
    return straight


def _vanishing_point(centres: Array, angles: Array) -> Array:
    """Where the lines through the centres at those angles meet, as a homogeneous point. The centres' mean is 0."""
    heading = cmath.rect(1, angles.mean())
    slopes, centres = np.tan(np.clip(angles - angles.mean(), -1, 1)), centres / heading
    intercepts = centres.imag - slopes * centres.real
    convergence = slopes @ intercepts / (intercepts @ intercepts + 1e-3)  # nodes in one line tell nothing of it
    return np.array([heading.real, heading.imag, -np.clip(convergence, -_MAX_CONVERGENCE, _MAX_CONVERGENCE)])


def _with_parts_moved(
    figure: Figure,
    move: Callable[[complex], complex],
    moved_box: Callable[[Box, float], Box],
    angles: Callable[[Node], tuple[float, float]],
) -> Figure:
    def moved_node(node: Node) -> Node:
        box = moved_box(node.box, _ROUND if node.oval else _POWERS.get(node.shape, _SQUARE))
        text_box, (slant, lean) = node.text_box and moved_box(node.text_box, _SQUARE), angles(node)
        return _with_box(node, box)._replace(text_box=text_box, slant=slant, lean=lean)

    edges = []
    for edge in figure.edges:
        boxes = {name: moved_box(box, _SQUARE) for name in _TEXT_BOXES if (box := getattr(edge, name))}
        edges.append(edge._replace(points=tuple(map(move, edge.points)), **boxes))  # type: ignore[arg-type]
    labels = [label._replace(box=moved_box(label.box, _SQUARE)) for label in figure.labels]
    return Figure({node_id: moved_node(node) for node_id, node in figure.nodes.items()}, edges, labels)


def _with_box(node: Node, box: Box) -> Node:
    dividers = tuple(box.y1 + (y - node.box.y1) * box.height / node.box.height for y in node.dividers)
    return node._replace(box=box, dividers=dividers)


def _moved(matrix: list[list[float]], point: complex) -> complex:
    """A point near or past the horizon, which only an edit gives, stays at a finite distance."""
    x, y, depth = (a * point.real + b * point.imag + c for a, b, c in matrix)
    return complex(x, y) / max(depth, 0.01)


def _axes(move: Callable[[complex], complex], point: complex) -> tuple[complex, complex]:
    """What becomes of a step to the right, and of a step down."""
    return move(point + 0.5) - move(point - 0.5), move(point + 0.5j) - move(point - 0.5j)


def _spans(across: complex, down: complex) -> Array:
    """[x or y, axis]: how far each of the two steps reaches."""
    return np.abs([[across.real, down.real], [across.imag, down.imag]])


def _degrees(heading: complex, limit: float) -> float:
    return max(-limit, min(round(math.degrees(cmath.phase(heading)), 1), limit)) or 0


def _shift(step: complex) -> Array:
    return np.array([[1, 0, step.real], [0, 1, step.imag], [0, 0, 1]])
