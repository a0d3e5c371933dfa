"""The tools that the designs of furniture are written with: arithmetic on spans, and a builder of statements.

A design stands on the plane x = 0 and is centred on the plane z = 0. The sampler then moves it into the grid.
"""

from unrender.languages.common.random_source import RandomSource
from unrender.languages.shape.grammar import ROUNDS, Y, Z
from unrender.languages.shape.parts import Repeat, Span, VoxelBox, call_in, can_fill, repeated
from unrender.program.statements import Call, Statement


def inset(span: Span, by: int) -> Span:
    """Moves both ends inward, but keeps at least the middle two cells."""
    by = min(by, (span[1] - span[0] - 2) // 2)
    return span[0] + by, span[1] - by


def first(span: Span, length: int) -> Span:
    return span[0], span[0] + length


def last(span: Span, length: int) -> Span:
    return span[1] - length, span[1]


def middle(span: Span, radius: int) -> Span:
    centre = (span[0] + span[1]) // 2
    return centre - radius, centre + radius


def spread(axis: int, span: Span, length: int, times: int = 2) -> Repeat:
    """Copies of `first(span, length)` from one end of the span to the other, or as near as equal steps go."""
    return Repeat.along(axis, times, (span[1] - span[0] - length) // max(times - 1, 1))


class DesignBuilder(RandomSource):
    """Draws the random numbers for one design, and collects its statements."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.statements: list[Statement] = []

    def centred(self, shortest: int, longest: int) -> Span:
        """A span around 0 with a random even length."""
        half = self.integer(shortest // 2, longest // 2)
        return -half, half

    def add(self, function: str, x: Span, y: Span, z: Span, *repeats: Repeat, tilt: int = 0) -> None:
        """Adds a part with these bounds, if the function can fill them. A loop whose copies would touch is left out."""
        box = VoxelBox(x, y, z)
        if function == "sideboard" and not can_fill(function, box):
            box = box._replace(y=(y[0], y[1] - 1))
        if min(box.sizes) < 1 or not can_fill(function, box):
            return
        if function == "rect_top" and can_fill("square_top", box):
            function = "square_top"
        if function in ROUNDS and box.sizes[Y] == 2:  # too small to be round
            function = function.replace("round", "square")
        apart = [
            repeat for repeat in repeats if any(step > size for step, size in zip(repeat.step, box.sizes, strict=True))
        ]
        self.statements.append(repeated(call_in(function, box, tilt), *apart))

    def add_pair(self, function: str, x: Span, y: Span, z: Span, width: int, *repeats: Repeat, tilt: int = 0) -> None:
        """Adds a part of that width at each end of `z`."""
        self.add(function, x, y, first(z, width), *repeats, spread(Z, z, width), tilt=tilt)

    def add_line(self, start: tuple[int, ...], end: tuple[int, ...], *repeats: Repeat, r: int = 1) -> None:
        if start != end:
            apart = [repeat for repeat in repeats if max(repeat.step) > 2 * r + 1]
            self.statements.append(repeated(Call("line", (*start, *end, r, 0)), *apart))
