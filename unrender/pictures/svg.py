"""An SVG as a picture. resvg draws it, runs no script, and is given no link that leads out of the file."""

import io
import math
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from PIL import Image, ImageFont

from unrender.errors import UnrenderError
from unrender.pictures.pages import Page

SIGNATURE = re.compile(rb"(?is)(?!.{0,400}<(!doctype html|html))(\xef\xbb\xbf)?\s*<|\xff\xfe<\0|\xfe\xff\0<")
"""Any XML that is no web page, since comments may put the first tag far from the start."""
MAX_BYTES = 20 << 20
MAX_ELEMENTS = 100_000
MAX_DEPTH = 200
MAX_SIDE = 99_999
_MIN_SIDE, _DRAWN_SIDE = 100, 2000
"""Pixels along the longer side. An SVG under the first has too few to give coordinates in, so it takes the second."""
_MAX_ZOOM = 3
_MAX_PIXELS = 16_000_000
_NAMESPACE = "http://www.w3.org/2000/svg"
_PIXELS_PER_UNIT = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16}
_LENGTH = re.compile(r"\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)\s*([a-z]*)\s*", re.IGNORECASE)
_IMAGES = ("image", "feImage")
"""resvg takes any link of theirs that is not embedded data for a path, even one that starts with #."""
_EMBEDDED_DATA, _INNER_LINK = re.compile(r"data:[\w/+;=. -]*,"), re.compile("#")
_LIGHT_OR_DARK = re.compile(r"light-dark\(\s*([#\w]+(?:\([^()]*\))?)\s*,(?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_LINE_STARTS = ("br", "p", "div", "li")
_OPEN_BREAK = re.compile(rb"<br>(?!</br>)")
"""Mermaid writes this, though it is no XML."""
_LINE_HEIGHT, _LETTER_WIDTH = 24, 8
"""Of Mermaid's text, which a browser wraps to its box."""
_SERIF_FONTS = ("times.ttf", "Times New Roman.ttf", "LiberationSerif-Regular.ttf")
_SANS_FONTS = ("arial.ttf", "Arial.ttf", "LiberationSans-Regular.ttf")


def svg_page(content: bytes, font: Path | None = None) -> Page:
    """Its text is set in the system's fonts, or in `font` if the system has none of the usual ones."""
    import resvg_py  # here, since few files need it

    root = _parsed(content)
    _make_drawable(root)
    size = _size_of(root)
    width, height = size or (_DRAWN_SIDE, _DRAWN_SIDE)
    is_tiny = max(width, height) < _MIN_SIDE
    zoom = min(max(_DRAWN_SIDE / max(width, height), 1), math.inf if is_tiny else _MAX_ZOOM)
    zoom = min(zoom, math.sqrt(_MAX_PIXELS / width / height))
    serif, sans = _family(_SERIF_FONTS, font), _family(_SANS_FONTS, font)
    try:
        png = resvg_py.svg_to_bytes(
            tostring(root, "unicode"),
            width=max(1, round(width * zoom)),
            height=max(1, round(height * zoom)),
            dpi=96,
            font_files=[str(font)] if font else None,
            font_family=serif,
            serif_family=serif,
            sans_serif_family=sans,
        )
    except ValueError as error:
        raise UnrenderError(f"the SVG cannot be drawn: {error}") from None
    picture = Image.open(io.BytesIO(png), formats=["PNG"])
    return Page(picture, (math.ceil(width), math.ceil(height)) if size and not is_tiny else None)


def _parsed(content: bytes) -> Element:
    try:
        # It loads no external entity, and limits how far the others expand.
        root = fromstring(_OPEN_BREAK.sub(b"<br/>", content.lstrip()))
    except (ParseError, ValueError, LookupError) as error:
        raise UnrenderError(f"not a well-formed SVG: {error}") from None
    if _name(root) != "svg":
        raise UnrenderError(f"not an SVG: it is XML that starts with <{_name(root)}>")
    level, count = [root], 0
    for _ in range(MAX_DEPTH):
        count += len(level)
        level = [child for element in level for child in element]
    if level or count > MAX_ELEMENTS:
        raise UnrenderError(f"the SVG is past the limit of {MAX_ELEMENTS:,} elements, nested {MAX_DEPTH} deep")
    return root


def _make_drawable(root: Element) -> None:
    """Removes the links to other files, and rewrites what Mermaid and draw.io use and resvg lacks."""
    with_fallback = {child for element in root.iter() if _name(element) == "switch" for child in element[:-1]}
    for element in list(root.iter()):
        if _name(element) == "foreignObject" and element not in with_fallback:
            _html_to_text(element)
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = f"{{{_NAMESPACE}}}{element.tag}"
        allowed_link = _EMBEDDED_DATA if _name(element) in _IMAGES else _INNER_LINK
        for name, value in list(element.items()):
            if name.endswith("href") and not allowed_link.match(value):
                del element.attrib[name]
            elif name == "style":
                element.set(name, _LIGHT_OR_DARK.sub(r"\1", value))


def _html_to_text(element: Element) -> None:
    """Turns a box of HTML into a group with its lines of text, centred."""
    for inner in element.iter():
        if _name(inner) in _LINE_STARTS:
            inner.text = f"\0{inner.text or ''}"
    lines = [" ".join(line.split()) for line in "".join(element.itertext()).split("\0") if line.strip()]
    x, y, width, height = (_pixels(element.get(name, "")) or 0 for name in ("x", "y", "width", "height"))
    if height > (len(lines) + 0.5) * _LINE_HEIGHT and width > _LETTER_WIDTH:
        lines = [part for line in lines for part in textwrap.wrap(line, int(width / _LETTER_WIDTH))]
    transform = element.get("transform", "")
    hides_edge = any("edgeLabel" in inner.get("class", "") for inner in element.iter())
    element.clear()
    element.tag = "g"
    element.set("transform", f"{transform} translate({x + width / 2} {y})")
    if hides_edge and lines:  # Mermaid's style sheet gives it the theme's colour
        size = {"x": str(-width / 2), "width": str(width), "height": str(height)}
        SubElement(element, "rect", size, fill="white", style="opacity:1;stroke:none")
    for row, line in enumerate(lines if width and height else ()):
        place = {"y": str(height * (row + 0.5) / len(lines)), "dominant-baseline": "central"}
        SubElement(element, "text", place, style="text-anchor:middle;stroke:none").text = line


def _size_of(root: Element) -> tuple[float, float] | None:
    """In CSS pixels, if the file gives it."""
    width, height = (_pixels(root.get(name, "")) for name in ("width", "height"))
    view = [_pixels(number) for number in re.split(r"[\s,]+", root.get("viewBox", "").strip())[2:]]
    if len(view) == 2 and view[0] and view[1]:
        width = width or (height * view[0] / view[1] if height else view[0])
        height = height or width * view[1] / view[0]
    if width is None or height is None:
        return None
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise UnrenderError(f"the SVG is {width:g} x {height:g}, but a side must be above 0 and at most {MAX_SIDE:,}")
    return width, height


def _pixels(length: str) -> float | None:
    found = _LENGTH.fullmatch(length[:100])
    return float(found[1]) * _PIXELS_PER_UNIT[found[2]] if found and found[2] in _PIXELS_PER_UNIT else None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _family(files: Sequence[str], fallback: Path | None) -> str | None:
    """The family of the first of those fonts that the system has."""
    for file in (*files, str(fallback)) if fallback else files:
        with suppress(OSError):
            return ImageFont.truetype(file).getname()[0]
    return None
