"""The options of a picture's nodes: a style for the look of each shape, and another for each size that nodes share."""

import math
from collections import Counter

from unrender.languages.diagram.figure import HEADINGS, POINTED_SHAPES
from unrender.languages.diagram.writing.formats.node_shapes import CIRCLE, TikzShape, syntax_of
from unrender.languages.diagram.writing.formats.tikz.looks import DOT, OTHER_LOOKS, look_of
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.plates import fit_options
from unrender.languages.diagram.writing.formats.tikz.syntax import number
from unrender.languages.diagram.writing.layout.alignment import is_square
from unrender.languages.diagram.writing.layout.paints import BLACK, PLACEHOLDER_FILL
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode
from unrender.languages.diagram.writing.layout.text import PADDING, TRAPEZIUM_INSET, text_size


class NodeStyles:
    """`looks` and `sizes` hold the options of each style that the layout uses, and `libraries` what they need.

    The sizes of one shape are called "box size", "box size 2" and so on. `fits` has the options of fitted plates.
    """

    def __init__(self, layout: FigureLayout, pens: Pens) -> None:
        self._font_size, self._pens = layout.font_size, pens
        nodes = layout.nodes.values()
        self.fits = {placed.node.id: fit for placed in nodes if (fit := fit_options(placed, layout))}
        shapes = dict.fromkeys(map(_shape, nodes))
        self.libraries = {shape.library for shape in shapes if shape.library}
        self.looks = {shape.style: look_of(shape) for shape in shapes}
        if any(placed.node.style == "double" for placed in nodes):
            self.looks["doubled"] = OTHER_LOOKS["doubled"]
        if any(placed.node.shape == "icon" for placed in nodes):
            self.looks["placeholder"] = OTHER_LOOKS["placeholder"]
        self._size_names: dict[tuple[str, str], str] = {}
        numbers: Counter[str] = Counter()
        for (style, size), count in Counter((_shape(one).style, self._size_options(one)) for one in nodes).items():
            if size and count > 1:
                numbers[style] += 1
                self._size_names[style, size] = f"{style} size" + f" {numbers[style]}" * (numbers[style] > 1)
        self.sizes = {name: size for (_, size), name in self._size_names.items()}

    def options_for(self, placed: PlacedNode) -> list[str]:
        """The node's styles, and whatever it needs that they do not say."""
        shape, size, node = _shape(placed), self._size_options(placed), placed.node
        options = [shape.style, self._size_names.get((shape.style, size), size), *self.fits.get(node.id, ())]
        if node.shape == "cylinder":  # TikZ measures the lid against the text
            text_width = max(text_size(placed.lines, self._font_size).real, 2 * PADDING)
            options.append(f"aspect={number(max(0.28 * min(node.box.width, node.box.height) / text_width, 0.01))}")
        if node.dividers:
            options.append(f"rectangle split parts={len(node.dividers) + 1}")
        if node.rounded and (node.dividers or (node.shape == "plate" and not node.oval)):
            options.append("rounded corners")
        fill, line, text = placed.paints
        if node.shape == "icon":
            options.append("placeholder")
            fill, line = None if fill == PLACEHOLDER_FILL else fill, None
        options += ["doubled"] * (node.style == "double")
        options += ["fill"] * (shape != DOT) if placed.is_dot and fill == BLACK else self._pens.fill(fill)
        options += self._pens.line(node, line) + self._pens.text(None if placed.caption else text)
        return list(filter(None, options))

    def _size_options(self, placed: PlacedNode) -> str:
        box = placed.node.box
        if (placed.node.shape == "text" and placed.lines) or placed.node.id in self.fits:
            return ""
        if placed.node.shape in POINTED_SHAPES:
            return self._pointed_size_options(placed)
        if placed.node.dividers:
            return f"minimum width={number(box.width)}cm"
        if is_square(box):
            return f"minimum size={number(box.width)}cm"
        size = f"minimum width={number(box.width)}cm, minimum height={number(box.height)}cm"
        if placed.node.shape == "diamond":
            return f"{size}, aspect={number(min(max(box.width / box.height, 0.1), 10))}"
        return size

    def _pointed_size_options(self, placed: PlacedNode) -> str:
        """TikZ's height lies along the way that the shape points, and its angles hold before it is stretched."""
        node, text = placed.node, text_size(placed.lines, self._font_size) or 2 * PADDING * (1 + 1j)
        is_sideways = bool(HEADINGS[node.pointing].real)
        along, across = (node.box.width, node.box.height) if is_sideways else (node.box.height, node.box.width)
        size = f"minimum width={number(across)}cm, minimum height={number(along)}cm"
        if node.shape == "triangle":
            return f"{size}, isosceles triangle apex angle={_angle(2 * math.atan2(across / 2, along), 160)}"
        text_along, text_across = (text.real, text.imag) if is_sideways else (text.imag, text.real)
        inset = min(TRAPEZIUM_INSET * min(along, across), (across - text_across) / 2)
        padding = max(PADDING, 0.45 * (along - text_along))
        angle = _angle(math.atan2(text_along + 2 * (padding - PADDING), inset), 89)
        return f"{size}, trapezium angle={angle}, inner {'x' if is_sideways else 'y'}sep={number(padding)}cm"


def _angle(radians: float, most: int) -> int:
    """In degrees, and not so near to 0 or a straight line that TeX's arithmetic overflows."""
    return min(max(round(math.degrees(radians)), 10), most)


def _shape(placed: PlacedNode) -> TikzShape:
    syntax = syntax_of(placed.node)
    return DOT if placed.is_dot and syntax == CIRCLE else syntax.tikz
