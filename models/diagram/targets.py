"""What the maps should hold for a square cut from an example."""

import math

import cv2
import numpy as np
from unrender.models.diagram import layout as at

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.grammar import STYLES
from unrender.languages.diagram.outlines import inside, outline, resampled
from unrender.languages.diagram.reading.ink import UNIT, unit_of

BARE = (0, 128)
"""The planes of blank paper."""
_DOT_AREA = 200
_NEARBY = (np.arange(-1, 2) + 1j * np.arange(-1, 2)[:, None]).ravel()


def crops_of(planes: Array, figure: Figure, count: int, side: int, rng: np.random.Generator) -> list[dict[str, Array]]:
    """Of each: its planes, and for each map [row, column, channel] the values and their weights in the loss."""
    return [marked(*_cut(planes, figure, side, rng), side) for _ in range(count)]


def marked(planes: Array, figure: Figure, side: int) -> dict[str, Array]:
    fine, coarse = _Canvas(side, at.FINE, at.FINE_CHANNELS), _Canvas(side, at.COARSE, at.COARSE_CHANNELS)
    _mark_edges(fine, figure)
    _mark_plates(fine, figure)
    _mark_nodes(coarse, figure)
    for box in figure.text_boxes:
        coarse.mark_box(box, at.TEXT, at.TEXT_BOX)
    return {
        "planes": planes,
        "fine": fine.values,
        "fine_weights": fine.weights,
        "coarse": coarse.values,
        "coarse_weights": coarse.weights,
    }


def _cut(planes: Array, figure: Figure, side: int, rng: np.random.Generator) -> tuple[Array, Figure]:
    """Mostly around some part, and in any mirror."""
    size = np.array(planes.shape[1:])
    parts = [node.box.centre for node in figure.nodes.values()] + [p for edge in figure.edges for p in edge.points[:3]]
    parts += 3 * [node.box.centre for node in figure.nodes.values() if node.box.area < _DOT_AREA]
    parts += [label.box.centre for label in figure.labels[::3]]
    start = rng.random(2) * (size - side)
    if parts and rng.random() < 0.85:
        part = parts[rng.integers(len(parts))]
        start = np.array([part.imag, part.real]) - side * rng.uniform(0.2, 0.8, 2)
    slack = rng.integers(0, at.COARSE, 2)
    start = np.where(size > side, start.clip(-slack, size - side + slack), rng.random(2) * (size - side))
    origin = complex(*start.round()[::-1])
    x, y = (complex(1 - 2 * rng.integers(2)) * each for each in (1, 1j))
    x, y = (x * 1j, y * -1j) if rng.random() < 0.25 else (x, y)
    middle = (1 + 1j) * side / 2

    def move(point: complex) -> complex:
        offset = point - origin - middle
        return middle + offset.real * x + offset.imag * y

    shift = move(0.5 + 0.5j) - 0.5 - 0.5j
    matrix = np.array([[x.real, y.real, shift.real], [x.imag, y.imag, shift.imag]])
    cut = [
        cv2.warpAffine(plane, matrix, (side, side), flags=cv2.INTER_NEAREST, borderValue=bare)
        for plane, bare in zip(planes, BARE, strict=True)
    ]
    return np.stack(cut, -1), figure.moved(move)


class _Canvas:
    def __init__(self, side: int, cell: int, channels: int) -> None:
        self.window = Box(0, 0, side, side)
        self._cell = cell
        steps = (np.arange(side // cell) + 0.5) * cell
        self.centres = steps + 1j * steps[:, None]
        self.values = np.zeros((*self.centres.shape, channels), np.float32)
        self.weights = np.zeros_like(self.values)

    def bump(self, point: complex, spread: float, channel: int) -> Array:
        """It is 1 at the nearest cell."""
        across, down = (self.centres[0].real - point.real) ** 2, (self.centres[:, 0].imag - point.imag) ** 2
        peak = math.exp(min(across.min() + down.min(), self._cell**2 / 2) / (2 * spread**2))
        bump = np.outer(peak * np.exp(-down / (2 * spread**2)), np.exp(-across / (2 * spread**2)))
        self.values[..., channel] = np.maximum(self.values[..., channel], bump)
        return bump

    def near(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """For each cell near a point: the point's index, the row and column, and the distance."""
        cells = np.floor(points.real / self._cell)[:, None] + 1j * np.floor(points.imag / self._cell)[:, None] + _NEARBY
        index, which = np.nonzero(inside((cells + 0.5 + 0.5j) * self._cell, self.window))
        rows, columns = cells[index, which].imag.astype(int), cells[index, which].real.astype(int)
        return index, rows, columns, abs(self.centres[rows, columns] - points[index])

    def mark_box(self, box: Box, centre: int, channels: slice) -> tuple[tuple[Array, Array], Array] | None:
        """Gives the cells that speak for the box, with weights that sum to 1; None if the square cuts it."""
        if not (seen := box.overlap(self.window)):
            return None
        if seen < 0.75 * box.area:
            self.weights[inside(self.centres, box), centre] = 0
            return None
        bump = self.bump(box.centre, min(max(0.13 * box.area**0.5, 4.5), 8), centre)
        own = np.nonzero((bump > 0.25) & (bump >= self.values[..., centre].clip(max=1) - 1e-6))
        way, shares = (box.centre - self.centres[own]) / self._cell, bump[own] / bump[own].sum()
        sizes = np.broadcast_to(np.log([box.width / UNIT, box.height / UNIT]), (len(way), 2))
        self.values[own[0], own[1], channels] = np.column_stack([way.real, way.imag, sizes])
        # A miss counts by how much of the box it loses.
        self.weights[own[0], own[1], channels] = shares[:, None] * [
            *(min(self._cell / each, 0.8) for each in (box.width, box.height)),
            1,
            1,
        ]
        return (own[0], own[1]), shares


def _mark_edges(canvas: _Canvas, figure: Figure) -> None:
    canvas.weights[..., at.INK] = canvas.weights[..., at.TIP :] = 1
    lines = [
        (edge, resampled(np.array(edge.points), 2))
        for edge in figure.edges
        if Box.around(edge.points).gap(canvas.window) < 8
    ]
    if not lines:
        return
    for edge, line in lines:
        for point, is_tip in ((line[0], edge.arrow and edge.two_way), (line[-1], edge.arrow)):
            if canvas.window.grown(4).holds(point):
                canvas.bump(point, 3.2, at.TIP if is_tip else at.PLAIN_END)
    points = np.concatenate([line for _, line in lines])
    headings = np.angle(np.concatenate([np.gradient(line) for _, line in lines])) / (math.pi / 4)
    kinds = [(not edge.solid, edge.arrow and not edge.two_way) for edge, _ in lines]
    dashed, directed = np.repeat(kinds, [len(line) for _, line in lines], 0).T
    index, rows, columns, away = canvas.near(points)
    off = abs((headings[index, None] - np.arange(4) + 4) % 8 - 4)  # from each axis, in eighths of a turn
    ink = ((4.8 - away) / 2.4).clip(0, 1)[:, None] * (2.2 - 2.2 * np.minimum(off, 4 - off)).clip(0, 1)
    cells = rows * len(canvas.values) + columns
    canvas.values[..., at.INK] = _gathered(np.maximum, ink, cells, len(canvas.values))
    forward = np.where(directed[index, None], off < 2, 0.5)
    for channels, weight, value in (
        (at.FORWARD, ink, forward),
        ([at.DASHED], ink.max(1, keepdims=True), dashed[index, None]),
    ):
        total, held = (_gathered(np.add, each, cells, len(canvas.values)) for each in (weight, weight * value))
        canvas.values[..., channels] = held / np.maximum(total, 1e-6)
        canvas.weights[..., channels] = np.minimum(total / 2, 1)


def _gathered(how: np.ufunc, values: Array, cells: Array, side: int) -> Array:
    """From [point, channel] to [row, column, channel]. `at` is quick only along one axis."""
    result = np.zeros((values.shape[1], side * side))
    for channel, column in zip(result, values.T, strict=True):
        how.at(channel, cells, column)
    return result.T.reshape(side, side, -1)


def _mark_plates(canvas: _Canvas, figure: Figure) -> None:
    for node in figure.nodes.values():
        if node.shape == "plate":
            x1, y1, x2, y2 = node.box
            for channel, corner in enumerate(
                [x1 + y1 * 1j, x2 + y1 * 1j, x1 + y2 * 1j, x2 + y2 * 1j], at.CORNERS.start
            ):
                if canvas.window.holds(corner):
                    canvas.bump(corner, min(max(node.box.width / 80, node.box.height / 80, 3.5), 7), channel)
            _, rows, columns, away = canvas.near(resampled(outline(node._replace(rounded=False)), 3))
            np.maximum.at(canvas.values[..., at.RIM], (rows, columns), ((7 - away) / 3).clip(0, 1).astype(np.float32))


def _mark_nodes(canvas: _Canvas, figure: Figure) -> None:
    canvas.weights[..., [at.NODE, at.TEXT, at.BODY]] = 1
    canvas.values[..., at.SCALE] = math.log(unit_of(figure) / UNIT)
    for node in figure.nodes.values():
        if node.shape == "plate" or not node.box.overlap(canvas.window):
            continue
        body = inside(canvas.centres, node.box.grown(2))
        canvas.values[body, at.BODY], canvas.weights[body, at.SCALE] = 1, 1 / max(body.sum(), 1) ** 0.5
        if marked := canvas.mark_box(node.box, at.NODE, at.NODE_BOX):
            own, shares = marked
            for channels, options, value in ((at.SHAPE, at.SOLID_SHAPES, node.shape), (at.STYLE, STYLES, node.style)):
                canvas.values[*own, channels] = [each == value for each in options]
                canvas.weights[*own, channels] = shares[:, None]
            if node.shape == "box" and node.rounded is not None:
                canvas.values[*own, at.ROUNDED], canvas.weights[*own, at.ROUNDED] = node.rounded, shares
