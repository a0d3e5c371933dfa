"""A language of little gardens. Try it with `unrender check garden.py`."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from unrender.dsl import Array, Call, Category, Example, Function, Grammar, Integer, Language, Problem, Program

WIDTH, HEIGHT, GROUND = 64, 32, 28
SKY, GRASS, STEM, GOLD = (190, 225, 250), (120, 190, 90), (30, 110, 50), (255, 200, 30)
PETALS = {"red": (225, 40, 60), "violet": (130, 70, 200), "orange": (250, 130, 20)}

# The grammar: each function, with the values that its parameters can take.
PLOT = Integer("plot", 0, 7)
flower = Function(
    "flower",
    [PLOT, Integer("height", 1, 4), Category("kind", ["daisy", "tulip"]), Category("color", list(PETALS))],
)
mushroom = Function("mushroom", [PLOT])
cloud = Function("cloud", [Integer("x", 0, 5)])
sun = Function("sun")


def draw(pen: ImageDraw.ImageDraw, call: Call) -> None:
    """No two calls of a garden overlap, so their order is free."""
    match call:
        case Call("flower", (int(plot), int(height), kind, str(color))):
            x, y = 8 * plot + 4, GROUND - 1 - 4 * height
            pen.line([x, y, x, GROUND - 1], STEM)
            pen.line([x, GROUND - 1, x + 2, GROUND - 3], STEM)
            if kind == "daisy":
                pen.ellipse([x - 3, y - 3, x + 3, y + 3], PETALS[color])
                pen.rectangle([x - 1, y - 1, x + 1, y + 1], GOLD)
            else:
                pen.ellipse([x - 2, y - 2, x + 2, y + 2], PETALS[color])
                for side in (-2, 0, 2):
                    pen.line([x + side, y - 3, x + side, y], PETALS[color])
        case Call("mushroom", (int(plot),)):
            x = 8 * plot + 4
            pen.rectangle([x - 1, GROUND - 3, x + 1, GROUND - 1], (250, 235, 200))
            pen.chord([x - 3, GROUND - 7, x + 3, GROUND - 1], 180, 360, (150, 80, 40))
        case Call("cloud", (int(x),)):
            pen.rounded_rectangle([9 * x + 1, 4, 9 * x + 9, 6], 1, "white")
            pen.ellipse([9 * x + 3, 1, 9 * x + 7, 5], "white")
        case Call("sun"):
            pen.ellipse([56, 0, 62, 6], GOLD)


class Garden(Language):
    name = "garden"
    grammar = Grammar([flower, mushroom, cloud, sun])
    min_fit = 0.9

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        """The picture that the calls draw, as uint8 [row, column, colour]."""
        if start is None:
            start = np.full((HEIGHT, WIDTH, 3), SKY, np.uint8)
            start[GROUND:] = GRASS
        picture = Image.fromarray(start)  # a copy
        for call in calls:
            draw(ImageDraw.Draw(picture), call)
        return np.array(picture)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        """Of the pixels that the target or the program paints, the share on which they agree."""

        def differ(a: Array, b: Array) -> Array:
            return np.abs(a.astype(int) - b).max(axis=2) > 40  # less than this is noise

        empty, fits = self.execute([], problem.start), []
        for program in programs:
            result = self.execute(self.grammar.unroll(program), problem.start)
            wrong = differ(result, problem.target)
            fits.append(1 - float(wrong.sum()) / max(1, int((wrong | differ(result, empty)).sum())))
        return fits

    def sample(self, rng: np.random.Generator) -> Example:
        """A random garden, and a slightly noisy picture of it."""
        calls = [sun()] if rng.random() < 0.5 else []
        calls += [cloud(x) for x in rng.choice(6, rng.integers(0, 3), replace=False)]
        for plot in rng.choice(8, rng.integers(1, 8), replace=False):
            if rng.random() < 0.2:
                calls.append(mushroom(plot))
            else:
                kind, color = rng.choice(["daisy", "tulip"]), rng.choice(list(PETALS))
                calls.append(flower(plot, rng.integers(1, 5), kind, color))
        target = self.execute(calls) + rng.normal(0, rng.uniform(0, 8), (HEIGHT, WIDTH, 3))
        return Example(Problem(target.clip(0, 255).astype(np.uint8)), tuple(calls))
