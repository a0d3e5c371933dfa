"""Draws the maps that the encoder should give for a square crop, and each value's weight in the loss."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.grammar import ARROWHEADS, HEADS, STYLES
from unrender.languages.diagram.outlines import inside, outline, resampled
from unrender.languages.diagram.scale import NODE_SIZE, reading_size, size_factor
from unrender.models.diagram import channels
from unrender.models.diagram.maps import COARSE_CELL, FINE_CELL

_NEIGHBOUR_CELLS = (np.arange(-1, 2) + 1j * np.arange(-1, 2)[:, None]).ravel()
_MIN_VISIBLE_SHARE = 0.75
"""A box with less of its area in the crop is neither a positive nor a negative."""


class MapTargets(NamedTuple):
    """float32 [row, column, channel]. A shape or a style is one-hot."""

    fine: Array
    fine_weights: Array
    coarse: Array
    coarse_weights: Array


def map_targets(figure: Figure, side: int) -> MapTargets:
    """`figure` is in the pixels of a crop with that side, and may reach beyond it."""
    fine = _TargetMap(side, FINE_CELL, channels.FINE_COUNT)
    for always_known in (channels.INK, channels.ENDS, channels.PLATE_CORNERS, channels.PLATE_BORDER, channels.DIVIDER):
        fine.weights[..., always_known] = 1
    if edges := [edge for edge in figure.edges if Box.around(edge.points).gap(fine.window) < 8]:
        lines = [resampled(np.array(edge.points), 2) for edge in edges]
        _draw_ends(fine, edges, lines)
        _draw_connectors(fine, edges, lines)
    _draw_plates(fine, figure)
    for node in figure.nodes.values():
        for y in node.dividers:
            fine.draw_line(np.array([node.box.x1, node.box.x2]) + 1j * y, channels.DIVIDER, reach=4.8)

    coarse = _TargetMap(side, COARSE_CELL, channels.COARSE_COUNT)
    coarse.weights[..., [channels.NODE_CENTRE, channels.TEXT_CENTRE, channels.NODE_BODY]] = 1
    _draw_nodes(coarse, figure)
    for box in _text_boxes(figure):
        coarse.draw_box(box, channels.TEXT_CENTRE, channels.TEXT_BOX)
    return MapTargets(fine.values, fine.weights, coarse.values, coarse.weights)


class _NearbyCells(NamedTuple):
    """Pairs of a point and a cell near it. Each array is [pair]."""

    point_indices: Array
    rows: Array
    columns: Array
    distances: Array


class _BoxCells(NamedTuple):
    """The cells that predict one box, with weights that sum to 1."""

    rows: Array
    columns: Array
    shares: Array


class _TargetMap:
    """One map's values and weights [row, column, channel], while they are drawn."""

    def __init__(self, side: int, cell: int, channel_count: int) -> None:
        self.window = Box(0, 0, side, side)
        self._cell = cell
        steps = (np.arange(side // cell) + 0.5) * cell
        self.centres = steps + 1j * steps[:, None]
        self.values = np.zeros((*self.centres.shape, channel_count), np.float32)
        self.weights = np.zeros_like(self.values)

    def draw_gaussian(self, point: complex, sigma: float, channel: int) -> Array:
        """Draws a Gaussian that is 1 at the cell nearest to the point, and returns it."""
        across, down = (self.centres[0].real - point.real) ** 2, (self.centres[:, 0].imag - point.imag) ** 2
        peak = math.exp(min(across.min() + down.min(), self._cell**2 / 2) / (2 * sigma**2))
        gaussian = np.outer(peak * np.exp(-down / (2 * sigma**2)), np.exp(-across / (2 * sigma**2)))
        self.values[..., channel] = np.maximum(self.values[..., channel], gaussian)
        return gaussian

    def nearby_cells(self, points: Array) -> _NearbyCells:
        """Pairs each point with those of the 3 x 3 cells around it that are in the map."""
        own = np.floor(points.real / self._cell) + 1j * np.floor(points.imag / self._cell)
        cells = own[:, None] + _NEIGHBOUR_CELLS
        indices, neighbours = np.nonzero(inside((cells + 0.5 + 0.5j) * self._cell, self.window))
        rows, columns = cells[indices, neighbours].imag.astype(int), cells[indices, neighbours].real.astype(int)
        return _NearbyCells(indices, rows, columns, abs(self.centres[rows, columns] - points[indices]))

    def draw_line(self, line: Array, channel: int, reach: float) -> None:
        """Draws a band that fades to 0 at `reach` pixels from the line."""
        cells = self.nearby_cells(resampled(line, 3))
        band = ((reach - cells.distances) / 3).clip(0, 1).astype(np.float32)
        np.maximum.at(self.values[..., channel], (cells.rows, cells.columns), band)

    def draw_box(self, box: Box, centre_channel: int, box_channels: slice) -> _BoxCells | None:
        """Draws the box's centre, and its offsets and size around that. Returns None if the crop cuts off too much."""
        if not (visible := box.overlap(self.window)):
            return None
        if visible < _MIN_VISIBLE_SHARE * box.area:
            self.weights[inside(self.centres, box), centre_channel] = 0
            return None
        gaussian = self.draw_gaussian(box.centre, min(max(0.13 * box.area**0.5, 4.5), 11), centre_channel)
        is_highest = gaussian >= self.values[..., centre_channel].clip(max=1) - 1e-6
        rows, columns = np.nonzero((gaussian > 0.25) & is_highest)
        shares = gaussian[rows, columns] / gaussian[rows, columns].sum()
        offsets = (box.centre - self.centres[rows, columns]) / self._cell
        log_sizes = np.broadcast_to(np.log([box.width / NODE_SIZE, box.height / NODE_SIZE]), (len(offsets), 2))
        self.values[rows, columns, box_channels] = np.column_stack([offsets.real, offsets.imag, log_sizes])
        # An error in an offset counts by how much of the box it loses.
        offset_weights = [min(self._cell / length, 0.8) for length in (box.width, box.height)]
        self.weights[rows, columns, box_channels] = shares[:, None] * [*offset_weights, 1, 1]
        return _BoxCells(rows, columns, shares)


def _draw_ends(target: _TargetMap, edges: Sequence[Edge], lines: Sequence[Array]) -> None:
    for edge, line in zip(edges, lines, strict=True):
        for point, is_tip, head in (
            (line[0], edge.arrow and edge.two_way, edge.tail),
            (line[-1], edge.arrow, edge.head),
        ):
            if not target.window.grown(4).contains(point):
                continue
            gaussian = target.draw_gaussian(point, 3.2, channels.ARROW_TIP if is_tip else channels.PLAIN_END)
            near = gaussian > 0.3
            is_known = [bool(head) or not is_tip or kind not in ARROWHEADS for kind in HEADS]
            target.values[near, channels.HEAD] = [kind == head for kind in HEADS]
            target.weights[near, channels.HEAD] = gaussian[near, None].clip(max=1) * is_known


def _draw_connectors(target: _TargetMap, edges: Sequence[Edge], lines: Sequence[Array]) -> None:
    """Ink fades with a cell's distance from the line, and with the angle between the line and the axis."""
    eighths = np.angle(np.concatenate([np.gradient(line) for line in lines])) / (math.pi / 4)
    traits = [(not edge.solid, edge.arrow and not edge.two_way) for edge in edges]
    is_dashed, is_directed = np.repeat(traits, [len(line) for line in lines], 0).T
    indices, rows, columns, distances = target.nearby_cells(np.concatenate(lines))
    angles = abs((eighths[indices, None] - np.arange(4) + 4) % 8 - 4)  # from each axis, in eighths of a turn
    ink = ((4.8 - distances) / 2.4).clip(0, 1)[:, None] * (2.2 - 2.2 * np.minimum(angles, 4 - angles)).clip(0, 1)
    side = len(target.values)
    cells = rows * side + columns
    target.values[..., channels.INK] = _scattered(np.maximum, ink, cells, side)
    # The direction and the dashes count only where there is ink. They are the mean over the lines in the cell.
    for chosen_channels, weights, values in (
        (channels.FORWARD, ink, np.where(is_directed[indices, None], angles < 2, 0.5)),
        ([channels.DASHED], ink.max(1, keepdims=True), is_dashed[indices, None]),
    ):
        total_weights = _scattered(np.add, weights, cells, side)
        weighted_sums = _scattered(np.add, weights * values, cells, side)
        target.values[..., chosen_channels] = weighted_sums / np.maximum(total_weights, 1e-6)
        target.weights[..., chosen_channels] = np.minimum(total_weights / 2, 1)


def _scattered(reduction: np.ufunc, values: Array, cells: Array, side: int) -> Array:
    """Reduces [point, channel] into [row, column, channel]. It loops, since `ufunc.at` is quick only on one axis."""
    result = np.zeros((values.shape[1], side * side))
    for channel, column in zip(result, values.T, strict=True):
        reduction.at(channel, cells, column)
    return result.T.reshape(side, side, -1)


def _draw_plates(target: _TargetMap, figure: Figure) -> None:
    for plate in (node for node in figure.nodes.values() if node.shape == "plate"):
        x1, y1, x2, y2 = plate.box
        sigma = min(max(plate.box.width / 80, plate.box.height / 80, 3.5), 7)
        corners = x1 + y1 * 1j, x2 + y1 * 1j, x1 + y2 * 1j, x2 + y2 * 1j
        for channel, corner in enumerate(corners, channels.PLATE_CORNERS.start):
            if target.window.contains(corner) and not plate.oval:
                target.draw_gaussian(corner, sigma, channel)
        target.draw_line(outline(plate._replace(rounded=False)), channels.PLATE_BORDER, reach=7)


def _text_boxes(figure: Figure) -> list[Box]:
    """The figure's texts, with one for each compartment of a node that has several."""
    divided = [node for node in figure.nodes.values() if node.dividers and node.text_box]
    whole = {node.text_box for node in divided}
    return [box for box in figure.text_boxes if box not in whole] + [box for node in divided for box in _parts(node)]


def _parts(node: Node) -> list[Box]:
    """The node's text box cut at its dividers, without the strips that are too low for a line of text."""
    assert node.text_box
    cuts = [node.text_box.y1 - 2, *node.dividers, node.text_box.y2 + 2]
    return [node.text_box._replace(y1=top + 2, y2=bottom - 2) for top, bottom in pairwise(cuts) if bottom - top > 10]


def _draw_nodes(target: _TargetMap, figure: Figure) -> None:
    target.values[..., channels.SCALE] = math.log(reading_size(figure) / NODE_SIZE)
    for node in figure.nodes.values():
        if node.shape == "plate" or not node.box.overlap(target.window):
            continue
        body = inside(target.centres, node.box.grown(2))
        target.values[body, channels.NODE_BODY] = 1
        target.weights[body, channels.SCALE] = 1 / max(body.sum(), 1) ** 0.5
        if not (cells := target.draw_box(node.box, channels.NODE_CENTRE, channels.NODE_BOX)):
            continue
        rows, columns, shares = cells
        target.values[rows, columns, channels.SHAPE] = [shape == node.shape for shape in channels.SOLID_SHAPES]
        target.values[rows, columns, channels.STYLE] = [style == node.style for style in STYLES]
        target.weights[rows, columns, channels.SHAPE] = target.weights[rows, columns, channels.STYLE] = shares[:, None]
        target.values[rows, columns, channels.SIZE_FACTOR] = math.log(size_factor(node))
        target.weights[rows, columns, channels.SIZE_FACTOR] = shares
        if node.shape == "box" and node.rounded is not None:
            target.values[rows, columns, channels.ROUNDED] = node.rounded
            target.weights[rows, columns, channels.ROUNDED] = shares
