"""Pairs of any size, with the kinds of change that people draw: shapes, rays, repeats, motifs, moves and mirrors."""

from collections.abc import Callable

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.board import Board, calls_of
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import COLORS, MAX_SIDE, Box
from unrender.languages.grid.refining.refiner import shortened

_MOST_CALLS = 30
_EFFORT = 0.012


class _Scene:
    """Each change paints on `grid`. Those that are made of calls add them to `boxes`, as a hint for the label."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        rows, columns = np.clip(rng.lognormal(2.15, 0.5, 2), 1, MAX_SIDE).astype(int).tolist()
        self._shape = rows, rows if rng.random() < 0.5 else columns
        self._palette = rng.permutation(COLORS)[: rng.integers(2, 7)].tolist()
        self.grid: Array = np.full(self._shape, self._palette[0], np.uint8)
        self.boxes: list[Box] = []

    def change(self, times: int) -> None:
        kinds: list[Callable[[], None]] = [self._one, self._one, self._several, self._several, self._repeat]
        kinds += [self._rays, self._motifs, self._diagonal, self._recolor, self._copy]
        for index in self._rng.integers(len(kinds), size=times):
            kinds[index]()

    def speckle(self) -> None:
        specks = self._rng.random(self._shape) < self._rng.random() ** 2
        self.grid[specks] = self._rng.choice(self._palette[: self._rng.integers(2, 7)], specks.sum())

    def _color(self) -> int:
        return self._palette[self._rng.integers(int(self._rng.random() < 0.8), len(self._palette))]

    def _box(self, color: int) -> Box:
        ends = []
        for side in self._shape:
            length = (1, side, 1 + int(side * self._rng.random() ** 1.5))[min(2, int(self._rng.integers(6)))]
            ends.append((first := int(self._rng.integers(side - length + 1)), first + length - 1))
        (top, bottom), (left, right) = ends
        return Box(top, left, bottom, right, bool(self._rng.random() < 0.3), color)

    def _add(self, box: Box, down: int = 0, across: int = 0) -> None:
        top, left = max(0, box.top + down), max(0, box.left + across)
        bottom, right = min(self._shape[0] - 1, box.bottom + down), min(self._shape[1] - 1, box.right + across)
        if top <= bottom and left <= right:
            self.boxes.append(Box(top, left, bottom, right, box.hollow, box.color))
            self.grid = paint([self.boxes[-1].call()], self.grid)

    def _cell(self) -> list[int]:
        return self._rng.integers(self._shape).tolist()

    def _one(self) -> None:
        self._add(self._box(self._color()))

    def _several(self) -> None:
        color = self._color()
        for _ in range(self._rng.integers(2, 5)):
            self._add(self._box(color if self._rng.random() < 0.6 else self._color()))

    def _repeat(self) -> None:
        box, (down, across) = self._box(self._color()), self._rng.integers(-4, 5, 2).tolist()
        for index in range(self._rng.integers(2, 7)):
            self._add(box, down * index, across * index)

    def _rays(self) -> None:
        (row, column), color = self._cell(), self._color()
        for down, across in self._rng.permutation([(0, 1), (1, 0), (0, -1), (-1, 0)])[: self._rng.integers(1, 5)]:
            (top, bottom), (left, right) = sorted([0, int(down) * MAX_SIDE]), sorted([0, int(across) * MAX_SIDE])
            self._add(Box(top, left, bottom, right, False, color), row, column)
        self._add(Box(row, column, row, column, False, self._color()))

    def _motifs(self) -> None:
        quarter = self._rng.choice([-1, self._color(), self._color()], (2, 2))
        motif = np.pad(quarter, (0, 1), "reflect")
        motif = motif if self._rng.random() < 0.6 else self._rng.permuted(motif)
        for _ in range(self._rng.integers(1, 4)):
            row, column = self._cell()
            part = self.grid[row : row + 3, column : column + 3]
            shown = motif[: len(part), : part.shape[1]]
            part[shown >= 0] = shown[shown >= 0]

    def _diagonal(self) -> None:
        (row, column), color, slope = self._cell(), self._color(), int(self._rng.choice([-1, 1]))
        for index in range(self._rng.integers(2, 8)):
            self._add(Box(row, column, row, column, False, color), index, slope * index)

    def _part(self) -> Array:
        box = self._box(0)
        return self.grid[box.top : box.bottom + 1, box.left : box.right + 1] if box.hollow else self.grid

    def _recolor(self) -> None:
        part = self._part()
        part[part == self._color()] = self._color()

    def _copy(self) -> None:
        part, axis = self._part(), int(self._rng.integers(2))
        copy = np.flip(part, axis) if self._rng.random() < 0.5 else np.roll(part, self._rng.integers(1, 4), axis)
        part[:] = np.where((copy == self._palette[0]) & (self._rng.random() < 0.5), part, copy)


def scene_pair(rng: np.random.Generator) -> Example:
    """Its program is what a brief run of the refiner makes of it, so a shorter one may exist."""
    while True:
        scene = _Scene(rng)
        if rng.random() < 0.25:
            scene.speckle()
        scene.change(int(rng.integers(4)))
        start, scene.boxes = scene.grid.copy(), []
        scene.change(int(rng.integers(1, 7)))
        board = Board(problem := Problem(scene.grid, start))
        plan = shortened(board, list(map(board.stroke, scene.boxes)), effort=0)
        if 2 < len(plan) <= _MOST_CALLS:
            return Example(problem, calls_of(shortened(board, plan, _EFFORT)))
