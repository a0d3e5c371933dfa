"""The styles of a TikZ picture: one for each shape of node in it, and one for each size that nodes share."""

import math
from collections import Counter
from collections.abc import Iterable

from unrender.languages.diagram.figure import HEADINGS, POINTED_SHAPES
from unrender.languages.diagram.writing.formats.node_shapes import CIRCLE, TikzShape, syntax_of
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.syntax import coordinate, number
from unrender.languages.diagram.writing.layout.alignment import is_square
from unrender.languages.diagram.writing.layout.paints import BLACK, PLACEHOLDER_FILL, PLACEHOLDER_LINE
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode
from unrender.languages.diagram.writing.layout.text import PADDING, TRAPEZIUM_INSET, text_size
from unrender.languages.diagram.writing.marks import HILLS

_DOT = TikzShape("dot", "circle, fill, inner sep=0pt")
_DOUBLED = "double, double distance=1.2pt"
_PLACEHOLDER = (
    f"draw={PLACEHOLDER_LINE.xcolor}, fill={PLACEHOLDER_FILL.xcolor}, "
    rf"path picture={{\fill[{PLACEHOLDER_LINE.xcolor}, shift=(@.center), x=(@.east), y=(@.north)] "
    f"{' -- '.join(map(coordinate, HILLS))} -- cycle;}}"
).replace("@", "path picture bounding box")
_SIZE_SUFFIXES = ("", *"BCDEFGHIJKLMNOPQRSTUVWXYZ")
"""The styles for the sizes of one shape are called "box", "box B", "box C" and so on, the commonest first."""


class NodeStyles:
    """`declared` holds the options of each style that the layout uses, by name, and `libraries` what they need."""

    def __init__(self, layout: FigureLayout, pens: Pens) -> None:
        self._font_size, self._pens = layout.font_size, pens
        self.declared: dict[str, str] = {}
        self.libraries: set[str] = set()
        self._sized_styles: dict[tuple[TikzShape, str], str] = {}
        nodes = layout.nodes.values()
        for shape in dict.fromkeys(map(_shape, nodes)):
            self._declare(shape, [placed for placed in nodes if _shape(placed) == shape])
        if any(placed.node.style == "double" for placed in nodes):
            self.declared["doubled"] = _DOUBLED
        if any(placed.node.shape == "icon" for placed in nodes):
            self.declared["placeholder"] = _PLACEHOLDER

    def _declare(self, shape: TikzShape, nodes: Iterable[PlacedNode]) -> None:
        if shape.library:
            self.libraries.add(shape.library)
        self.declared[shape.style] = "draw, " * shape.is_outlined + shape.options
        sizes = Counter(filter(None, map(self._size_options, nodes))).most_common()
        shared_sizes = [size for size, count in sizes if count > 1 or len(sizes) == 1]
        if shape.style == "bare":  # only an empty slot has a size
            return
        for size, suffix in zip(shared_sizes, _SIZE_SUFFIXES, strict=False):
            name = self._sized_styles[shape, size] = f"{shape.style} {suffix}".strip()
            self.declared[name] = f"{shape.style if suffix else self.declared[shape.style]}, {size}"

    def options_for(self, placed: PlacedNode) -> list[str]:
        """The node's styles, and whatever it needs that they do not say."""
        shape, size, node = _shape(placed), self._size_options(placed), placed.node
        options = [self._sized_styles[shape, size]] if (shape, size) in self._sized_styles else [shape.style, size]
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
        options += ["fill"] * (shape != _DOT) if placed.is_dot and fill == BLACK else self._pens.fill(fill)
        options += self._pens.line(node, line) + self._pens.text(None if placed.caption else text)
        return list(filter(None, options))

    def _size_options(self, placed: PlacedNode) -> str:
        box = placed.node.box
        if placed.node.shape == "text" and placed.lines:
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
    return _DOT if placed.is_dot and syntax == CIRCLE else syntax.tikz
