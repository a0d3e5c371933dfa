"""The output formats of `drawing`. To add one, write a module here and list it in `FORMATS`."""

from collections.abc import Mapping
from types import MappingProxyType

from unrender.contracts.language import Writer
from unrender.languages.drawing.writing.formats import gif, png, svg, tikz

FORMATS: Mapping[str, Writer] = MappingProxyType(
    {
        "tikz": lambda program, problem: tikz.snippet(program),
        "tex": lambda program, problem: tikz.document(program),
        "svg": lambda program, problem: svg.document(program),
        "png": lambda program, problem: png.document(program),
        "gif": lambda program, problem: gif.document(program),
    }
)
"""The writer for each file suffix."""
