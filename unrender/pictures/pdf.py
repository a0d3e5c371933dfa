"""One page of a PDF as a picture. PDFium draws it, and runs none of its scripts."""

import math
import re
from contextlib import closing

from PIL import Image

from unrender.errors import UnrenderError
from unrender.pictures.pages import Page, check_page

SIGNATURE = re.compile(rb"[\s\0\xef\xbb\xbf]*%PDF-")
MAX_BYTES = 256 << 20
_PIXELS_PER_INCH = 200
_POINTS_PER_INCH = 72
_MAX_PIXELS = 16_000_000
"""A larger page is drawn less finely."""
_MAX_INCHES = 200
"""The longest side that the format allows."""


def pdf_page(content: bytes, number: int) -> Page:
    """The page of that number, from 1, on white paper. PDFium may be used by only one thread of a process."""
    import pypdfium2 as pdfium  # here, since few files need it

    try:
        with closing(pdfium.PdfDocument(content)) as document:
            check_page(number, len(document))
            page = document[number - 1]
            width, height = page.get_size()
            if max(width, height) > _MAX_INCHES * _POINTS_PER_INCH:
                raise UnrenderError(f"the page is past the limit of {_MAX_INCHES} inches")
            scale = _PIXELS_PER_INCH / _POINTS_PER_INCH
            with closing(page.render(min(scale, math.sqrt(_MAX_PIXELS / (width * height))))) as bitmap:
                picture: Image.Image = bitmap.to_pil().convert("RGB")
            return Page(picture, (math.ceil(width * scale), math.ceil(height * scale)), len(document))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnrenderError("the PDF is encrypted; save a copy that needs no password") from None
        raise UnrenderError("the PDF is damaged, cut off or has no pages") from None
