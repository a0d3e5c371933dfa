from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unrender.languages.drawing.grammar import GRAMMAR
from unrender.languages.drawing.sampling import graphs, patterns
from unrender.languages.drawing.sampling.scene_builder import SceneBuilder
from unrender.languages.drawing.sampling.scenes import sample_scene

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@given(rngs)
def test_scenes_are_valid_programs_without_repeats(rng):
    calls = sample_scene(rng)
    assert [GRAMMAR.call(call.function, GRAMMAR.arguments(call)) for call in calls] == calls
    assert len(set(map(GRAMMAR.canonical, calls))) == len(calls) > 0


@pytest.mark.parametrize(
    ("add_kind", "functions"),
    [
        (graphs.grid_graph, "circle line rectangle"),
        (graphs.layered_graph, "circle line rectangle"),
        (graphs.scattered_graph, "circle line rectangle"),
        (patterns.repeated_part, "circle line rectangle"),
        (patterns.packed_circles, "circle rectangle"),
        (patterns.nested_shapes, "circle rectangle"),
        (patterns.bar_chart, "line rectangle"),
        (patterns.loose_lines, "circle line rectangle"),
        (patterns.wireframe, "line rectangle"),
        (patterns.random_calls, "circle line rectangle"),
    ],
)
def test_each_kind_of_scene_draws_its_functions(add_kind, functions):
    scenes = [SceneBuilder(Random(seed)) for seed in range(30)]
    for scene in scenes:
        add_kind(scene)
    assert sorted({call.function for scene in scenes for call in scene.calls}) == functions.split()
