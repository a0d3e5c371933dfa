import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from unrender.languages.drawing.grammar import line, rectangle
from unrender.languages.drawing.sampling.scenes import sample_scene

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def test_a_lattice_point_lies_at_its_pixel(drawing):
    rows, columns = np.nonzero(drawing.execute([rectangle((2, 3), (5, 9))]) > 128)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (32, 80, 256 - 144, 256 - 48)


def test_the_arrowhead_is_at_the_second_point(drawing):
    barbs = drawing.execute([line((2, 8), (10, 8), arrow=True)]) > drawing.execute([line((2, 8), (10, 8))])
    assert np.nonzero(barbs)[1].min() > 150


def test_a_dashed_line_has_gaps(drawing):
    assert 0.3 < (drawing.execute([line((2, 8), (10, 8), solid=False)])[128, 32:160] > 128).mean() < 0.8


@given(rngs)
def test_the_order_of_calls_hardly_changes_the_picture(drawing, rng):
    calls = sample_scene(rng)
    assert np.abs(drawing.execute(calls).astype(int) - drawing.execute(calls[::-1])).max() < 16
