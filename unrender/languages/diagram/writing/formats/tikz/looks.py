"""The styles that say how parts look, whatever their size. A document may define any of them, and then it wins.

A picture declares those that it uses as a `.prefix style`, so that what the document has set comes after its own.
"""

import itertools
from collections.abc import Iterable, Mapping

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.grammar import COLOURS, DIRECTIONS, HEADS, SHAPES
from unrender.languages.diagram.writing.formats.node_shapes import TikzShape, syntax_of
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.syntax import coordinate
from unrender.languages.diagram.writing.layout.paints import PLACEHOLDER_FILL, PLACEHOLDER_LINE, node_paints
from unrender.languages.diagram.writing.marks import HILLS

STYLE_PACKAGE = "unrender-styles"
EVERY_DIAGRAM = "every diagram"
DOT = TikzShape("dot", "circle, fill, inner sep=0pt")
LIBRARIES = ("arrows.meta", "babel", "calc")
"""Every picture asks for these, so that an edit to an edge changes no preamble.

`babel` keeps a language's shorthands out of TikZ's code.
"""
OTHER_LOOKS = {
    EVERY_DIAGRAM: (
        "align=center, inner sep=2pt, semithick, >={Stealth[scale width=0.8]}, every loop/.style=, "
        "handle active characters in nodes=false"  # with it, `babel` ends the text of each edge with a space
    ),
    "doubled": "double, double distance=1.2pt",
    "masked": "fill=white, inner sep=1pt, outer sep=1pt",
    "placeholder": (
        f"draw={PLACEHOLDER_LINE.xcolor}, fill={PLACEHOLDER_FILL.xcolor}, "
        rf"path picture={{\fill[{PLACEHOLDER_LINE.xcolor}, shift=(@.center), x=(@.east), y=(@.north)] "
        f"{' -- '.join(map(coordinate, HILLS))} -- cycle;}}"
    ).replace("@", "path picture bounding box"),
}


def look_of(shape: TikzShape) -> str:
    return "draw, " * shape.is_outlined + shape.options


def declarations(looks: Mapping[str, str], handler: str = "prefix style") -> list[str]:
    return [f"{name}/.{handler}={{{look}}}" for name, look in looks.items()]


def load_libraries(libraries: Iterable[str]) -> str:
    return f"\\usetikzlibrary{{{', '.join(sorted(set(libraries)))}}}"


def style_file() -> str:
    """A LaTeX package with every look that any figure may use."""
    shapes, pens = dict.fromkeys([*(syntax_of(node).tikz for node in _every_shape()), DOT]), Pens()
    for node in _every_colour():
        for is_dot in (False, True):
            fill, line, text = node_paints(node, is_dot, holds_text=True)
            _ = pens.fill(fill), pens.line(node, line), pens.text(text)
    for head in HEADS:
        pens.tips((None, head))
    looks = OTHER_LOOKS | {shape.style: look_of(shape) for shape in shapes} | dict(sorted(pens.looks.items()))
    libraries = [*LIBRARIES, "backgrounds", "fit", *filter(None, (shape.library for shape in shapes))]
    options = "".join(f"  {option},\n" for option in [*pens.tip_declarations, *declarations(looks, "style")])
    return (
        "% The look of the figures that Unrender writes with --shared-styles.\n"
        f"% Load it with \\usepackage{{{STYLE_PACKAGE}}}, and edit it: Unrender then leaves it alone.\n"
        f"\\RequirePackage{{tikz}}\n{load_libraries(libraries)}\n\\tikzset{{\n{options}}}\n"
    )


def _every_shape() -> Iterable[Node]:
    for shape, height, pointing in itertools.product(SHAPES, (1, 2), DIRECTIONS):
        node = Node(0, shape, Box(0, 0, 1, height), pointing=pointing)
        yield from (node, node._replace(rounded=True), node._replace(oval=shape == "plate"))
        yield node._replace(dividers=(0.5,) * (shape == "box"))


def _every_colour() -> Iterable[Node]:
    for shape, colour, text_colour in itertools.product(("box", "plate"), (None, *COLOURS), ("white", None)):
        node = Node(0, shape, Box(0, 0, 1, 1), "filled", fill=colour, text_colour=text_colour or colour)
        yield from (node._replace(colour=line) for line in (colour, "white"))
