"""Inks a text, in handwriting or in type."""

import cv2
import numpy as np

from unrender.languages.common import hand
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.sampling.inking.pen import Pen
from unrender.languages.diagram.sampling.lettering import handwritten, typeset


def ink_text(pen: Pen, text: str, box: Box, is_light: bool = False) -> Box:
    """Fills the box as far as the letters' proportions allow, and returns the box that they took in the picture.

    Type that `is_light` is cut out of the ink under it.
    """
    taken = _ink_handwriting(pen, text, box) if pen.style.by_hand else _ink_type(pen, text, box, is_light)
    return taken.grown(1)


def _ink_handwriting(pen: Pen, text: str, box: Box) -> Box:
    strokes = handwritten(text, pen.random, pen.style.handwriting_slant, pen.style.joins_letters)
    natural = Box.around(np.concatenate(strokes).tolist()).grown(0.3)
    box = _fitted(natural.width, natural.height, box)
    lines = [
        box.centre + complex(box.width / natural.width) * offsets.real + 1j * box.height / natural.height * offsets.imag
        for offsets in (stroke - natural.centre for stroke in strokes)
    ]
    pen.stroke(lines, width_factor=min(1, box.height / 6 / pen.style.width))
    return pen.box_on_page(np.concatenate(lines))


def _ink_type(pen: Pen, text: str, box: Box, is_light: bool) -> Box:
    letters = typeset(text, pen.style.font)
    height, width = letters.shape
    box = pen.box_on_page(np.array(_fitted(width, height, box).corners))
    x1, y1, x2, y2 = (max(round(hand.OVERSAMPLE * side), 0) for side in box)
    if (area := pen.page.pixels[y1:y2, x1:x2]).size:
        letters = cv2.resize(letters, area.shape[::-1], interpolation=cv2.INTER_AREA)
        area[:] = cv2.subtract(area, letters) if is_light else np.maximum(area, letters)
    return box


def _fitted(width: float, height: float, box: Box) -> Box:
    """The place in `box` for a text of that size. The text may be squeezed by a factor of 1.3, or stretched by 1.2."""
    scale = min(box.width / width * 1.3, box.height / height)
    return Box.at(box.centre, min(box.width, 1.2 * scale * width), scale * height)
