"""The output formats of `diagram`. To add one, write a module here and list it in `FORMATS` and docs/diagram.md.

`node_shapes.py` says how each format writes each node shape.
"""

from collections.abc import Callable, Mapping

from unrender.languages.diagram.writing.formats import dot, drawio, mermaid, pdf, png, svg, tikz
from unrender.languages.diagram.writing.formats.tikz import commutative
from unrender.languages.diagram.writing.layout.records import FigureLayout

FORMATS: Mapping[str, Callable[[FigureLayout], str | bytes]] = {
    "tikz": tikz.snippet,
    "tex": tikz.document,
    "svg": svg.document,
    "png": png.document,
    "pdf": pdf.document,
    "dot": dot.document,
    "gv": dot.document,
    "mmd": mermaid.document,
    "drawio": drawio.document,
}
"""The writer for each file suffix."""
TIKZ_CD_FORMATS = {**FORMATS, "tikz": commutative.snippet, "tex": commutative.document}
"""The same, with the option `tikz_cd`."""
