"""Programs and seeded samples of `shape`. Meshes and files are in `shape_files.py`."""

import numpy as np

from unrender.languages.shape.executor import fill
from unrender.languages.shape.grammar import CUBOIDS, GRAMMAR, RECTANGLES, ROUNDS, SQUARES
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

CHAIR_TEXT = """
rect_top(x=-2, y=0, z=0, dx=2, ry=6, rz=6)
for i in range(2):
    for j in range(2):
        leg(x=-12, y=-6 + 10*i, z=-6 + 10*j, dx=10, dy=2, dz=2)
board(x=0, y=4, z=-6, dx=12, dy=2, dz=6)
"""
"""A chair with the proportions of `shape_files.chair_mesh`. Half of its back is missing, so a mirror image shows."""
PROGRAM_TEXTS = {
    "boxes": "\n".join(
        [
            *(f"{name}(x={3 * i - 15}, y=-14, z={i}, dx=2, dy=3, dz=5)" for i, name in enumerate(CUBOIDS)),
            *(f"{name}(x={3 * i}, y=-3, z=4, dx=2, ry=3, rz=5)" for i, name in enumerate(RECTANGLES)),
            *(f"{name}(x={3 * i}, y=9, z=-7, dx=2, r={i + 1})" for i, name in enumerate(SQUARES)),
            "sideboard(x=-9, y=2, z=-9, dx=4, ry=3, dz=2)",
        ]
    ),
    "rounds": "\n".join(f"{name}(x={4 * i}, y={i}, z=-1, dx=2, r={2 + 5 * i})" for i, name in enumerate(ROUNDS)),
    "backs": "back(x=-9, y=2, z=1, dx=13, dy=2, dz=7, tilt=5)\nback(x=-9, y=2, z=-8, dx=8, dy=3, dz=4, tilt=-4)",
    "translations": CHAIR_TEXT,
    "spokes": "for i in range(3):\n    spoke(x=-9, y=1, z=2, dx=2, r=7, quarter=i)",
    "lines": "for i in range(3):\n    line(x=-2, y=1, z=0, x2=-9, y2=8, z2=0, r=1, turn=120*i)",
    "a long body": "for i in range(2):\n    for j in range(2):\n        bar(x=4*i, y=3*j, z=0, dx=1, dy=1, dz=9)\n"
    "    line(x=4*i, y=-5, z=0, x2=4*i, y2=-5, z2=9, r=0)",
    "past the edge": "back(x=5, y=2, z=9, dx=21, dy=3, dz=12, tilt=9)\nleg(x=20, y=0, z=0, dx=2, dy=2, dz=2)",
}
"""Programs that use every function and control between them."""


def program_of(*lines):
    return parse("\n".join(lines), GRAMMAR)


def voxels(program):
    return fill(GRAMMAR.unroll(program))


def samples(count):
    rng = np.random.default_rng(0)
    return [Shape().sample_for_test(rng) for _ in range(count)]
