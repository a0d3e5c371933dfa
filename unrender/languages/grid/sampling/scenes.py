"""Pairs of any size, with the kinds of change that people draw: shapes, rays, repeats, motifs, moves and mirrors."""

from collections.abc import Callable

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.bitboard import Bitboard, calls_of
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import COLORS, MAX_SIDE, PaintBox
from unrender.languages.grid.refining.annealer import annealed

_MAX_CALLS = 30
_ANNEALING_EFFORT = 0.012


class _RandomPainter:
    """Makes random changes to `grid`, which has a random size and a few colours, the first being its background.

    A change that is made of calls adds them to `boxes`, from which the search for the true program starts.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        rows, columns = np.clip(rng.lognormal(2.15, 0.5, 2), 1, MAX_SIDE).astype(int).tolist()
        self._shape = rows, rows if rng.random() < 0.5 else columns
        self._palette = rng.permutation(COLORS)[: rng.integers(2, 7)].tolist()
        self.grid: Array = np.full(self._shape, self._palette[0], np.uint8)
        self.boxes: list[PaintBox] = []

    def change(self, times: int) -> None:
        kinds: list[Callable[[], None]] = [
            self._add_one_box,
            self._add_one_box,
            self._add_several_boxes,
            self._add_several_boxes,
            self._add_repeated_box,
        ]
        kinds += [self._add_rays, self._add_motifs, self._add_diagonal, self._recolor, self._mirror_or_shift]
        for index in self._rng.integers(len(kinds), size=times):
            kinds[index]()

    def speckle(self) -> None:
        specks = self._rng.random(self._shape) < self._rng.random() ** 2
        self.grid[specks] = self._rng.choice(self._palette[: self._rng.integers(2, 7)], specks.sum())

    def _random_color(self) -> int:
        return self._palette[self._rng.integers(int(self._rng.random() < 0.8), len(self._palette))]

    def _random_box(self, color: int) -> PaintBox:
        """Along each axis, it is one cell long, as long as the grid, or of a random length."""
        ends = []
        for side in self._shape:
            length = (1, side, 1 + int(side * self._rng.random() ** 1.5))[min(2, int(self._rng.integers(6)))]
            ends.append((first := int(self._rng.integers(side - length + 1)), first + length - 1))
        (top, bottom), (left, right) = ends
        return PaintBox(top, left, bottom, right, bool(self._rng.random() < 0.3), color)

    def _paint(self, box: PaintBox, down: int = 0, across: int = 0) -> None:
        """Paints the box, moved by that many cells and clipped to the grid."""
        top, left = max(0, box.top + down), max(0, box.left + across)
        bottom, right = min(self._shape[0] - 1, box.bottom + down), min(self._shape[1] - 1, box.right + across)
        if top <= bottom and left <= right:
            self.boxes.append(PaintBox(top, left, bottom, right, box.hollow, box.color))
            self.grid = paint([self.boxes[-1].call()], self.grid)

    def _random_cell(self) -> list[int]:
        return self._rng.integers(self._shape).tolist()

    def _add_one_box(self) -> None:
        self._paint(self._random_box(self._random_color()))

    def _add_several_boxes(self) -> None:
        color = self._random_color()
        for _ in range(self._rng.integers(2, 5)):
            self._paint(self._random_box(color if self._rng.random() < 0.6 else self._random_color()))

    def _add_repeated_box(self) -> None:
        box, (down, across) = self._random_box(self._random_color()), self._rng.integers(-4, 5, 2).tolist()
        for index in range(self._rng.integers(2, 7)):
            self._paint(box, down * index, across * index)

    def _add_rays(self) -> None:
        """A dot, with lines from it to some of the edges."""
        (row, column), color = self._random_cell(), self._random_color()
        for down, across in self._rng.permutation([(0, 1), (1, 0), (0, -1), (-1, 0)])[: self._rng.integers(1, 5)]:
            (top, bottom), (left, right) = sorted([0, int(down) * MAX_SIDE]), sorted([0, int(across) * MAX_SIDE])
            self._paint(PaintBox(top, left, bottom, right, False, color), row, column)
        self._paint(PaintBox(row, column, row, column, False, self._random_color()))

    def _add_motifs(self) -> None:
        """Copies of a 3 x 3 pattern, which is often symmetric. A cell of -1 is transparent."""
        quarter = self._rng.choice([-1, self._random_color(), self._random_color()], (2, 2))
        motif = np.pad(quarter, (0, 1), "reflect")
        motif = motif if self._rng.random() < 0.6 else self._rng.permuted(motif)
        for _ in range(self._rng.integers(1, 4)):
            row, column = self._random_cell()
            region = self.grid[row : row + 3, column : column + 3]
            shown = motif[: len(region), : region.shape[1]]
            region[shown >= 0] = shown[shown >= 0]

    def _add_diagonal(self) -> None:
        (row, column), color, slope = self._random_cell(), self._random_color(), int(self._rng.choice([-1, 1]))
        for index in range(self._rng.integers(2, 8)):
            self._paint(PaintBox(row, column, row, column, False, color), index, slope * index)

    def _random_region(self) -> Array:
        """A view of a random box, or more often the whole grid."""
        box = self._random_box(0)
        return self.grid[box.top : box.bottom + 1, box.left : box.right + 1] if box.hollow else self.grid

    def _recolor(self) -> None:
        region = self._random_region()
        region[region == self._random_color()] = self._random_color()

    def _mirror_or_shift(self) -> None:
        """Mirrors or shifts a region. Half of the time, the background of the copy is transparent."""
        region, axis = self._random_region(), int(self._rng.integers(2))
        copy = np.flip(region, axis) if self._rng.random() < 0.5 else np.roll(region, self._rng.integers(1, 4), axis)
        region[:] = np.where((copy == self._palette[0]) & (self._rng.random() < 0.5), region, copy)


def scene_pair(rng: np.random.Generator) -> Example:
    """A pair whose program is found by a brief run of the annealer, so a shorter one may exist."""
    while True:
        painter = _RandomPainter(rng)
        if rng.random() < 0.25:
            painter.speckle()
        painter.change(int(rng.integers(4)))
        start, painter.boxes = painter.grid.copy(), []
        painter.change(int(rng.integers(1, 7)))
        bitboard = Bitboard(problem := Problem(painter.grid, start))
        plan = annealed(bitboard, list(map(bitboard.step_of, painter.boxes)), effort=0)
        if 2 < len(plan) <= _MAX_CALLS:
            return Example(problem, calls_of(annealed(bitboard, plan, _ANNEALING_EFFORT)))
