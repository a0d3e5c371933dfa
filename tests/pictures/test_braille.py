import unicodedata

import numpy as np

from unrender.pictures import braille

DOT_NUMBERS = np.array([[1, 4], [2, 5], [3, 6], [7, 8]])
"""How Braille numbers the dots [row, column] of a character."""


def test_each_dot_has_its_place_in_the_character():
    for number in range(1, 9):
        (character,) = braille.lines(number == DOT_NUMBERS)
        assert unicodedata.name(character) == f"BRAILLE PATTERN DOTS-{number}"


def test_any_value_but_zero_is_a_dot_and_blanks_fill_the_last_blocks():
    assert braille.lines(np.full((5, 3), 255, np.uint8)) == ["⣿⡇", "⠉⠁"]


def test_panels_stand_side_by_side_under_their_titles():
    text = braille.side_by_side({"in": np.ones((8, 8)), "out": np.zeros((8, 8))})
    assert text.splitlines() == ["in     out", "⣿⣿⣿⣿ │ ⠀⠀⠀⠀", "⣿⣿⣿⣿ │ ⠀⠀⠀⠀"]
