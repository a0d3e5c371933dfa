"""The options of `diagram`."""

from pydantic import Field

from unrender.settings import Settings


class DiagramOptions(Settings):
    align: bool = Field(default=True, description="Line up nodes that were drawn nearly in line.")
    ocr: bool = Field(default=True, description="Read the text of labels, if the ocr extra is installed.")
