"""The options of `diagram`."""

from pathlib import Path

from pydantic import Field

from unrender.languages.diagram.writing.options import DocumentOptions
from unrender.pictures.options import PictureOptions


class DiagramOptions(DocumentOptions, PictureOptions):
    straighten: bool = Field(default=True, description="Undo the slant and perspective of a photograph.")
    align: bool = Field(default=True, description="Line up nodes that were drawn nearly in line.")
    colour: bool = Field(default=True, description="Keep the colours of fills, lines and text.")
    tikz_cd: bool = Field(
        default=False, title="tikz-cd", description="Write TikZ as a commutative diagram, for bare text on a grid."
    )
    ocr: bool = Field(default=True, description="Read the text of labels.")
    recogniser: Path | None = Field(
        default=None, description="Read labels with this ONNX file, one of RapidOCR's recognisers for another script."
    )
