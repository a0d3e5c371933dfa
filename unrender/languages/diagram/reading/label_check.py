"""Whether a label belongs to its picture. A label records no picture size, so its parts are held against the ink."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.executor import lines_of, polylines
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.reading.ink import planes_of
from unrender.languages.diagram.scale import NODE_SIZE, scaled, usual_node_size

_MAX_SIDE = 1000
_FAINT_INK, _STRONG_INK, _BORDER_CONTRAST = 45, 115, 20
"""Three kinds of mark, since a ruling is faint ink too, a pen may leave no strong ink, and a fill needs no outline."""
_TOLERANCE = np.ones((7, 7), np.uint8)
_SHIFTS = [(down, across) for down in (-9, 9) for across in (-9, 9)]
"""Pixels, where nodes have their usual size. Lines that are moved so far lie on ink only by chance."""
MIN_ALIGNMENT, DOUBTFUL_ALIGNMENT = 0.15, 0.3
"""hdBPMN's training labels all pass the first. Scaled by a tenth, most fail it, and nine in ten fail the second."""


def part_outside(figure: Figure, width: int, height: int) -> str | None:
    """A sentence that names a part whose middle is outside the picture, if there is one."""
    picture = Box(0, 0, width, height)
    boxes = {f"node {node.id}": node.box for node in figure.nodes.values()}
    boxes |= {f"the edge to {edge.target}": Box.around(edge.points) for edge in figure.edges if edge.points}
    boxes |= {f"the text at {box.x1:g}, {box.y1:g}": box for box in figure.text_boxes}
    name = next((name for name, box in boxes.items() if not picture.contains(box.centre)), None)
    return name and f"{name} of its label lies outside the picture, which is {width} x {height}"


def alignment(figure: Figure, greys: Array) -> float:
    """How much of the figure's lines lies on ink, on a scale from 0 for chance to 1 for all."""
    scale = min(NODE_SIZE / usual_node_size(figure), _MAX_SIDE / max(greys.shape))
    greys = scaled(greys, scale)
    strokes, _ = planes_of(greys)
    lines = np.zeros(strokes.shape, np.uint8)
    polylines(lines, lines_of(figure.moved(lambda point: point * scale)), 1)
    rows, columns = np.nonzero(lines)
    if not len(rows):
        return 1.0
    borders = cv2.morphologyEx(greys, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    shares = []
    for marks in (strokes > _FAINT_INK, strokes > _STRONG_INK, borders > _BORDER_CONTRAST):
        far = cv2.dilate(marks.view(np.uint8), _TOLERANCE) == 0
        by_chance = np.mean([far[(rows + y) % len(far), (columns + x) % far.shape[1]] for y, x in _SHIFTS])
        if by_chance:
            shares.append(1 - np.mean(far[rows, columns]) / by_chance)
    return float(max(shares, default=1))
