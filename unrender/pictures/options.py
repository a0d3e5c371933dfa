"""The options of a language that reads pictures: which page, and which part of it."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from unrender.errors import UnrenderError
from unrender.pictures.pages import Page
from unrender.settings import Settings

Crop = tuple[int, int, int, int]


def _crop(value: object) -> Crop | None:
    if value is None:
        return None
    try:
        sides = value.strip("()[] ").split(",") if isinstance(value, str) else value
        x1, y1, x2, y2 = (round(float(side)) for side in sides)  # type: ignore[attr-defined]
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"expected four numbers of pixels, X1,Y1,X2,Y2, not {value!r}") from None
    if x1 >= x2 or y1 >= y2:
        raise ValueError(f"expected two corners X1,Y1,X2,Y2 with X1 < X2 and Y1 < Y2, not {x1},{y1},{x2},{y2}")
    return x1, y1, x2, y2


class PictureOptions(Settings):
    page: int | None = Field(default=None, ge=1, description="The page of a PDF or TIFF to read, from 1.")
    crop: Annotated[Crop | None, BeforeValidator(_crop)] = Field(
        default=None, description="Read only X1,Y1,X2,Y2, in pixels of the upright picture. A PDF has 200 to the inch."
    )

    def region(self, width: int, height: int) -> Crop:
        """The part to read of a picture of that size. A crop may reach past its edges."""
        x1, y1, x2, y2 = self.crop or (0, 0, width, height)
        if x1 >= width or y1 >= height or x2 <= 0 or y2 <= 0:
            raise UnrenderError(f"the crop {x1},{y1},{x2},{y2} lies outside the picture, which is {width} x {height}")
        return max(x1, 0), max(y1, 0), min(x2, width), min(y2, height)

    def notes_about(self, page: Page) -> tuple[str, ...]:
        if self.page or page.pages == 1:
            return ()
        return (f"this is the first of {page.pages} pages; --page chooses another",)
