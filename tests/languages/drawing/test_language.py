import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import DATA, needs_data
from unrender.contracts.problem import Example, Problem
from unrender.evaluation.examples import labelled_examples
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.languages.drawing.sampling.hand import draw_by_hand
from unrender.languages.drawing.sampling.legibility import Scene
from unrender.languages.drawing.sampling.scenes import sample_scene

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def test_a_lattice_point_lies_at_its_pixel(drawing):
    rows, columns = np.nonzero(drawing.execute([rectangle((2, 3), (5, 9))]) > 128)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (32, 80, 256 - 144, 256 - 48)


@given(rngs)
def test_a_reflection_of_the_picture_is_the_picture_of_the_reflected_calls(drawing, rng):
    calls = sample_scene(rng)
    reflections = drawing.reflections(Problem(drawing.execute(calls)))
    assert len(reflections) == 3
    for problem, reflect in reflections:
        reflected = tuple(map(reflect, calls))
        assert list(map(reflect, reflected)) == calls
        assert drawing.fits(problem, [reflected])[0] > 0.98


def test_a_call_on_the_rim_has_an_image_only_if_the_picture_has_ink_there(drawing):
    call = line((0, 3), (4, 3))
    for drawn, expected in (([], None), ([call], line((15, 12), (11, 12)))):
        assert drawing.reflections(Problem(drawing.execute(drawn)))[-1].reflect(call) == expected


def test_the_arrowhead_is_at_the_second_point(drawing):
    barbs = drawing.execute([line((2, 8), (10, 8), arrow=True)]) > drawing.execute([line((2, 8), (10, 8))])
    assert np.nonzero(barbs)[1].min() > 150


def test_a_dashed_line_has_gaps(drawing):
    assert 0.3 < (drawing.execute([line((2, 8), (10, 8), solid=False)])[128, 32:160] > 128).mean() < 0.8


def test_the_network_sees_each_point_in_the_middle_of_its_cell(drawing):
    canvas = np.zeros((256, 256), np.uint8)
    canvas[256 - 16 * 3, 16 * 5] = 255
    _, row, column = np.argwhere(drawing.planes(canvas))[0]
    assert (row // 16, column // 16) == (3, 5)
    assert {row % 16, column % 16} <= {7, 8}


@given(rngs)
def test_scenes_are_valid_programs_without_repeats(rng):
    calls = sample_scene(rng)
    assert [GRAMMAR.call(call.function, GRAMMAR.arguments(call)) for call in calls] == calls
    assert len(set(map(GRAMMAR.canonical, calls))) == len(calls) > 0


@given(rngs)
def test_the_order_of_calls_hardly_changes_the_picture(drawing, rng):
    calls = sample_scene(rng)
    assert np.abs(drawing.execute(calls).astype(int) - drawing.execute(calls[::-1])).max() < 16


def test_the_fit_tolerates_a_hand(drawing):
    """A rare hand is too faint or too far off, so one in fifty may fail."""
    examples = (drawing.sample(np.random.default_rng(seed)) for seed in range(100))
    right, empty = np.transpose([drawing.fits(problem, [program, ()]) for problem, program in examples])
    assert (right > 0.7).sum() >= 98
    assert not empty.any()


def test_the_fit_prefers_the_right_program(drawing):
    right = (circle((4, 4), 1), line((5, 4), (9, 4)), rectangle((9, 3), (11, 5)))
    others = [right[:2], (circle((4, 5), 1), *right[1:]), (*right, line((1, 9), (3, 9)))]
    fits = drawing.fits(Problem(draw_by_hand(right, np.random.default_rng(0))), [right, *others])
    assert fits[0] > max(fits[1:])


def test_a_sample_depends_only_on_its_seed(drawing):
    a, b = (drawing.sample(np.random.default_rng(5)) for _ in range(2))
    assert a.program == b.program
    assert np.array_equal(a.problem.target, b.problem.target)


def test_only_a_plain_line_may_be_reversed(drawing):
    for arrow in (False, True):
        example = Example(Problem(np.zeros(1)), (line((1, 1), (2, 5), arrow), circle((8, 8), 1)))
        assert drawing.is_right(example, (circle((8, 8), 1), line((2, 5), (1, 1), arrow))) is not arrow


@pytest.mark.parametrize(
    "unreadable", [line((3, 2), (8, 2)), line((6, 2), (9, 2)), line((9, 9), (10, 9), solid=False), circle((15, 8), 1)]
)
def test_a_scene_refuses_what_cannot_be_read(unreadable):
    scene = Scene()
    assert scene.add(line((2, 2), (6, 2)))
    assert not scene.add(unreadable)


@needs_data
def test_real_drawings_fit_their_labels(drawing):
    examples = [read() for read in labelled_examples(drawing, DATA / "drawings").values()]
    assert min(drawing.fits(problem, [program])[0] for problem, program in examples) > 0.75
