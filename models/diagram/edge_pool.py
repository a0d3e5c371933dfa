"""The edges that a picture may hold, with the evidence for each given the nodes and the edges already chosen.

Features come in pairs, for a path as it is stored and for the same path backwards.
"""

from collections.abc import Sequence

import numpy as np
from unrender.models.diagram import layout as at
from unrender.models.diagram.layout import Maps
from unrender.models.diagram.node_pool import NodePool, gaps, logit
from unrender.models.diagram.paths import Path, paths

from unrender.arrays import Array
from unrender.languages.diagram.reading.ink import UNIT

FEATURES = 119
NOTHING, FORWARD, BACKWARD, PLAIN, TWO_WAY = KINDS = range(5)
_REACH = 20
"""Pixels. An end further than this from every node is free."""
_SHAPES = ("ellipse", "box", "diamond", "plate", "note", "cylinder")
_AROUND = at.FINE * (np.arange(-1, 2) + 1j * np.arange(-1, 2)[:, None]).ravel()


class Strokes:
    """What is known of the paths before any node is chosen. Arrays [path, 2, ...] are for its two ends."""

    def __init__(self, maps: Maps, nodes: NodePool) -> None:
        found = [each for each in paths(maps, nodes.ends) if len(each.cells) > 1]
        self.lines = [_smoothed(path, nodes.ends) for path in found]
        self.ends = np.array([path.ends for path in found], int).reshape(-1, 2)
        if not found:
            return
        self.lengths = np.array(list(map(len, self.lines)))
        self.starts = self.lengths.cumsum() - self.lengths
        self.last = self.starts + self.lengths - 1
        points, owner = np.concatenate(self.lines), np.repeat(np.arange(len(found)), self.lengths)
        index = np.arange(len(points))
        self.from_ends = np.stack([index - self.starts[owner], self.last[owner] - index])

        def shifted(by: int) -> Array:
            return points[(index + by).clip(self.starts[owner], self.last[owner])]

        headings, before, after = (
            each / np.maximum(abs(each), 1e-6)
            for each in (shifted(1) - shifted(-1), points - shifted(-4), shifted(4) - points)
        )
        self.outward = np.column_stack([-after[self.starts], before[self.last]])
        ink, forward = _along(maps, points, headings)
        values, inner = maps.at(points), self.from_ends.min(0) >= 3
        self.dashed = self.mean(values[:, at.DASHED], ink + 0.01)
        # A mark is a cell with an axis, so that a path explains what runs beside it but not what crosses it.
        axes = (np.angle(headings) / (np.pi / 4)).round().astype(int) % 4
        cells = (points[:, None] + _AROUND * 0.7) / at.FINE
        near = (np.floor(cells.imag).astype(int) * 2**16 + np.floor(cells.real).astype(int)) * 4
        self.marks = np.unique(near + axes[:, None], return_inverse=True)[1].reshape(near.shape)

        turns = abs(np.angle(after * before.conj())) * inner
        goes_on = np.stack([_along(maps, points + 10 * each, each)[0] for each in (before, -after)])
        dark = values[:, at.DARKEST]
        costs, chords = np.array([path.cost for path in found]), abs(points[self.last] - points[self.starts])
        worst = np.convolve(-np.log(ink + 0.01), np.ones(3) / 3)[1:-1] * (self.from_ends.min(0) >= 1)
        self.both = np.column_stack(
            [
                np.log(self.lengths / 10),
                np.log1p(costs) / 2,
                np.log(costs / self.lengths + 0.03) / 2,
                chords / self.lengths / at.FINE,
                np.log1p(chords / UNIT),
                self.mean(ink),
                self.mean(np.log(ink + 0.01)),
                self.most(worst) / 2,
                np.log1p(self.total(ink < 0.1)),
                np.log1p(self.total(ink < 0.4)),
                self.dashed,
                self.mean(abs(values[:, at.DASHED] - self.dashed[owner]), ink + 0.01) * 3,
                self.most(turns),
                np.log1p(self.total(np.where(turns > 0.4, turns, 0)) / 4),
                self.most(turns * goes_on.min(0)),
                self.most(values[:, at.TIP] * inner),
                self.most(values[:, at.PLAIN_END] * inner),
                self.mean(values[:, at.RIM]),
                self.mean(abs((headings**4).real)),
                (darkness := self.mean(dark)),
                np.log((darkness + 0.05) / (usual := np.average(dark, weights=ink**4 + 1e-9) + 0.05)),
                self.mean(abs(dark - darkness[owner])) * 2,
                self.mean(dark < 0.4 * usual),
                self.most(np.convolve(dark < 0.4 * usual, np.ones(7) / 7)[3:-3] * inner),
                self.mean(dark, 1.01 - ink) / usual,
                self.mean(abs(np.gradient(dark)), inner + 0.01) * 4,
                self.mean(np.minimum(*(maps.at(points + side * headings)[:, at.DARKEST] for side in (8j, -8j)))) * 2,
                self.mean(abs(2 * forward - 1), ink + 0.01),
                is_far := np.array([path.is_far for path in found]),
                self.mean(np.log(ink + values[:, at.RIM] + 0.01)),
                np.log1p(self.total((dark < 0.4 * usual) & (ink < 0.3))),
            ]
        )
        peaks = maps.at(nodes.ends[:, None] + _AROUND / 2)[..., at.TIP : at.PLAIN_END + 1].max(1)[self.ends]
        rivals = (self.ends[:, :, None, None] == self.ends).any(3) & ~np.eye(len(found), dtype=bool)[:, None]
        rivals &= (is_far[:, None] == is_far)[:, None]  # the two kinds' costs do not compare
        worth = np.log1p(costs) + 2 * (1 - peaks.sum(2).min(1).clip(max=1))
        each_end = []
        for end, onward in enumerate((forward, 1 - forward)):
            close, tip = self.from_ends[end] < 6, nodes.ends[self.ends[:, end]]
            each_end.append(
                [
                    *peaks[:, end].T,
                    *logit(peaks[:, end].T),
                    self.mean(ink, close),
                    self.mean(dark, close) - darkness,
                    self.mean(values[:, at.DASHED], close),
                    logit(self.mean(onward, close * (ink + 0.01))),
                    logit(self.mean(onward, ink + 0.01)),
                    self.most(turns * goes_on[end]),
                    self.most(turns * close),
                    _along(maps, tip + 8 * self.outward[:, end], self.outward[:, end])[0],
                    np.log1p((rivals[:, end] & (costs < costs[:, None])).sum(1)),
                    np.where(rivals[:, end], worth, 6).min(1) - worth,
                ]
            )
        self.each_end = np.array(each_end).transpose(2, 0, 1)
        aims = (nodes.ends[self.ends] + 2.5 * self.outward).ravel()
        self.gaps = np.array([gaps(aims, node) for node in nodes.nodes]).T.reshape(len(found), 2, -1)
        boxes = np.array([node.box for node in nodes.nodes])
        across, down = (
            (2 * each[:, None] - boxes[:, axis] - boxes[:, axis + 2]) / (boxes[:, axis + 2] - boxes[:, axis])
            for axis, each in enumerate((points.real, points.imag))
        )
        self.crossings = np.stack(
            [self.total(np.maximum(abs(across), abs(down)) < 0.85), self.total(across**2 + down**2 < 0.85)], 1
        )
        # An arrowhead on the way means little at a corner, and much beside a node.
        is_beside = (abs(across) < 1 + 12 / (boxes[:, 2] - boxes[:, 0])) & (
            abs(down) < 1 + 12 / (boxes[:, 3] - boxes[:, 1])
        )
        midway = (
            np.column_stack([values[:, at.TIP], values[:, at.PLAIN_END], inner]) * (self.from_ends.min(0) >= 4)[:, None]
        )
        self.stops = self.most(midway[:, :, None].astype(np.float32) * is_beside[:, None])
        self.tips = nodes.ends[self.ends]

    def total(self, values: Array) -> Array:
        """For each path, over its points."""
        return np.add.reduceat(values.astype(float), self.starts)

    def mean(self, values: Array, weights: Array | None = None) -> Array:
        return (
            self.total(values) / self.lengths if weights is None else self.total(values * weights) / self.total(weights)
        )

    def most(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts)


class EdgePool:
    """The paths between these nodes. `joins` is [path, 2], with -1 at a free end."""

    def __init__(self, strokes: Strokes, pool: NodePool, nodes: Sequence[int]) -> None:
        self.strokes = strokes
        self._twins: dict[int, set[int]] = {}
        self.allowed = np.zeros((len(strokes.lines), len(KINDS)), bool)
        self.joins = np.full((len(strokes.lines), 2), -1)
        if not strokes.lines or not nodes:
            return
        indices = np.array(nodes)
        shapes = np.array([pool.nodes[each].shape for each in nodes])
        is_plate = shapes == "plate"
        away = strokes.gaps[..., indices] + 5 * is_plate
        nearest = away.argmin(2)
        two_nearest = np.sort(np.dstack([away, np.full((*away.shape[:2], 1), 2 * UNIT)]))[..., :2].clip(max=UNIT)
        is_joined: Array = two_nearest[..., 0] < _REACH
        self.joins = np.where(is_joined, indices[nearest], -1)
        self.allowed[:] = is_joined.all(1, keepdims=True)
        self.allowed[:, [NOTHING, FORWARD, BACKWARD]] = np.column_stack([is_joined.any(1), is_joined[:, ::-1]])
        boxes = [pool.nodes[each].box for each in nodes]
        toward = np.array([box.centre for box in boxes])[nearest] - strokes.tips
        self._node_count = len(pool)
        at_ends = [
            is_joined,
            *np.moveaxis(two_nearest, 2, 0) / 10,
            np.cos(np.angle(toward) - np.angle(strokes.outward)) * is_joined,
            pool.heats[indices][nearest] * is_joined,
            np.log([box.area for box in boxes])[nearest].clip(5, 9) / 2 * is_joined - 3.5,
            *((shapes[nearest] == shape) & is_joined for shape in _SHAPES),
        ]
        self._each_end = np.dstack([strokes.each_end, *at_ends])
        crossings = np.log1p(strokes.crossings[..., indices[~is_plate]].sum(2))
        stops = strokes.stops[..., indices[~is_plate]].max(2, initial=0)
        self._both = np.column_stack([strokes.both, crossings, stops, self.joins[:, 0] == self.joins[:, 1]])

    def __len__(self) -> int:
        return len(self.allowed)

    def twins(self, path: int) -> set[int]:
        """The paths that join the same nodes and share an end with it."""
        if path not in self._twins:
            ends, joins = self.strokes.ends, np.sort(self.joins)
            self._twins[path] = set(
                np.flatnonzero(np.isin(ends, ends[path]).any(1) & (joins == joins[path]).all(1)).tolist()
            )
        return self._twins[path]

    def features(self, chosen: Sequence[tuple[int, int]], rows: Array) -> Array:
        """[row, 2, FEATURES]. `chosen` holds paths with their kinds."""
        strokes, joins = self.strokes, self.joins + 1
        taken, kinds = np.array(chosen, int).reshape(-1, 2).T
        is_head = np.column_stack([kinds == BACKWARD, kinds == FORWARD]) | (kinds == TWO_WAY)[:, None]
        roles = np.where(kinds[:, None] == PLAIN, 2, is_head)  # a tail, a head, or an end of a plain line
        uses, degrees = np.zeros((strokes.ends.max() + 1, 3)), np.zeros((self._node_count + 1, 3))
        np.add.at(uses, (strokes.ends[taken], roles), 1)
        np.add.at(degrees, (joins[taken], roles), 1)
        degrees[0] = 0
        links = np.zeros((self._node_count + 1,) * 2)
        np.add.at(links, (joins[taken], joins[taken, ::-1]), np.where(roles == 1, 0, 1))

        marked, is_taken = np.zeros(strokes.marks.max() + 1, bool), np.zeros(len(self), bool)
        is_taken[taken] = True
        marked[strokes.marks[np.repeat(is_taken, strokes.lengths)]] = True
        known = marked[strokes.marks[:, 4]]
        nearest_use = abs(strokes.tips[rows, :, None] - strokes.tips[taken].ravel()).min(2, initial=20) / 10
        at_ends = [
            self._each_end[rows],
            uses[strokes.ends[rows]].clip(max=2),
            degrees[joins[rows]].clip(max=3) / 2,
            degrees[joins[rows]] == 0,
            links[joins[rows], joins[rows, ::-1]].clip(max=2),
            np.column_stack([strokes.mean(known, each < 4)[rows] for each in strokes.from_ends]),
            nearest_use,
        ]
        manners = [
            np.mean(each) if len(taken) else 0.5 for each in (kinds == PLAIN, strokes.dashed[taken], is_head.any(1))
        ]
        both = np.column_stack(
            [
                self._both[rows],
                strokes.mean(known)[rows],
                np.log1p(strokes.total(~known)[rows]) / 2,
                np.broadcast_to([*manners, np.log1p(len(taken)) / 2], (len(rows), 4)),
            ]
        )
        ends = np.dstack(at_ends)
        return np.dstack([ends, ends[:, ::-1], np.stack([both, both], 1)]).astype(np.float32)


def _smoothed(path: Path, ends: Array) -> Array:
    line = np.r_[ends[path.ends[0]], path.cells[1:-1], ends[path.ends[1]]]
    line[1:-1] = (line[:-2] + line[1:-1] + line[2:]) / 3
    return line


def _along(maps: Maps, points: Array, headings: Array) -> tuple[Array, Array]:
    """The ink at each point that runs with its heading, and the odds that its arrow does."""
    values, eighths = maps.at(points), (np.angle(headings) / (np.pi / 4)).round().astype(int) % 8
    index = np.arange(len(points))
    forward = values[index, at.FORWARD.start + eighths % 4]
    return values[index, eighths % 4], np.where(eighths < 4, forward, 1 - forward)
