"""What the sampler's designs are written with: random, and a growing list of statements.

A design stands on x = 0 and is mirrored in z = 0.
"""

from unrender.languages.common.random_source import RandomSource
from unrender.languages.shape.grammar import ROUNDS
from unrender.languages.shape.parts import Box, Repeat, Span, call_in, can_fill, repeated
from unrender.program.statements import Call, Statement


def inset(span: Span, by: int) -> Span:
    """It keeps at least the middle two cells."""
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


class Workshop(RandomSource):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.statements: list[Statement] = []

    def add(self, function: str, x: Span, y: Span, z: Span, *repeats: Repeat, tilt: int = 0) -> None:
        """Leaves out a part that has no room, and a loop whose copies would touch."""
        box = Box(x, y, z)
        if function == "sideboard" and not can_fill(function, box):
            box = box._replace(y=(y[0], y[1] - 1))
        if min(box.sizes) < 1 or not can_fill(function, box):
            return
        if function == "rect_top" and can_fill("square_top", box):
            function = "square_top"
        if function in ROUNDS and box.sizes[1] == 2:  # too small to be round
            function = function.replace("round", "square")
        apart = [each for each in repeats if any(step > size for step, size in zip(each.step, box.sizes, strict=True))]
        self.statements.append(repeated(call_in(function, box, tilt), *apart))

    def pair(self, function: str, x: Span, y: Span, z: Span, width: int, *repeats: Repeat, tilt: int = 0) -> None:
        """One at each end of `z`."""
        self.add(function, x, y, first(z, width), *repeats, spread(2, z, width), tilt=tilt)

    def line(self, start: tuple[int, ...], end: tuple[int, ...], *repeats: Repeat, r: int = 1) -> None:
        if start != end:
            apart = [each for each in repeats if max(each.step) > 2 * r + 1]
            self.statements.append(repeated(Call("line", (*start, *end, r, 0)), *apart))
