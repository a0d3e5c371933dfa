"""Inks a text, in handwriting or in type."""

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.sampling.inking.pen import Pen
from unrender.languages.diagram.sampling.lettering import handwritten, text_size, typeset


def ink_text(pen: Pen, text: str, box: Box, is_light: bool = False) -> Box:
    """Fills the box as far as the letters' proportions allow, and returns the box that they took in the picture.

    Type that `is_light` is cut out of the ink under it.
    """
    taken = _ink_handwriting(pen, text, box) if pen.style.by_hand else _ink_type(pen, text, box, is_light)
    return taken.grown(1)


def ink_compartments(pen: Pen, node: Node, is_light: bool) -> Box:
    """The title is centred, and the other lines start at the left. Returns the box around them all in the picture."""
    bounds = [node.box.y1, *node.dividers, node.box.y2]
    taken: list[complex] = []
    for index, part in enumerate(node.text.split("\n\n")):
        lines = part.split("\n") if part else []
        spacing = (bounds[index + 1] - bounds[index] - 4) / max(len(lines), 1)
        for row, line in enumerate(lines):
            width, height = text_size(line, min(0.75 * spacing, 10))
            width = min(width, node.box.width - 7)
            x = node.box.x1 + 3 + width / 2 if index else node.box.centre.real
            taken += ink_text(
                pen, line, Box.at(complex(x, bounds[index] + 2 + (row + 0.5) * spacing), width, height), is_light
            ).corners
    return Box.around(taken)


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
    return pen.stamp(letters, _fitted(width, height, box), is_light)


def _fitted(width: float, height: float, box: Box) -> Box:
    """The place in `box` for a text of that size. The text may be squeezed by a factor of 1.3, or stretched by 1.2."""
    scale = min(box.width / width * 1.3, box.height / height)
    return Box.at(box.centre, min(box.width, 1.2 * scale * width), scale * height)
