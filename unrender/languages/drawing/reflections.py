"""A drawing reflected in each diagonal and in its middle. A network errs differently in each."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem, Reflection
from unrender.languages.drawing.executor import to_pixel
from unrender.languages.drawing.fit import INKED
from unrender.languages.drawing.grammar import LATTICE, SIDE, UNIT, Spot, mapped, numbers
from unrender.program.statements import Call

_SPECK_PIXELS = 3
_Move = Callable[[int, int], Spot]


def reflections(canvas: Array) -> list[Reflection]:
    # Most drawings keep to points 1 to 15, and so should their reflections. One that uses 0 needs 0 to 15.
    on_rim = (canvas[:, : UNIT // 2] >= INKED).sum() + (canvas[-UNIT // 2 :] >= INKED).sum() > _SPECK_PIXELS
    far = LATTICE - 1 if on_rim else LATTICE
    moves: list[_Move] = [lambda x, y: (y, x), lambda x, y: (far - y, far - x), lambda x, y: (far - x, far - y)]
    return [Reflection(Problem(_canvas(move, canvas)), partial(_call, move)) for move in moves]


def _canvas(move: _Move, canvas: Array) -> Array:
    corners = [(0, 0), (1, 0), (0, 1)]
    before, after = (
        np.array([to_pixel(spot) for spot in spots], np.complex64).view(np.float32).reshape(3, 2)
        for spots in (corners, [move(*corner) for corner in corners])
    )
    return cv2.warpAffine(canvas, cv2.getAffineTransform(before, after), (SIDE, SIDE), flags=cv2.INTER_NEAREST)


def _call(move: _Move, call: Call) -> Call | None:
    moved = mapped(call, move)
    return moved if max(numbers(moved)) < LATTICE else None
