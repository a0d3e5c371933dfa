import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.support.grids import GRID, program
from unrender.contracts.problem import Problem

BLACK, BLUE, RED = [0, 0, 0], [0, 116, 217], [255, 65, 54]
CALLS = program("dot(row=0, column=1, color=2)", "dot(row=0, column=2, color=2)")
PROBLEM = Problem(np.array([[1, 2, 1]], np.uint8), np.array([[1, 0, 0]], np.uint8))


def opened(file):
    return Image.open(io.BytesIO(file))


def colors(picture, offset=12):
    """The colour of each cell of the first row, that many pixels from its top left corner."""
    return np.asarray(picture.convert("RGB"))[offset, offset::24].tolist()


@pytest.mark.parametrize(("problem", "first"), [(PROBLEM, BLUE), (None, BLACK)])
def test_every_format_paints_on_the_start_or_on_a_blank_grid(problem, first):
    png, svg, gif = (GRID.writers[suffix](CALLS, problem) for suffix in ("png", "svg", "gif"))
    assert colors(opened(png)) == [first, RED, RED]
    assert [list(bytes.fromhex(cell.get("fill")[1:])) for cell in ElementTree.fromstring(svg)] == [first, RED, RED]
    frames = [colors(frame) for frame in ImageSequence.Iterator(opened(gif))]
    assert frames == [[first, BLACK, BLACK], [first, RED, BLACK], [first, RED, RED]]


def test_a_long_program_has_several_calls_to_a_frame_and_ends_on_its_result():
    calls = program(*(f"dot(row=0, column={n % 3}, color={3 + n % 7})" for n in range(1000))) + CALLS
    gif = opened(GRID.writers["gif"](calls, PROBLEM))
    frames = [colors(frame) for frame in ImageSequence.Iterator(gif)]
    assert 100 < len(frames) <= 241
    assert (frames[0], frames[-1]) == ([BLUE, BLACK, BLACK], colors(opened(GRID.writers["png"](calls, PROBLEM))))


def test_the_picture_has_the_input_beside_the_output():
    cells = colors(opened(GRID.picture(PROBLEM)))
    assert (cells[:3], cells[4:]) == ([BLUE, BLACK, BLACK], [BLUE, RED, BLUE])


def test_the_overlay_fades_unpainted_cells_and_gives_a_wrong_one_a_spot_of_the_right_colour():
    overlay = opened(GRID.overlay(PROBLEM, CALLS))
    unpainted, *painted = colors(overlay, offset=3)
    assert min(unpainted) > 180
    assert painted == [RED, RED]
    assert colors(overlay) == [unpainted, RED, BLUE]


def test_the_preview_has_spaces_between_cells_only_if_there_is_room():
    assert GRID.preview(PROBLEM, CALLS, 80) == "input    output   result\n1 . .    1 2 1    1 2 2"
    assert GRID.preview(PROBLEM, CALLS, 20).splitlines()[1].split() == ["1..", "121", "122"]
