"""Samples scenes of the kinds that people draw: graphs, repeated parts, nested shapes, charts and loose strokes."""

from collections.abc import Callable
from random import Random

import numpy as np

from unrender.languages.drawing.bounds import bounds
from unrender.languages.drawing.grammar import MAX_COORDINATE, map_points
from unrender.languages.drawing.sampling import graphs, patterns
from unrender.languages.drawing.sampling.scene_builder import SceneBuilder
from unrender.program.statements import Call

_MAX_CALLS = 36
_KIND_WEIGHTS: dict[Callable[[SceneBuilder], None], float] = {
    graphs.grid_graph: 20,
    graphs.layered_graph: 16,
    graphs.scattered_graph: 18,
    patterns.repeated_part: 10,
    patterns.packed_circles: 6,
    patterns.nested_shapes: 5,
    patterns.bar_chart: 4,
    patterns.loose_lines: 12,
    patterns.wireframe: 4,
    patterns.random_calls: 5,
}


def sample_scene(rng: np.random.Generator) -> list[Call]:
    """Returns from 1 to 36 calls, all different."""
    random = Random(int(rng.integers(1 << 63)))  # many times faster than NumPy for single draws
    while True:
        calls = _composed(random)[:_MAX_CALLS]
        if random.random() < len(calls) / 6:  # small scenes come up often and teach little
            return _randomly_placed(calls, random)


def _composed(random: Random) -> list[Call]:
    """A scene of one or two kinds. Some also get a frame around a few nodes, a stray line or a mirror image."""
    scene = SceneBuilder(random)
    for add_kind in random.choices(list(_KIND_WEIGHTS), list(_KIND_WEIGHTS.values()), k=2 if scene.chance(0.12) else 1):
        add_kind(scene)
    if scene.nodes and scene.chance(0.22):
        scene.enclose(random.sample(scene.nodes, min(len(scene.nodes), random.randint(1, 3))))
    if scene.chance(0.15):
        scene.add_line(*scene.random_segment())
    if len(scene.calls) < 10 and scene.chance(0.12):
        scene.add_mirror_image()
    return scene.calls


def _randomly_placed(calls: list[Call], random: Random) -> list[Call]:
    """The scene transposed, mirrored and moved at random.

    One that touches the picture's edge is at most transposed, so that no stroke comes to lie along an edge.
    """
    if random.random() < 0.5:
        calls = [map_points(call, lambda x, y: (y, x)) for call in calls]
    left, bottom, right, top = bounds(*calls)
    if min(left, bottom) == 0:
        return calls
    x_sign, y_sign = random.choice([1, -1]), random.choice([1, -1])
    # People often start in a corner of the page.
    new_left, new_bottom = (
        random.choice([1, room, *random.choices(range(1, room + 1), k=2)])
        for room in (MAX_COORDINATE - right + left, MAX_COORDINATE - top + bottom)
    )
    dx, dy = new_left - min(x_sign * left, x_sign * right), new_bottom - min(y_sign * bottom, y_sign * top)
    return [map_points(call, lambda x, y: (x_sign * x + dx, y_sign * y + dy)) for call in calls]
