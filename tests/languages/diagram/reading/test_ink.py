"""From a picture to its greys and its strokes."""

import numpy as np
import pytest
from PIL import Image

from tests.support.diagrams import A, B, diagram, figure
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Edge
from unrender.languages.diagram.reading.ink import greys_and_page, planes_of


def test_light_on_dark_gives_the_strokes_of_dark_on_light():
    page = diagram.execute(figure(A, B, Edge(1, 2)).calls())
    assert np.array_equal(planes_of(255 - page), planes_of(page))
    assert np.array_equal(planes_of(page // 3)[0] > 100, page == 0)


@pytest.mark.parametrize("ink", [0, 255])
def test_lines_on_a_transparent_page_show(ink):
    lines = 255 - diagram.execute(figure(A).calls())
    greys, _ = greys_and_page(Image.fromarray(np.dstack([np.full_like(lines, ink), lines])))
    assert np.array_equal(greys == ink, lines > 0)


def test_a_blank_picture_is_refused():
    with pytest.raises(UnrenderError, match="blank"):
        diagram.convert(np.full((50, 50), 200, np.uint8))
