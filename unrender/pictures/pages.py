"""One page of a file."""

from typing import NamedTuple

from PIL import Image

from unrender.errors import UnrenderError


class Page(NamedTuple):
    picture: Image.Image
    size: tuple[int, int] | None = None
    """The width and height that coordinates refer to, for a PDF or an SVG, which may be drawn at another size."""
    pages: int = 1
    """How many the file has."""


def check_page(number: int, pages: int) -> None:
    if not 1 <= number <= pages:
        raise UnrenderError(f"there is no page {number}: it has {'only 1 page' if pages == 1 else f'{pages} pages'}")
