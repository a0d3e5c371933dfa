"""Ways to save a grey picture that must not change how it is read."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

HEIC = Path(__file__).parent / "pictures" / "sketch.heic"
"""examples/sketch.png. It is stored, since the library that reads HEIC has no encoder."""
TURNED_HEIC = HEIC.with_stem("sketch-turned")
"""The same on its side, marked to be turned upright, as a phone saves it."""
_TURN_CLOCKWISE = 6


def transparent(picture, colour):
    """The picture's ink in that colour, on a transparent page."""
    result = Image.new("RGBA", picture.size, colour)
    result.putalpha(ImageOps.invert(picture))
    return result


def turned(picture, path):
    """Saves the picture on its side, with the EXIF tag that turns it upright, as a phone does."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = _TURN_CLOCKWISE
    picture.rotate(90).save(path, exif=exif, quality=95)


def grainy(levels, spread):
    """A picture of those grey levels, with Gaussian noise."""
    return Image.fromarray(np.random.default_rng(0).normal(levels, spread).clip(0, 255).astype(np.uint8))


FORMS = {
    "colour.png": lambda picture, path: ImageOps.colorize(picture, "navy", "ivory").save(path),
    "dark.png": lambda picture, path: ImageOps.invert(picture).save(path),
    "alpha.png": lambda picture, path: transparent(picture, "black").save(path),
    "alpha-light.png": lambda picture, path: transparent(picture, "white").save(path),
    "deep.png": lambda picture, path: Image.fromarray(np.asarray(picture).astype(np.uint16) * 257).save(path),
    "palette.gif": lambda picture, path: picture.convert("P").save(path),
    "large.png": lambda picture, path: picture.resize((1536, 1536), Image.Resampling.NEAREST).save(path),
    "cmyk.jpg": lambda picture, path: picture.convert("CMYK").save(path, quality=95),
    "turned.jpg": turned,
    "browser.avif": lambda picture, path: picture.save(path, quality=95, speed=10),
    "lossless.webp": lambda picture, path: picture.save(path, lossless=True),
    "pages.tiff": lambda picture, path: picture.save(path, save_all=True, append_images=[picture.rotate(90)]),
    "wrong-suffix.jpg": lambda picture, path: picture.save(path, "PNG"),
    "cropped.png": lambda picture, path: picture.crop((0, 0, 256, 230)).save(path),
}
"""For each file name, a function that saves a picture to a path."""
