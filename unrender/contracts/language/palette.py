"""The palette, which the defaults for learning, reading and presenting all use."""

from unrender.contracts.language.core import Core
from unrender.pictures.canvases import Palette


class HasPalette(Core):
    palette: Palette = ()
    """A list of (red, green, blue). If there is one, a canvas holds indices into it."""
