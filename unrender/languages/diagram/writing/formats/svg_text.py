"""A caption in SVG. Text stays text, and a formula is a path that needs no font and is named by its LaTeX."""

from xml.sax.saxutils import escape, quoteattr

from unrender.languages.diagram.mathematics.measuring import metrics
from unrender.languages.diagram.mathematics.typesetting import path_data
from unrender.languages.diagram.writing.formats.text_lines import Block, Piece, arranged
from unrender.languages.diagram.writing.layout.text import Lines, cleaned

FONT_FAMILY = "Helvetica, Arial, sans-serif"
FONT_SCALE = 0.92
"""Helvetica is that much too large beside TeX's font."""
_LINE_EM = 20


def text_elements(lines: Lines, font_size: float, left_aligned: bool, attributes: str) -> str:
    """The lines about the origin, for a parent that gives the font and centres text. Each element gets `attributes`."""
    return _elements(arranged(lines, font_size, left_aligned, _width), font_size, left_aligned, attributes)


def line_svg(line: str, colour: str = "#000") -> tuple[str, float, float]:
    """One line of a label as a document of its own, with its width and height in ems of its text."""
    block = arranged((cleaned(line).replace("\n", " "),), 10, False, _width)
    width, height = block.width + 0.2, block.height
    box = " ".join(f"{_LINE_EM * side:.1f}" for side in (-width / 2, -height / 2, width, height))
    font = f'font-family="{FONT_FAMILY}" font-size="{FONT_SCALE * _LINE_EM:g}" text-anchor="middle"'
    body = _elements(block, _LINE_EM, False, f"fill={quoteattr(colour)}")
    document = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" {font}>{body}</svg>'
    return document, width / FONT_SCALE, height / FONT_SCALE


def _elements(block: Block, em: float, left_aligned: bool, attributes: str) -> str:
    pieces = [(piece, row) for row in block.lines for piece in row]
    spans = "".join(_span(piece, row, em, left_aligned) for piece, row in pieces if not piece.drawing)
    paths = (
        f'<path {attributes} role="img" aria-label={quoteattr(f"${piece.text}$")} d="{path_data(piece.outline(em))}"/>'
        for piece, _ in pieces
        if piece.drawing
    )
    anchor = ' text-anchor="start"' * left_aligned
    return f"<text {attributes}{anchor}>{spans}</text>" * bool(spans) + "".join(paths)


def _span(piece: Piece, row: list[Piece], em: float, left_aligned: bool) -> str:
    """Text is anchored where it meets a formula, since the viewer's font may not be as wide as Helvetica."""
    x, text = 0.0, piece.text.strip(" ")
    left = piece.start.real + _width(" ") * piece.text.startswith(" ")
    anchor = "start" if left_aligned or piece is row[-1] else "end" if piece is row[0] else "middle"
    if len(row) > 1:
        x = left + _width(text) * {"start": 0, "middle": 0.5, "end": 1}[anchor]
    place = f'x="{round(em * x, 1) + 0:g}" y="{em * piece.start.imag:.1f}"' + f' text-anchor="{anchor}"' * (
        len(row) > 1
    )
    return f"<tspan {place}>{escape(text)}</tspan>" * bool(text)


def _width(text: str) -> float:
    widths = metrics()["Helvetica"]
    thousandths = (widths[each][0] if each in widths else 1000 if each >= "\u2190" else 600 for each in text)
    return FONT_SCALE * sum(thousandths) / 1000
