"""HTML from the templates beside this file. Values are escaped, and pictures are held in the page."""

import base64
from functools import cache

import jinja2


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
    environment.filters["png_url"] = lambda data: f"data:image/png;base64,{base64.b64encode(data).decode()}"
    return environment
