"""Shows a result to a person: over its picture, or beside it in a terminal."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from unrender.arrays import Array
from unrender.languages.diagram.executor import lines_of, polygon, polylines
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Box, Edge, Figure, Node
from unrender.languages.diagram.fit import Ink
from unrender.languages.diagram.outlines import inner_lines, outline, resampled
from unrender.languages.diagram.reading.ink import dark_on_light, planes_of
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.scale import scaled, usual_node_size
from unrender.languages.diagram.writing.formats.png import MAX_SIDE_PIXELS, typeface
from unrender.languages.diagram.writing.marks import dash_of, dashes, head_outlines, heads_of, hills
from unrender.pictures import braille
from unrender.pictures.images import to_png

LEGEND = {"found": (0, 114, 210), "doubtful": (225, 60, 170), "text": (0, 158, 115), "unexplained ink": (235, 110, 0)}
"""The colours of the overlay. Where two marks fall on one pixel, the earlier one shows."""
_MIN_SIDE_PIXELS = 640
"""A smaller picture is enlarged until its longer side is this long."""
_LINE_WIDTH = 2
_MAX_ID_LENGTH = 12
_MAX_PANEL_COLUMNS, _MAX_PANEL_ROWS = 72, 40


def picture(greys: Array) -> bytes:
    """A PNG of the input, shrunk if it is large."""
    return to_png(scaled(greys, min(1, MAX_SIDE_PIXELS / max(greys.shape))))


def overlay(greys: Array, figure: Figure) -> bytes:
    """A PNG of the figure where it was found, over the picture in pale grey, with a legend below."""
    longer_side = min(max(*greys.shape, _MIN_SIDE_PIXELS), MAX_SIDE_PIXELS)
    legend_height = longer_side // 32
    scale = min(longer_side / max(greys.shape), (MAX_SIDE_PIXELS - legend_height) / len(greys))
    page = _faded(dark_on_light(scaled(greys, scale)))
    rows, columns = page.shape[:2]
    masks: dict[str, Array] = {name: np.zeros((rows, columns), np.uint8) for name in LEGEND}
    unexplained = Ink(greys, figure).agreement(figure).unexplained
    masks["unexplained ink"] = cv2.resize(255 * unexplained.view(np.uint8), (columns, rows))
    figure = figure.moved(lambda point: point * scale)
    _draw_figure(figure, masks)
    for name in reversed(LEGEND):
        marked = masks[name] > 0
        page[marked] = page[marked] + (np.array(LEGEND[name]) - page[marked]) * (masks[name][marked, None] / 255)
    room_for_legend = max(0, 18 * legend_height - columns)
    page = np.pad(_with_ids(page, figure, legend_height), ((0, 0), (0, room_for_legend), (0, 0)), constant_values=255)
    return to_png(np.vstack([page, _legend(page.shape[1], legend_height)]))


def _faded(greys: Array) -> Array:
    """The picture as pale RGB [row, column, 3], with its paper nearly white."""
    pale = cv2.convertScaleAbs(greys, alpha=140 / max(float(np.median(greys)), 70), beta=105)
    return cv2.cvtColor(pale, cv2.COLOR_GRAY2RGB)


def _draw_figure(figure: Figure, masks: dict[str, Array]) -> None:
    """Draws each node, edge and text box on the mask [row, column] of its entry in the legend."""
    arrowhead_length = min(max(0.3 * usual_node_size(figure), 12), 20)
    for node in figure.nodes.values():
        mask = masks["doubtful" if node.doubtful else "found"]
        if node.shape in UNOUTLINED_SHAPES:  # a thin frame only says where it stands
            polylines(mask, [outline(node), *[hills(node.box)] * (node.shape == "icon")], 255, 1, smooth=True)
        else:
            _draw_lines(mask, [outline(node), *inner_lines(node)], node)
    for edge in figure.edges:
        mask, line = masks["doubtful" if edge.doubtful else "found"], stroke_of(edge, figure)
        _draw_lines(mask, [line], edge)
        for points, inside in head_outlines(heads_of(edge), line, arrowhead_length):
            if inside != "open":
                polygon(mask, points, 255 * (inside == "solid"), smooth=True)
            if inside != "solid":
                polylines(mask, [np.append(points, points[: inside == "hollow"])], 255, _LINE_WIDTH, smooth=True)
    polylines(masks["text"], list(map(_box_outline, figure.text_boxes)), 255, 1, smooth=True)


def _draw_lines(mask: Array, lines: list[Array], part: Node | Edge) -> None:
    pieces = [piece for line in lines for piece in dashes(line, dash_of(part), 4 * _LINE_WIDTH)]
    polylines(mask, pieces, 255, _LINE_WIDTH * (1 + part.thick), smooth=True)


def _with_ids(page: Array, figure: Figure, legend_height: int) -> Array:
    """Adds each node's id, on a tag at the upper left of its outline, where it hides no text."""
    image, size = Image.fromarray(page), round(max(10, min(0.3 * usual_node_size(figure), 0.55 * legend_height)))
    pen, font, page_box = ImageDraw.Draw(image), typeface(size), Box(0, 0, *image.size)
    for node in figure.nodes.values():
        if not node.box.overlap(page_box):
            continue
        name = " ".join(str(node.id).split())
        name = name if len(name) <= _MAX_ID_LENGTH else f"{name[: _MAX_ID_LENGTH - 1]}…"
        points = resampled(outline(node), max(node.box.width, node.box.height) / 50)
        upper_left = points[np.abs(points - node.box.corners[0]).argmin()]
        width, height = font.getlength(name) + 0.4 * size, 1.2 * size
        x = max(min(upper_left.real - width + 0.4 * size, image.width - width), 0)
        y = max(min(upper_left.imag - 0.7 * height, image.height - height), 0)
        pen.rectangle((x, y, x + width, y + height), LEGEND["doubtful" if node.doubtful else "found"])
        pen.text((x + width / 2, y + height / 2), name, "white", font, "mm")
    return np.asarray(image)


def _box_outline(box: Box) -> Array:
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
    """The picture's ink beside the figure, both cropped to the figure, for a terminal that is `columns` wide."""
    panel_columns = max(8, min(_MAX_PANEL_COLUMNS, (columns - 3) // 2))
    x1, y1, x2, y2 = (max(0, round(side)) for side in figure.bounds.grown(0.3 * usual_node_size(figure)))
    if figure.nodes and min(greys[y1:y2, x1:x2].shape) > 8:
        greys, figure = greys[y1:y2, x1:x2], figure.moved(lambda point: point - complex(x1, y1))
    scale = min(braille.DOTS_ACROSS * panel_columns / greys.shape[1], braille.DOTS_DOWN * _MAX_PANEL_ROWS / len(greys))
    # Ink is found at six times the final size, where thin strokes still show.
    ink = scaled(255 * (planes_of(scaled(greys, 6 * scale))[0] > 100).view(np.uint8), 1 / 6) > 25
    result = np.zeros(ink.shape, np.uint8)
    figure = figure.moved(lambda point: point * scale)
    polylines(result, lines_of(figure), 1)
    for node in figure.nodes.values():  # bare text is a bar, since letters would not be legible
        if node.shape == "text":
            polygon(result, _box_outline(Box.at(node.box.centre, node.box.width, node.box.height / 3)), 1)
        elif node.shape == "icon":
            polylines(result, [outline(node), hills(node.box)], 1)
    return braille.side_by_side({"input": ink, "result": result})
