"""The output formats of `grid`. To add one, write a module here and list it in `FORMATS`."""

from collections.abc import Mapping
from types import MappingProxyType

from unrender.contracts.language import Writer
from unrender.languages.grid.writing.formats import gif, png, svg

FORMATS: Mapping[str, Writer] = MappingProxyType({"svg": svg.document, "png": png.document, "gif": gif.document})
"""The writer for each file suffix."""
