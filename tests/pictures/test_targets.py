"""No picture that shows something is read as the blank canvas."""

import numpy as np
import pytest
from PIL import Image

from unrender.errors import UnrenderError
from unrender.pictures.targets import target_of

MASK = np.tri(4, dtype=bool)
BOOLS, GREYS, COLOURS = np.zeros((4, 4), bool), np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3), np.uint8)
CLEAR, BLACK, WHITE = (9, 99, 9, 0), (0, 0, 0, 255), (255, 255, 255, 255)
RED, BLUE = (255, 0, 0, 255), (13, 110, 253, 255)


def picture(ink, ground):
    return Image.fromarray(np.where(MASK[:, :, None], ink, ground).astype(np.uint8).repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize(
    ("ink", "blank", "expected"),
    [
        (BLACK, BOOLS, MASK),
        (BLUE, BOOLS, MASK),
        (BLACK, GREYS, 255 * MASK),
        (BLACK, np.zeros((4, 4, 1)), MASK[:, :, None]),
        (WHITE, GREYS + 255, 255 * ~MASK),
    ],
)
def test_ink_that_would_not_show_is_read_by_its_alpha(ink, blank, expected):
    assert np.allclose(target_of(picture(ink, CLEAR), blank, ()), expected)


@pytest.mark.parametrize(
    ("value", "blank", "palette"),
    [
        (picture(RED, BLACK), BOOLS, ()),
        (Image.fromarray(MASK.astype(np.uint8)), BOOLS, ()),
        (picture(np.where(np.eye(4)[:, :, None], RED, BLACK), CLEAR), BOOLS, ()),
        (picture((0, 0, 0, 20), CLEAR), BOOLS, ()),
        (picture(BLACK, CLEAR), COLOURS, ()),
        (picture(BLACK, CLEAR), GREYS, [BLACK[:3], RED[:3], BLUE[:3]]),
    ],
)
def test_any_other_picture_that_would_be_blank_is_refused(value, blank, palette):
    with pytest.raises(UnrenderError, match="would be read as empty"):
        target_of(value, blank, palette)


def test_ink_that_shows_keeps_its_grey():
    assert np.array_equal(target_of(picture(RED, CLEAR), GREYS, ()), 76 * MASK)


def test_a_picture_of_the_blank_canvas_is_read():
    for value in (picture(BLACK, BLACK), picture((1, 2, 3, 0), CLEAR)):
        assert not target_of(value, BOOLS, ()).any()
    assert np.array_equal(target_of(picture(WHITE, BLACK), MASK, ()), MASK)
