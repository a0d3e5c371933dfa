"""The options of `drawing`."""

from unrender.pictures.options import PictureOptions


class DrawingOptions(PictureOptions):
    """It has only those of any picture."""
