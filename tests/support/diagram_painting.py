"""Paints a figure with its colours and kinds of line, as a program would or as a hand and a camera would."""

import cv2
import numpy as np

from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Figure, Label, Node
from unrender.languages.diagram.outlines import inner_lines, outline, resampled
from unrender.languages.diagram.routes import stroke_of

PAINTS = {
    "black": (0, 0, 0),
    "grey": (140, 140, 140),
    "white": (255, 255, 255),
    "red": (215, 30, 35),
    "orange": (250, 135, 10),
    "yellow": (235, 210, 0),
    "green": (30, 150, 50),
    "teal": (0, 140, 140),
    "blue": (30, 80, 215),
    "purple": (130, 45, 180),
    "pink": (240, 60, 170),
    "brown": (140, 90, 45),
}
BLUE_PEN = (35, 50, 140)
_ZOOM = 3


def painted(figure, paper=(255, 255, 255), pen=(0, 0, 0), width=2, wobble=0, tint=0.3, seed=0):
    """uint8 [row, column, RGB]. A fill is `tint` of its paint, and lines stray by about `wobble` pixels."""
    rng, bounds = np.random.default_rng(seed), figure.bounds
    page = np.empty((_ZOOM * round(bounds.y2 + 30), _ZOOM * round(bounds.x2 + 30), 3), np.uint8)
    cv2.rectangle(page, (0, 0), page.shape[1::-1], paper, cv2.FILLED)
    figure = figure.moved(lambda point: _ZOOM * point + 1 + 1j)
    for node in sorted(figure.nodes.values(), key=lambda node: -node.box.area):
        if node.fill:
            share = 1 if node.fill in ("black", "white") else tint
            polygon(page, outline(node), (share * np.array(PAINTS[node.fill]) + (1 - share) * np.array(paper)).tolist())
    for part in figure.nodes_and_edges:
        if not isinstance(part, Node):
            lines = [stroke_of(part, figure)]
        else:
            lines = [] if part.shape in UNOUTLINED_SHAPES else [outline(part), *inner_lines(part)]
        thickness = round(_ZOOM * width * (3 if part.thick else 1))
        for line in lines:
            pieces = _pieces(_shaken(resampled(line, 1), _ZOOM * wobble, rng), part, thickness)
            polylines(page, pieces, PAINTS.get(part.colour, pen), thickness)
    for part in (*figure.nodes_and_edges, *figure.labels):
        if part.text:
            box = part.box if isinstance(part, Label) else part.text_box
            place, size = (round(box.x1), round(box.y2 - 0.15 * box.height)), box.height / 30
            cv2.putText(page, part.text, place, cv2.FONT_HERSHEY_SIMPLEX, size, PAINTS.get(part.text_colour, pen), 4)
    return cv2.resize(page, None, fx=1 / _ZOOM, fy=1 / _ZOOM, interpolation=cv2.INTER_AREA)


def photographed(page, seed=0, is_ruled=True):
    """The page on yellowish paper, under uneven light with a bluish shadow, blurred, noisy and saved as a JPEG."""
    rng, size = np.random.default_rng(seed), page.shape[1::-1]
    light = cv2.resize(rng.uniform(0.65, 0.95, (3, 3)).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    shade = np.ones(page.shape, np.float32)
    shade[:, : rng.integers(size[0])] = (0.72, 0.74, 0.8)
    shade = cv2.blur(shade, (25, 1)) * np.float32([1, 0.95, 0.78])
    if is_ruled:
        shade[rng.integers(22) :: 22] *= np.float32([0.75, 0.82, 0.92])
    photo = cv2.GaussianBlur(page * shade * light[..., None], (5, 5), 0.7)
    photo += 3 * rng.standard_normal(page.shape[:2], np.float32)[..., None]
    _, data = cv2.imencode(".jpg", photo.clip(0, 255).astype(np.uint8)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])
    return np.ascontiguousarray(cv2.imdecode(data, cv2.IMREAD_COLOR)[..., ::-1])


def without_looks(figure):
    """The figure as the network finds it."""
    usual = {"dotted": False, "thick": False, "colour": None, "text_colour": None}
    unseen = {"fill": None, "solid": True, "pointing": "up", "oval": False, "style": "plain", **usual}
    return Figure(
        {
            key: node._replace(rounded=None if node.shape == "plate" else node.rounded, **unseen)
            for key, node in figure.nodes.items()
        },
        [edge._replace(**usual) for edge in figure.edges],
        [label._replace(text_colour=None) for label in figure.labels],
    )


def _shaken(points, wobble, rng):
    knots = rng.normal(0, wobble, (len(points) // (25 * _ZOOM) + 2, 2)) @ [1, 1j]
    return points + np.interp(np.linspace(0, len(knots) - 1, len(points)), np.arange(len(knots)), knots)


def _pieces(points, part, thickness):
    if part.solid:
        return [np.append(points[::4], points[-1])]
    length, period = (1, 3 * thickness) if part.dotted else (3 * thickness, 7 * thickness)
    return [points[[start, start + length]] for start in range(0, len(points) - length, period)]
