"""Chooses among the outlines that a node's box allows, by which of them lies on the ink."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.languages.diagram.figure import POINTED_SHAPES, Box, Figure, Node
from unrender.languages.diagram.grammar import DIRECTIONS
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.refining.picture import Picture, quantile, slices

_CROP_SIDE = 200
"""Pixels. A larger node is compared with its outlines at this size."""
_FAR = 0.12
"""As a share of the node's shorter side. Ink that is farther than this from an outline does not support it."""
_SLANTS = (0.08, 0.16, 0.25, 0.4)
"""The `corner_share` of the trapezia that are tried."""
_OVAL_COST = 0.75
"""A plate is oval if the ellipse costs at most this share of what the rectangle does."""
_MIN_MARK = 8
"""Grey levels."""
_RADII = np.array([0, 0.1, 0.16, 0.25, 0.4, 0.6])
"""Of the corners that are tried, as shares of the stretch of a side that is looked at."""


def has_choice_of_outline(node: Node) -> bool:
    return node.shape in (*POINTED_SHAPES, "plate")


def with_outlines_fitted(figure: Figure, greys: Array) -> Figure:
    """Sets `pointing` of triangles and trapezia, and `oval` and `rounded` of plates, where the picture shows them."""
    picture, nodes = Picture(greys, None, figure), dict(figure.nodes)
    for node in filter(has_choice_of_outline, picture.figure.nodes.values()):
        raise_if_cancelled()
        if node.shape == "plate":
            oval = _is_oval(node, picture)
            rounded = None if oval else _has_round_corners(node, picture)
            nodes[node.id] = nodes[node.id]._replace(oval=oval, rounded=rounded)
        else:
            nodes[node.id] = nodes[node.id]._replace(pointing=_pointing(node, picture))
    return figure._replace(nodes=nodes)


def _pointing(node: Node, picture: Picture) -> str:
    directions = sorted(DIRECTIONS, key=lambda direction: direction != node.pointing)  # a tie changes nothing
    slants = _SLANTS if node.shape == "trapezium" else _SLANTS[:1]
    lines = [outline(node._replace(pointing=direction), slant) for direction in directions for slant in slants]
    return directions[int(np.argmin(_costs(lines, node.box, picture))) // len(slants)]


def _is_oval(plate: Node, picture: Picture) -> bool:
    boxes = [outline(plate._replace(oval=False, rounded=rounded), 0.75) for rounded in (False, True)]
    oval, *others = _costs([outline(plate._replace(oval=True)), *boxes], plate.box, picture)
    return plate.oval if oval == min(others) else oval < _OVAL_COST * min(others)


def _costs(lines: list[Array], box: Box, picture: Picture) -> list[float]:
    """The mean distance of each line from the ink around the box. The figure's texts are no ink."""
    rows, columns = slices(box.grown(3 + _FAR * min(box.width, box.height)))
    crop, corner = picture.greys[rows, columns], complex(columns.start, rows.start)
    if not crop.size:
        return [0] * len(lines)
    marks = _marks(crop, picture).view(np.uint8) * np.uint8(255)
    marks[picture.in_text[rows, columns]] = 0
    scale = min(1, _CROP_SIDE / max(crop.shape))
    height, width = (max(1, round(side * scale)) for side in crop.shape)
    is_paper = cv2.resize(marks, (width, height), interpolation=cv2.INTER_AREA) < 64 * scale
    far = max(2, _FAR * min(box.width, box.height) * scale)
    distances = np.minimum(cv2.distanceTransform(is_paper.view(np.uint8), cv2.DIST_L2, 3), far)
    costs = []
    for line in lines:
        points = (resampled(line, (box.width + box.height) / 100) - corner) * scale
        under = distances[points.imag.clip(0, height - 1).astype(int), points.real.clip(0, width - 1).astype(int)]
        costs.append(float(under.mean(dtype=float)))
    return costs


def _marks(greys: Array, picture: Picture) -> Array:
    """Whether each pixel is on the dark side of a border, be it of a line or of a fill."""
    steps = cv2.subtract(cv2.dilate(greys, np.ones((3, 3), np.uint8)), greys)
    strong = quantile(steps[::2, ::2].ravel(), 0.995) if picture.is_photo else 0
    return np.asarray(steps > max(_MIN_MARK, 0.35 * float(strong)))


def _has_round_corners(plate: Node, picture: Picture) -> bool | None:
    """By the vote of its corners. With too few that can be seen, it is what the network said."""
    box = plate.box
    reach = round(min(picture.unit, _CROP_SIDE, 0.45 * min(box.width, box.height)))
    if reach < 10:
        return plate.rounded
    corners = [
        (complex(x, y), dx, dy) for x, dx in ((box.x1, 1), (box.x2, -1)) for y, dy in ((box.y1, 1), (box.y2, -1))
    ]
    votes = [vote for corner in corners if (vote := _is_round(picture, *corner, reach)) is not None]
    return 2 * sum(votes) > len(votes) if len(votes) > 1 else plate.rounded


def _is_round(picture: Picture, corner: complex, dx: int, dy: int, reach: int) -> bool | None:
    """Finds the two sides, which the box gives only roughly, and tries arcs between them. None if a side is missing.

    (`dx`, `dy`) leads into the plate, so that the patch always shows a top left corner.
    """
    slack = max(4, reach // 4)
    steps = np.arange(-slack, reach + slack)
    marks = _marks(picture.greys_at(corner + dx * steps + 1j * dy * steps[:, None]), picture)
    sides = []
    for plane in (marks.T, marks):
        cover = plane[: 2 * slack, slack + reach // 2 :].mean(1)
        if cover.max() < 0.2:
            return None
        cover *= 1 - 0.8 * (steps[: 2 * slack] / slack) ** 2  # a node's solid side may be near a plate's dashed one
        first, *others = np.flatnonzero(cover >= 0.7 * cover.max())
        sides.append(first + (first + 1 in others and not picture.is_photo))  # the first may be only antialiasing
    distances = cv2.distanceTransform((~marks).view(np.uint8), cv2.DIST_L2, 3)
    radii = _RADII[:, None] * reach
    arcs = complex(*sides) + radii * (1 + 1j - np.exp(1j * np.linspace(0.15, 0.35, 5) * np.pi))
    costs = distances[arcs.imag.round().astype(int), arcs.real.round().astype(int)].mean(1)
    in_gaps = distances[sides[1], slack + reach // 2 :].max(), distances[slack + reach // 2 :, sides[0]].max()
    return bool(costs[0] > max(costs[1:].min() + 1.2, max(in_gaps) + 0.5))
