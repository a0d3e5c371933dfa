"""Pictures of 64 x 64 pixels as shapes that are added or cut away, in order. Try it with `unrender check csg.py`."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np

from unrender.dsl import Call, Category, Constraint, Example, Function, Grammar, Language, Point, Problem, Program, Real

SIDE = 64
PIXELS = np.arange(SIDE, dtype=np.float32)

# The network finds each point's cell of 4 x 4 pixels, and then its place in the cell.
FIRST = Point("x1", "y1", SIDE, cell=4)
CORNER, END = Point("x2", "y2", SIDE, "box", cell=4), Point("x2", "y2", SIDE, "line", cell=4)
OP = Category("op", ["add", "cut"])
IN_ORDER = Constraint("x1 <= x2 and y1 <= y2", lambda x1, y1, x2, y2, *_: x1 <= x2 and y1 <= y2)

box = Function("box", [FIRST, CORNER, OP, Real("rounding", 0, 1, levels=6)], [IN_ORDER])
ellipse = Function("ellipse", [FIRST, CORNER, OP], [IN_ORDER])
stroke = Function(
    "stroke",
    [FIRST, END, OP, Real("width", 2, 20, levels=13)],
    respell=lambda x1, y1, x2, y2, *rest: [(x2, y2, x1, y1, *rest)],
)


@lru_cache(4096)
def mask(call: Call) -> np.ndarray:
    """The pixels that a shape covers, as bool [row, column]."""
    x1, y1, x2, y2, _, *size = call.values
    x, y = PIXELS - (x1 + x2) / 2, PIXELS[:, None] - (y1 + y2) / 2
    if call.function == "stroke":
        length = abs(offset := complex(x2 - x1, y2 - y1))
        cos, sin = (offset.real / length, offset.imag / length) if length else (1, 0)
        past_the_ends = np.maximum(abs(x * cos + y * sin) - length / 2, 0)
        return past_the_ends**2 + (y * cos - x * sin) ** 2 <= size[0] ** 2 / 4
    half_width, half_height = (x2 - x1 + 1) / 2, (y2 - y1 + 1) / 2
    if call.function == "ellipse":
        return (x / half_width) ** 2 <= 1 - (y / half_height) ** 2
    radius = size[0] * min(half_width, half_height)
    x, y = np.maximum(abs(x) - (half_width - radius), 0), np.maximum(abs(y) - (half_height - radius), 0)
    return x**2 <= radius**2 - y**2


def cuts(call: Call) -> bool:
    return call.values[4] == "cut"


def mirrored(call: Call, diagonally: bool) -> Call:
    x1, y1, x2, y2, *rest = call.values
    if diagonally:
        return Call(call.function, (y1, x1, y2, x2, *rest))
    y1, y2 = (y2, y1) if call.function == "stroke" else (y1, y2)
    return Call(call.function, (SIDE - 1 - x2, y1, SIDE - 1 - x1, y2, *rest))


def random_shape(rng: np.random.Generator, earlier: Sequence[Call]) -> Call:
    """A shape anywhere, or one that does the opposite of an earlier shape, inside it."""
    op, low, high = "add", np.zeros(2, int), np.full(2, SIDE - 1)
    if (hosts := [call for call in earlier if call.function != "stroke"]) and rng.random() < 0.7:
        host = hosts[rng.integers(len(hosts))]
        op, (low, high) = "add" if cuts(host) else "cut", np.reshape(host.values[:4], (2, 2))
        if rng.random() < 0.25 and (wall := rng.integers(2, 8)) < min(high - low) / 2:
            return Call(host.function, (*(low + wall).tolist(), *(high - wall).tolist(), op, *host.values[5:]))
    size = (high - low) * rng.uniform(0.1 if earlier else 0.4, 1, 2 if rng.random() < 0.7 else 1)
    x1, y1 = first = (low + rng.random(2) * (high - low - size)).astype(int)
    x2, y2 = first + size.astype(int)
    if (kind := rng.random()) < 0.3:
        return box(x1, y1, x2, y2, op, round(rng.random() ** 2, 2))
    if kind < 0.55:
        return ellipse(x1, y1, x2, y2, op)
    ends = [(x1, y1, x2, y2), (x1, y2, x2, y1), (x1, y1, x2, y1), (x1, y1, x1, y2)][rng.integers(4)]
    return stroke(*ends, op, round(rng.triangular(2, 3, 12), 1))


class Csg(Language):
    name = "csg"
    grammar = Grammar([box, ellipse, stroke])
    max_statements = 6
    approximate = scored_by_fit = True  # a real picture has no exact program
    simulations = 1

    def execute(self, calls: Sequence[Call], start: np.ndarray | None = None) -> np.ndarray:
        canvas = np.zeros((SIDE, SIDE), bool) if start is None else start.copy()
        for call in calls:
            canvas = canvas > mask(call) if cuts(call) else canvas | mask(call)
        return canvas

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        """The intersection over the union."""
        target, count = problem.target, np.count_nonzero
        canvases = (self.execute(program, problem.start) for program in programs)
        return [1 - float(count(canvas ^ target) / max(count(canvas | target), 1)) for canvas in canvases]

    def sample(self, rng: np.random.Generator) -> Example:
        """Random shapes, less those that hardly show in the end."""
        calls: list[Call] = []
        for _ in range(rng.integers(3, self.max_statements + 1)):
            calls.append(random_shape(rng, calls))
        for index in reversed(range(1, len(calls))):
            others = calls[:index] + calls[index + 1 :]
            if (self.execute(calls) ^ self.execute(others)).sum() < 10 + 0.15 * mask(calls[index]).sum():
                calls = others
        return Example(Problem(self.execute(calls)), tuple(calls))

    def augmented(self, example: Example, rng: np.random.Generator) -> Example:
        """Any of the eight mirror images and turns of a real picture, with its program."""
        target, program = example.problem.target, example.program
        for step in range(rng.integers(8)):
            target = target.T if step % 2 else target[:, ::-1]
            program = tuple(mirrored(call, diagonally=step % 2 == 1) for call in self.grammar.unroll(program))
        return Example(Problem(target.copy()), program)

    def precedes(self, earlier: Call, later: Call) -> bool:
        return cuts(earlier) != cuts(later) and bool((mask(earlier) & mask(later)).any())

    def may_follow(self, problem: Problem, state: Program, call: Call) -> bool:
        """There is nothing to cut from an empty picture."""
        return bool(state) or not cuts(call)

    def state_planes(self, problem: Problem, state: Program, canvas: np.ndarray) -> np.ndarray:
        """What is still to be added, and what is still to be cut."""
        return np.stack([problem.target > canvas, canvas > problem.target])

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        return np.packbits(self.execute(state, problem.start)).tobytes()
