"""The options of `diagram`."""

from pydantic import Field

from unrender.pictures.options import PictureOptions


class DiagramOptions(PictureOptions):
    straighten: bool = Field(default=True, description="Undo the slant and perspective of a photograph.")
    align: bool = Field(default=True, description="Line up nodes that were drawn nearly in line.")
    ocr: bool = Field(default=True, description="Read the text of labels, if the ocr extra is installed.")
