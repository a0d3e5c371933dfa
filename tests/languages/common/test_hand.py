"""The parts that the simulated hands share."""

import cmath

import numpy as np
import pytest

from unrender.languages.common import hand

SQUARE = np.array([4 + 4j, 12 + 4j, 12 + 12j, 4 + 12j])


def page(centred=True):
    return hand.InkPage(16, 24, subpixel_bits=4, antialiased=False, centred=centred)


def test_an_arrowhead_has_a_barb_to_either_side_each_with_its_own_error():
    left, tip, right = hand.arrowhead(50j, -10, 0.5, (1, 2))
    assert [left - tip, tip, right - tip] == pytest.approx([-cmath.rect(10, 0.5), 50j, -cmath.rect(20, -0.5)])


@pytest.mark.parametrize(
    ("kind", "is_closed"), [("open", False), ("hollow", True), ("filled", True), ("stealth", True)]
)
def test_only_an_open_arrowhead_is_not_closed(kind, is_closed):
    outline = hand.arrowhead(0, -10, 0.5, (1, 1), kind)
    assert (outline[0] == outline[-1]) == is_closed


def test_a_dash_follows_its_line_round_a_corner_unless_it_is_straight():
    line, spans = np.array([0, 10, 10 + 10j, 10 + 20j]), [(0.5, 1.5), (2, 3)]
    assert [dash.tolist() for dash in hand.dashes(line, spans)] == [[5, 10, 10 + 5j], [10 + 10j, 10 + 20j]]
    assert hand.dashes(line, spans, straight=True)[0].tolist() == [5, 10 + 5j]


def test_a_ring_bulges_as_often_as_it_has_lobes():
    assert hand.lobes(np.arange(6) * np.pi / 3, 3, 0.5) == pytest.approx([0.5, -0.5] * 3)


@pytest.mark.parametrize("convex", [False, True])
def test_a_page_is_filled_and_erased_in_the_pixels_of_its_picture(convex):
    inked = page()
    inked.fill(SQUARE, 200, convex=convex)
    picture = inked.picture()
    assert picture.shape == (16, 24) and (picture[5:12, 5:12] == 200).all() and not picture[:, 14:].any()
    inked.erase(8 + 8j + (SQUARE - (8 + 8j)) * 1.2)
    assert not inked.picture().any()


def test_a_thin_stroke_covers_half_a_pixel_and_a_centred_page_moves_it_by_a_quarter():
    plain, centred = page(centred=False), page(centred=True)
    for inked in (plain, centred):
        inked.stroke([np.array([2 + 7.7j, 20 + 7.7j])], 200, 1)
    assert plain.picture()[6:10, 10].tolist() == [0, 100, 0, 0]
    assert centred.picture()[6:10, 10].tolist() == [0, 0, 100, 0]


@pytest.mark.parametrize(
    ("degrade", "mild", "harsh"), [(hand.at_low_resolution, 0.9, 0.3), (hand.through_jpeg, 90, 10)]
)
def test_a_harsher_setting_loses_more_of_a_picture(degrade, mild, harsh):
    picture = np.random.default_rng(0).integers(0, 256, (40, 60), np.uint8)
    mild_loss, harsh_loss = (
        np.abs(degrade(picture, setting) - picture.astype(int)).mean() for setting in (mild, harsh)
    )
    assert 0 < mild_loss < harsh_loss
