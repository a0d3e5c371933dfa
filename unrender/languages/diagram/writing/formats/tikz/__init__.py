"""Writes a layout as TikZ, either as a snippet to paste or as a document that compiles by itself."""

from unrender.languages.diagram.writing.formats.tikz.looks import STYLE_PACKAGE, style_file
from unrender.languages.diagram.writing.formats.tikz.picture import document, snippet

__all__ = ["STYLE_PACKAGE", "document", "snippet", "style_file"]
