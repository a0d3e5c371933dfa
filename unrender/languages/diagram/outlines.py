"""The outline of each node shape, and geometry on lines. A line is an array of complex points."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import HEADINGS, Box, Node

_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 33))
_LOWER_HALF_CIRCLE = _CIRCLE[:17]
_QUARTER_CIRCLE = np.exp(1j * np.linspace(0, np.pi / 2, 6))


def outline(node: Node, corner_share: float = 0.25) -> Array:
    """A closed line within the node's box. A shape with no case here, such as a box or a text, is a rectangle.

    `corner_share` is the size of a slant, a fold or a rounded corner, as a share of the shorter side. The cases give
    points from the centre, where `w` and `h` are half the width and half the height.
    """
    w, h = node.box.width / 2, node.box.height / 2
    cut = 2 * corner_share * min(w, h)
    points: Array | list[complex] = [-w - h * 1j, w - h * 1j, w + h * 1j, -w + h * 1j]
    match node.shape:
        case _ if is_elliptical(node):
            points = w * _CIRCLE.real[:-1] + 1j * h * _CIRCLE.imag[:-1]
        case "diamond":
            points = [-h * 1j, w, h * 1j, -w]
        case "parallelogram":
            points = [1.4 * cut - w - h * 1j, w - h * 1j, w - 1.4 * cut + h * 1j, -w + h * 1j]
        case "hexagon":
            points = [cut - w - h * 1j, w - cut - h * 1j, w, w - cut + h * 1j, cut - w + h * 1j, -w]
        case "triangle" | "trapezium":
            heading = HEADINGS[node.pointing]
            along, across = (w, h) if heading.real else (h, w)
            tip = 0 if node.shape == "triangle" else max(across - 1.4 * cut, 0.3 * across)
            half = np.array([tip * 1j + along, across * 1j - along])
            points = heading * np.r_[half, half[::-1].conj()][: 4 if tip else 3]
        case "note":
            points = [-w - h * 1j, w - cut - h * 1j, w + (cut - h) * 1j, w + h * 1j, -w + h * 1j]
        case "document":
            x = np.linspace(1, -1, 15)
            points = np.r_[points[:2], w * x + 1j * (h - cut / 2 * (1 + np.sin(0.85 * np.pi * x)))]
        case "cylinder":
            arc = w * _LOWER_HALF_CIRCLE.real + 1j * (h - 0.6 * cut + 0.6 * cut * _LOWER_HALF_CIRCLE.imag)
            points = np.r_[arc, -arc]
        case _ if node.rounded:
            cut = min(cut, w, h) if node.shape == "box" else cut / 3
            centres = [complex(x * (w - cut), y * (h - cut)) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
            points = np.concatenate([centre + cut * _QUARTER_CIRCLE * 1j**turn for turn, centre in enumerate(centres)])
    return node.box.centre + np.append(points, points[0])


def is_elliptical(node: Node) -> bool:
    return node.shape in ("ellipse", "circled_plus", "circled_times") or (node.shape == "plate" and node.oval)


def inner_lines(node: Node, corner_share: float = 0.25) -> list[Array]:
    """The lines inside the outline: a cylinder's lip, a note's fold, a cross, dividers, and last a second ring."""
    box, lines = node.box, []
    cut = corner_share * min(box.width, box.height)
    if node.shape == "cylinder":
        lip = box.width / 2 * _LOWER_HALF_CIRCLE.real + 0.6j * cut * (1 + _LOWER_HALF_CIRCLE.imag)
        lines.append(complex(box.centre.real, box.y1) + lip)
    if node.shape == "note":
        lines.append(complex(box.x2, box.y1) + cut * np.array([-1, 1j - 1, 1j]))
    if node.shape in ("circled_plus", "circled_times"):
        arms = np.array([[1, -1], [1j, -1j]]) * (1 if node.shape == "circled_plus" else np.sqrt(1j))
        lines += list(box.centre + (box.width * arms.real + 1j * box.height * arms.imag) / 2)
    lines += [np.array([box.x1, box.x2]) + 1j * y for y in node.dividers if box.y1 < y < box.y2]
    if node.style == "double":
        lines.append(
            outline(node._replace(box=box.grown(-0.4 * min(cut, box.width / 2, box.height / 2))), corner_share)
        )
    return lines


def resampled(line: Array, spacing: float) -> Array:
    """Points at equal distances along the line, from end to end and at most `spacing` apart."""
    along = np.append(0, np.abs(np.diff(line)).cumsum())
    return np.interp(np.linspace(0, along[-1], int(along[-1] / spacing) + 2), along, line)


def border_point(node: Node, toward: complex, corner_share: float = 0.25) -> complex:
    """The point where the ray from the node's centre toward another point leaves the outline."""
    centre = node.box.centre
    heading = (toward - centre) / abs(toward - centre) if toward != centre else 1
    turned = (outline(node, corner_share) - centre) / heading  # the ray is now the positive real axis
    a, b = turned[:-1], turned[1:]
    crossing = (a.imag * b.imag <= 0) & (a.imag != b.imag)
    a, b = a[crossing], b[crossing]
    return centre + heading * float((a.real + (b.real - a.real) * a.imag / (a.imag - b.imag)).max(initial=0))


def distances(points: Array, line: Array) -> Array:
    """The distance of each point from the line."""
    starts, steps = line[:-1], np.diff(line)
    offsets = points[:, None] - starts
    along = (offsets * steps.conj()).real / np.maximum(np.abs(steps) ** 2, 1e-9)
    return np.abs(offsets - along.clip(0, 1) * steps).min(1)


def inside(points: Array, box: Box) -> Array:
    """Whether each point is strictly inside the box."""
    return (points.real > box.x1) & (points.real < box.x2) & (points.imag > box.y1) & (points.imag < box.y2)
