"""A chair's program, and seeded samples of `shape`."""

import numpy as np

from unrender.languages.shape.executor import fill
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.program.parser import parse

CHAIR = parse(
    """
rect_top(x=-2, y=0, z=0, dx=2, ry=6, rz=7)
back(x=0, y=4, z=-7, dx=12, dy=2, dz=14, tilt=3)
for i in range(2):
    for j in range(2):
        leg(x=-12, y=-6 + 10*i, z=-7 + 12*j, dx=10, dy=2, dz=2)
""",
    GRAMMAR,
)
SEAT, BACK, LEGS = CHAIR


def voxels(program):
    return fill(GRAMMAR.unroll(program))


def samples(count):
    rng = np.random.default_rng(0)
    return [Shape().sample(rng) for _ in range(count)]
