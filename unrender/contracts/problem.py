"""A problem to solve, where it came from, and a problem with its answer."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.program.statements import Call, Program


@dataclass(frozen=True, eq=False)
class Source:
    """The user's input, before it was scaled, cropped or turned into a target.

    `transform` is a homogeneous matrix, [3, 3] in the plane and [4, 4] in space, from the coordinates of a program for
    the target to the input's. `data` is the input itself, such as a picture's pixels or a mesh's triangles, if the
    language keeps it.
    """

    transform: Array
    data: object = None

    def locate(self, points: Array) -> Array:
        """Takes points [..., axis] from a program's coordinates to the input's."""
        moved = np.asarray(points) @ self.transform[:, :-1].T + self.transform[:, -1]
        return moved[..., :-1] / moved[..., -1:]


@dataclass(frozen=True, eq=False)
class Problem:
    """Find a program that turns `start` into `target`. With no `start`, the canvas is blank.

    `name` tells it from the other problems in its file. `notes` say what the reader changed or left out, and every
    answer repeats them. Replay stores only `target` and `start`.
    """

    target: Array
    start: Array | None = None
    name: str = ""
    _: KW_ONLY
    source: Source | None = None
    notes: tuple[str, ...] = ()


class Example(NamedTuple):
    """A problem with a program that solves it."""

    problem: Problem
    program: Program


class Reflection(NamedTuple):
    """A mirror image of a problem. `reflect` mirrors a call either way, or gives None if its image is not valid."""

    problem: Problem
    reflect: Callable[[Call], Call | None]
