"""Shows line art in a terminal as Braille characters, each of which holds a block of 4 rows by 2 columns of dots."""

from collections.abc import Mapping

import numpy as np

from unrender.arrays import Array

DOTS_DOWN, DOTS_ACROSS = 4, 2
"""The dots in one character."""
_BLANK_CODE_POINT = 0x2800
_BIT_OF_DOT = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
"""What each dot [row, column] of a character adds to the code point of the blank one."""


def lines(dots: Array) -> list[str]:
    """The lines of text for `dots` [row, column], in which any value but 0 is a dot. Blanks fill the last blocks."""
    padded = np.pad(dots != 0, ((0, -dots.shape[0] % DOTS_DOWN), (0, -dots.shape[1] % DOTS_ACROSS)))
    blocks = padded.reshape(len(padded) // DOTS_DOWN, DOTS_DOWN, -1, DOTS_ACROSS)
    codes = np.einsum("aibj,ij->ab", blocks, _BIT_OF_DOT)
    return ["".join(chr(_BLANK_CODE_POINT + code) for code in row) for row in codes]


def side_by_side(panels: Mapping[str, Array]) -> str:
    """Panels of dots [row, column], all of the same height, from left to right and each under its title."""
    texts = [lines(dots) for dots in panels.values()]
    titles = "   ".join(title.ljust(len(text[0])) for title, text in zip(panels, texts, strict=True))
    return "\n".join([titles.rstrip(), *map(" │ ".join, zip(*texts, strict=True))])
