"""Inks a small picture: a line drawing, a symbol from a font, a tile with a symbol, or a patch like a photograph.

A drawing is a list of lines in the square from 0 to 1 + 1j.
"""

import math
from collections.abc import Callable

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.sampling.inking.pen import Pen
from unrender.languages.diagram.sampling.lettering import typeset

_SYMBOLS = "☀☁☂☃☎☏☑☕☘☝☠☢☣☸☺☻☼♔♕♖♘♚♛♜♞♨♫♻♿⚐⚑⚒⚓⚔⚕⚖⚗⚘⚙⚛⚜⚠⚡✂✆✇✈✉✌✍✎✒❀❄❖⌘⌨⏏⌂"
"""DejaVu Sans has them all."""


def ink_icon(pen: Pen, box: Box) -> Box:
    """Returns the box that it took in the picture."""
    random = pen.random
    border = outline(Node(0, "box", box, rounded=random.chance(0.5)))
    kind = "drawing" if pen.style.by_hand else random.weighted({"drawing": 4, "symbol": 3, "tile": 2, "patch": 1.5})
    if kind == "drawing":
        is_filled = not pen.style.by_hand and random.chance(0.5)
        for unit_line in random.choice(*_DRAWINGS)(random):
            line = box.corners[0] + unit_line.real * box.width + 1j * unit_line.imag * box.height
            if abs(unit_line[0] - unit_line[-1]) < 0.01:  # what is closed hides what is behind it
                pen.fill(line, random.uniform(0, 255) * is_filled)
            pen.stroke([resampled(line, 1.5) + pen.error(0.5)], pen.style.node_ink)
    elif kind == "patch":
        side = random.integer(3, 8)
        knots = np.array([random.integer(10, 255) for _ in range(side**2)], np.uint8).reshape(side, side)
        blocky = random.choice(cv2.INTER_NEAREST, cv2.INTER_CUBIC)
        pen.stamp(cv2.resize(knots, (48, 48), interpolation=blocky), box)
    else:
        symbol = typeset(random.choice(*_SYMBOLS), "DejaVuSans")
        if kind == "tile":
            pen.fill(random.choice(border, outline(Node(0, "ellipse", box))), random.uniform(90, 255))
        inner = box.grown(-0.18 * min(box.width, box.height) * (kind == "tile"))
        pen.stamp(cv2.convertScaleAbs(symbol, alpha=random.uniform(0.5, 1)), inner, is_light=kind == "tile")
    return pen.box_on_page(border)


def _rectangle(x1: float, y1: float, x2: float, y2: float) -> Array:
    return outline(Node(0, "box", Box(x1, y1, x2, y2)))


def _ring(centre: complex, width: float, height: float) -> Array:
    return outline(Node(0, "ellipse", Box.at(centre, width, height)))


def _stick_figure(random: RandomSource) -> list[Array]:
    head, hips = random.uniform(0.22, 0.38), 0.5 + 1j * random.uniform(0.6, 0.72)
    hands = 1j * (head + random.uniform(0, 0.25))
    arms = np.array([0.1 + hands, 0.5 + 1j * (head + 0.1), 0.9 + hands])
    body, legs = np.array([0.5 + head * 1j, hips]), np.array([0.1 + 1j, hips, 0.9 + 1j])
    return [_ring(0.5 + 0.5j * head, 1.2 * head, head), body, arms, legs]


def _bust(random: RandomSource) -> list[Array]:
    turn = np.linspace(0, math.pi, 12)
    shoulders = 0.5 + 1j + 0.5 * np.cos(turn) - 1j * random.uniform(0.4, 0.55) * abs(np.sin(turn)) ** 0.7
    return [np.r_[shoulders, shoulders[0]], _ring(0.5 + 0.24j, 0.48, 0.48)]


def _cloud(random: RandomSource) -> list[Array]:
    turn = np.linspace(0, math.tau, 80)
    return [0.5 + 0.5j + (0.38 + 0.13 * abs(np.sin(turn * random.integer(5, 9) / 2))) * np.exp(1j * turn)]


def _screen(random: RandomSource) -> list[Array]:
    stand = [np.array([0.5 + 0.72j, 0.5 + 1j]), np.array([0.25 + 1j, 0.75 + 1j])]
    keyboard = [np.array([0.1 + 0.72j, 0.9 + 0.72j, 1 + 1j, 1j, 0.1 + 0.72j])]
    return [_rectangle(0.08, 0, 0.92, 0.72), _rectangle(0.16, 0.08, 0.84, 0.64), *random.choice(stand, keyboard)]


def _rack(random: RandomSource) -> list[Array]:
    edges = np.linspace(0, 1, random.integer(3, 5)).tolist()
    shelves = [_rectangle(0, top, 1, top + 0.85 * edges[1]) for top in edges[:-1]]
    return shelves + [_ring(0.2 + 1j * (top + 0.42 * edges[1]), 0.08, 0.08) for top in edges[:-1]]


def _envelope(random: RandomSource) -> list[Array]:
    return [_rectangle(0, 0, 1, 1), np.array([0, 0.5 + 1j * random.uniform(0.4, 0.65), 1])]


def _sheets(random: RandomSource) -> list[Array]:
    count, shift = random.integer(2, 4), random.uniform(0.07, 0.12)
    side = 1 - shift * (count - 1)
    return [_rectangle(0, 0, side, side) + shift * index * (1 + 1j) for index in range(count)]


def _page(random: RandomSource) -> list[Array]:
    lines = [np.array([0.18, random.uniform(0.5, 0.82)]) + 1j * y for y in np.linspace(0.3, 0.82, random.integer(3, 5))]
    return [outline(Node(0, "note", Box(0, 0, 1, 1))), *lines]


def _cuboid(random: RandomSource) -> list[Array]:
    x, y = random.uniform(0.15, 0.6), random.uniform(0.12, 0.35)
    hull = np.array([x, 1, 1 + (1 - y) * 1j, 1 - x + 1j, 1j, y * 1j, x])
    return [hull, np.array([y * 1j, 1 - x + y * 1j, 1]), np.array([1 - x + y * 1j, 1 - x + 1j])]


def _grid(random: RandomSource) -> list[Array]:
    xs, ys = (np.linspace(0, 1, random.integer(3, 6)).tolist() for _ in range(2))
    return [_rectangle(x, y, x + xs[1], y + ys[1]) for x in xs[:-1] for y in ys[:-1]]


def _plot(random: RandomSource) -> list[Array]:
    xs = np.linspace(0.05, 1, 30)
    return [np.array([0, 1j, 1 + 1j]), xs + 1j * (0.5 + 0.4 * np.sin(xs * random.log_uniform(3, 25)) * (1.1 - xs))]


def _doodle(random: RandomSource) -> list[Array]:
    """Overlapping rings and rectangles, for all the things that have no drawing of their own."""
    lines = [random.choice(_ring(0.5 + 0.5j, 1, 1), _rectangle(0, 0.3, 1, 1))]
    for _ in range(random.integer(2, 5)):
        x, y, width, height = (random.uniform(0.1, 0.5) for _ in range(4))
        lines.append(
            random.choice(
                _ring(complex(x + 0.2, y + 0.1), width, height), _rectangle(x, y - 0.1, x + width, y + height)
            )
        )
    return lines


_DRAWINGS: tuple[Callable[[RandomSource], list[Array]], ...] = (
    *(_stick_figure, _stick_figure, _bust, _cloud, _screen, _rack, _envelope),
    *(_sheets, _page, _cuboid, _grid, _plot, _doodle),
)
