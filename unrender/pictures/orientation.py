"""Which way up a picture is stored, as EXIF numbers it from 1 to 8."""

from PIL import ExifTags, Image

from unrender.arrays import Array

_UPRIGHT = 1
_ORIENTATIONS = {spelling: number for number in range(1, 9) for spelling in (number, str(number), bytes([number]))}
"""The tag is meant to be a number, but some programs write it as text or as a byte."""


def orientation_of(picture: Image.Image) -> int:
    """Loads the picture, since Pillow turns a TIFF by itself as it does so. Like a browser, it ignores broken EXIF."""
    picture.load()
    try:
        return _ORIENTATIONS.get(picture.getexif()[ExifTags.Base.Orientation], _UPRIGHT)
    except Exception:  # the kind of error depends on where the damage is
        return _UPRIGHT


def upright_size(stored_size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return stored_size[::-1] if orientation > 4 else stored_size


def as_stored(upright: Array, orientation: int) -> Array:
    """A view of upright pixels [row, column, ...], in the order of the file."""
    view = upright.swapaxes(0, 1) if orientation > 4 else upright
    return view[:: -1 if orientation in (3, 4, 6, 7) else 1, :: -1 if orientation in (2, 3, 7, 8) else 1]
