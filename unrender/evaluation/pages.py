"""HTML from the templates beside this file. Values are escaped, and pictures are held in the page."""

import base64
import io
from functools import cache

import jinja2
from PIL import Image


def page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("unrender.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["picture_url"] = _picture_url
    environment.filters["panels"] = _panels
    return environment


def _picture_url(picture: bytes) -> str:
    return f"data:{Image.open(io.BytesIO(picture)).get_format_mimetype()};base64,{base64.b64encode(picture).decode()}"


def _panels(picture: bytes) -> int:
    """A wide picture is given the room of two square ones."""
    width, height = Image.open(io.BytesIO(picture)).size
    return 2 if width >= 2 * height else 1
