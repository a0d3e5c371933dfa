"""Lines of text with mathematics, as pictures for the editor."""

from unrender.languages.diagram.mathematics.spans import faults
from unrender.languages.diagram.writing.formats.svg_text import line_svg

INK = "#010203"
"""The colour that the scripts replace with the text's own."""


def picture_of(line: str) -> dict[str, object]:
    """An SVG document, its size in ems, and why any of its formulas stays text."""
    document, width, height = line_svg(line, INK)
    return {"svg": document, "ink": INK, "width": width, "height": height, "faults": faults(line)}
