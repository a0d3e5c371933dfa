"""A page of an upload as the user knows it: whole, upright and in colour, to crop and to edit over."""

import io
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image

from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.pictures import images
from unrender.pictures.formats import open_page

_MAX_SIDE = 2400
_DECODED_SHARE = 1 / 4
"""Of a large picture's pixels, which still leaves more than are shown."""


class Photo(NamedTuple):
    """`size` is the width and height that coordinates refer to. The JPEG may be smaller."""

    jpeg: bytes
    size: tuple[int, int]
    pages: int


def photo_of(name: str, content: bytes, number: int, paper_behind: Callable[[Image.Image], int]) -> Photo:
    with naming(name), images.decoding():
        if not content:
            raise UnrenderError("the file is empty")
        page = open_page(io.BytesIO(content), number)
        picture, size = images.upright(page.picture, _DECODED_SHARE)
    picture.thumbnail((_MAX_SIDE, _MAX_SIDE))
    flat, file = Image.new("RGB", picture.size, (paper_behind(picture),) * 3), io.BytesIO()
    flat.paste(picture, mask=picture)
    flat.save(file, "JPEG", quality=90, subsampling=0)
    return Photo(file.getvalue(), page.size or size, page.pages)
