"""The styles of a TikZ picture: one for each shape of node in it, and one for each size that nodes share."""

from collections import Counter
from collections.abc import Iterable

from unrender.languages.diagram.writing.formats.node_shapes import CIRCLE, TikzShape, syntax_of
from unrender.languages.diagram.writing.formats.tikz.syntax import number
from unrender.languages.diagram.writing.layout.alignment import is_square
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode
from unrender.languages.diagram.writing.layout.text import PADDING, text_size

_DOT = TikzShape("dot", "circle, fill, inner sep=0pt")
_MODIFIER_NAMES = {"filled": "shaded", "double": "doubled"}
"""The TikZ style for each `style` that a node may have, other than plain."""
_MODIFIERS = {"shaded": "fill=black!20", "doubled": "double, double distance=1.2pt"}
_SIZE_SUFFIXES = ("", *"BCDEFGHIJKLMNOPQRSTUVWXYZ")
"""The styles for the sizes of one shape are called "box", "box B", "box C" and so on, the commonest first."""


class NodeStyles:
    """`declared` holds the options of each style that the layout uses, by name, and `libraries` what they need."""

    def __init__(self, layout: FigureLayout) -> None:
        self._font_size = layout.font_size
        self.declared: dict[str, str] = {}
        self.libraries: set[str] = set()
        self._sized_styles: dict[tuple[TikzShape, str], str] = {}
        nodes = layout.nodes.values()
        for shape in dict.fromkeys(map(_shape, nodes)):
            self._declare(shape, [placed for placed in nodes if _shape(placed) == shape])
        self.declared |= {name: _MODIFIERS[name] for placed in nodes if (name := _modifier(placed))}

    def _declare(self, shape: TikzShape, nodes: Iterable[PlacedNode]) -> None:
        if shape.library:
            self.libraries.add(shape.library)
        self.declared[shape.style] = f"draw, {shape.options}"
        sizes = Counter(map(_size_options, nodes)).most_common()
        shared_sizes = [size for size, count in sizes if count > 1 or len(sizes) == 1]
        for size, suffix in zip(shared_sizes, _SIZE_SUFFIXES, strict=False):
            name = self._sized_styles[shape, size] = f"{shape.style} {suffix}".strip()
            self.declared[name] = f"{shape.style if suffix else self.declared[shape.style]}, {size}"

    def options_for(self, placed: PlacedNode) -> list[str]:
        """The node's styles, and whatever it needs that they do not say."""
        shape, size, node = _shape(placed), _size_options(placed), placed.node
        options = [self._sized_styles[shape, size]] if (shape, size) in self._sized_styles else [shape.style, size]
        if node.shape == "cylinder":  # TikZ measures the lid against the text
            text_width = max(text_size(placed.lines, self._font_size).real, 2 * PADDING)
            options.append(f"aspect={number(max(0.28 * min(node.box.width, node.box.height) / text_width, 0.01))}")
        if node.shape == "plate" and node.rounded:
            options.append("rounded corners")
        if placed.is_dot and shape != _DOT:
            options.append("fill")
        if modifier := _modifier(placed):
            options.append(modifier)
        return options


def _modifier(placed: PlacedNode) -> str | None:
    return None if placed.is_dot else _MODIFIER_NAMES.get(placed.node.style)


def _shape(placed: PlacedNode) -> TikzShape:
    syntax = syntax_of(placed.node)
    return _DOT if placed.is_dot and syntax == CIRCLE else syntax.tikz


def _size_options(placed: PlacedNode) -> str:
    box = placed.node.box
    if is_square(box):
        return f"minimum size={number(box.width)}cm"
    size = f"minimum width={number(box.width)}cm, minimum height={number(box.height)}cm"
    if placed.node.shape == "diamond":
        return f"{size}, aspect={number(min(max(box.width / box.height, 0.1), 10))}"
    return size
