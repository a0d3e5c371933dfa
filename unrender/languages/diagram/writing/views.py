"""Shows a result to a person: over its picture, or beside it in a terminal."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from unrender.arrays import Array
from unrender.languages.diagram.executor import lines_of, polygon, polylines
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.fit import Ink
from unrender.languages.diagram.outlines import details, outline, resampled
from unrender.languages.diagram.reading.ink import dark_on_light, planes_of, scaled, unit_of
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.writing.formats.png import LONGEST, dashes, tips, typeface
from unrender.pictures import braille
from unrender.pictures.images import to_png

LEGEND = {"found": (0, 114, 210), "doubtful": (225, 60, 170), "text": (0, 158, 115), "unexplained ink": (235, 110, 0)}
_SHORTEST = 640
_WIDTH = 2
_LONGEST_ID = 12
_MAX_PANEL_COLUMNS, _MAX_PANEL_ROWS = 72, 40


def picture(greys: Array) -> bytes:
    return to_png(scaled(greys, min(1, LONGEST / max(greys.shape))))


def overlay(greys: Array, figure: Figure) -> bytes:
    """The figure where it was found, over the picture in pale grey, with a legend below."""
    longest = min(max(*greys.shape, _SHORTEST), LONGEST)
    scale, strip = longest / max(greys.shape), longest // 32
    scale = min(scale, (LONGEST - strip) / len(greys))
    paper = dark_on_light(scaled(greys, scale))
    page = cv2.cvtColor(
        cv2.convertScaleAbs(paper, alpha=140 / max(float(np.median(paper)), 70), beta=105), cv2.COLOR_GRAY2RGB
    )
    masks: dict[str, Array] = {name: np.zeros(paper.shape, np.uint8) for name in LEGEND}
    unexplained = Ink(greys, figure).agreement(figure).unexplained
    masks["unexplained ink"] = cv2.resize(255 * unexplained.view(np.uint8), paper.shape[::-1])
    figure = figure.moved(lambda point: point * scale)
    _trace(figure, masks)
    for name in reversed(LEGEND):
        marked = masks[name] > 0
        page[marked] = page[marked] + (np.array(LEGEND[name]) - page[marked]) * (masks[name][marked, None] / 255)
    page = np.pad(
        _with_ids(page, figure, strip), ((0, 0), (0, max(0, 18 * strip - page.shape[1])), (0, 0)), constant_values=255
    )
    return to_png(np.vstack([page, _legend(page.shape[1], strip)]))


def _trace(figure: Figure, masks: dict[str, Array]) -> None:
    tip = min(max(0.3 * unit_of(figure), 12), 20)
    for node in figure.nodes.values():
        polylines(masks["doubtful" if node.doubtful else "found"], [outline(node), *details(node)], 255, _WIDTH, True)
    for edge in figure.edges:
        mask, line = masks["doubtful" if edge.doubtful else "found"], stroke_of(edge, figure)
        polylines(mask, [line] if edge.solid else dashes(line, 4 * _WIDTH), 255, _WIDTH, True)
        for head in tips(line, edge.arrow, edge.two_way, tip):
            polygon(mask, head, 255, True)
    polylines(masks["text"], list(map(_frame, figure.text_boxes)), 255, 1, True)


def _with_ids(page: Array, figure: Figure, strip: int) -> Array:
    """Each node's id is on a tag at the upper left of its outline, where it hides no text."""
    image, size = Image.fromarray(page), round(max(10, min(0.3 * unit_of(figure), 0.55 * strip)))
    pen, font, whole = ImageDraw.Draw(image), typeface(size), Box(0, 0, *image.size)
    for node in figure.nodes.values():
        if not node.box.overlap(whole):
            continue
        name = " ".join(str(node.id).split())
        name = name if len(name) <= _LONGEST_ID else f"{name[: _LONGEST_ID - 1]}…"
        rim = resampled(outline(node), max(node.box.width, node.box.height) / 50)
        spot = rim[np.abs(rim - node.box.corners[0]).argmin()]
        width, height = font.getlength(name) + 0.4 * size, 1.2 * size
        x = max(min(spot.real - width + 0.4 * size, image.width - width), 0)
        y = max(min(spot.imag - 0.7 * height, image.height - height), 0)
        pen.rectangle((x, y, x + width, y + height), LEGEND["doubtful" if node.doubtful else "found"])
        pen.text((x + width / 2, y + height / 2), name, "white", font, "mm")
    return np.asarray(image)


def _frame(box: Box) -> Array:
    low, high = box.corners
    return np.array([low, low + box.width, high, high - box.width, low])


def _legend(width: int, height: int) -> Array:
    strip = Image.new("RGB", (width, height), "white")
    pen, font, x = ImageDraw.Draw(strip), typeface(round(0.55 * height)), 0.4 * height
    for name, colour in LEGEND.items():
        pen.rectangle((x, 0.3 * height, x + 0.6 * height, 0.7 * height), colour)
        pen.text((x + 0.8 * height, height / 2), name, "black", font, "lm")
        x += 1.6 * height + font.getlength(name)
    return np.asarray(strip)


def side_by_side(greys: Array, figure: Figure, columns: int) -> str:
    """Both are cropped to the figure. Each character holds 4 x 2 dots."""
    width = max(8, min(_MAX_PANEL_COLUMNS, (columns - 3) // 2))
    x1, y1, x2, y2 = (max(0, round(side)) for side in figure.bounds.grown(0.3 * unit_of(figure)))
    if figure.nodes and min(greys[y1:y2, x1:x2].shape) > 8:
        greys, figure = greys[y1:y2, x1:x2], figure.moved(lambda point: point - complex(x1, y1))
    scale = min(2 * width / greys.shape[1], 4 * _MAX_PANEL_ROWS / len(greys))
    ink = scaled(255 * (planes_of(scaled(greys, 6 * scale))[0] > 100).view(np.uint8), 1 / 6) > 25
    result = np.zeros(ink.shape, np.uint8)
    polylines(result, lines_of(figure.moved(lambda point: point * scale)), 1)
    return braille.side_by_side({"input": ink, "result": result})
