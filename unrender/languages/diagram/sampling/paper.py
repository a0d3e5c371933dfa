"""What a photographed page shows besides the ink: rulings, margin lines, the desk, punched holes and specks.

`shape` is a picture's (rows, columns). A direction is a complex number of length 1.
"""

import cmath
import math

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, SIDES

_PAPER_GREY = 200


def ruling(shape: tuple[int, ...], random: RandomSource, is_exact: bool = False) -> Array:
    """The ink of squared, lined or dotted paper, uint8. Unless it `is_exact`, it is a little tilted and curved."""
    ink, spacing = np.zeros(shape, np.uint8), random.log_uniform(6, 34)
    kind = random.weighted({"squares": 6, "lines": 3, "dots": 1})
    tilt = 1 if is_exact else cmath.rect(1, random.uniform(-0.06, 0.06) * random.choice(0.3, 1, 2))
    radius, centre = math.hypot(*shape) / 2, complex(*shape[::-1]) / 2
    width = random.choice(1, 1, 1, 2) if spacing > 14 else 1
    offsets = np.arange(-radius, radius, spacing * (1.5 if kind == "lines" else 1))
    sag = 0 if is_exact else random.uniform(-6, 6)
    if kind == "dots":
        dots = centre + (offsets + 1j * offsets[:, None]).ravel() * tilt
        ink[dots.imag.astype(int).clip(0, shape[0] - 1), dots.real.astype(int).clip(0, shape[1] - 1)] = 255
        return cv2.dilate(ink, np.ones((2, 2), np.uint8))
    along = np.linspace(-radius, radius, 9)
    lines = along + 1j * (offsets[:, None] * (1 + sag * along / radius / 200) + sag * (along / radius) ** 2)
    for direction in (RIGHT, DOWN) if kind == "squares" else (random.choice(RIGHT, RIGHT, DOWN),):
        polylines(ink, list(centre + lines * tilt * direction), random.uniform(170, 255), width, smooth=True)
    if random.chance(0.35):  # a margin line, single or double, which is stronger than the rest
        ink = ink // 3 * 2
        margin = lines[random.integer(0, len(lines) - 1)] + np.array([0, random.choice(0, 3j)])[:, None]
        placed = centre + margin * tilt * random.choice(RIGHT, DOWN)
        polylines(ink, list(placed), 255, random.choice(1, 2), smooth=True)
    return ink


def margin_line(shape: tuple[int, ...], random: RandomSource) -> Array:
    """The ink of a single or a double line across the whole page, uint8. It may run through the figure."""
    ink = np.zeros(shape, np.uint8)
    direction = random.choice(DOWN, DOWN, DOWN, RIGHT) * cmath.rect(1, random.uniform(-0.04, 0.04))
    through = complex(*(side * random.uniform(0.03, 0.97) for side in shape[::-1]))
    offsets = np.array([0, random.choice(0, 0, random.uniform(3, 6))])
    lines = offsets[:, None] * 1j + np.array([-1, 1]) * math.hypot(*shape)
    polylines(ink, list(through + lines * direction), 255, random.choice(1, 1, 2), smooth=True)
    return ink


def surroundings(shape: tuple[int, ...], bounds: Box, random: RandomSource) -> Array:
    """A factor on the page's brightness. It shows a desk, a frame or holes outside `bounds`, and specks anywhere."""
    greys = np.full(shape, _PAPER_GREY, np.uint8)
    for side in SIDES:
        if random.chance(0.2):
            _draw_page_edge(greys, bounds, side, random)
    if random.chance(0.08):
        _draw_holes(greys, bounds, random.choice(*SIDES), random)
    for _ in range(random.choice(0, 0, 3, 12)):
        speck = random.uniform(0, shape[1]) + 1j * random.uniform(0, shape[0])
        polylines(greys, [speck + np.array([0, random.normal_point(1.2)])], random.uniform(60, 180), 1, smooth=True)
    return greys / np.float32(_PAPER_GREY)


def _draw_page_edge(greys: Array, bounds: Box, side: complex, random: RandomSource) -> None:
    """Past the edge lies either a desk, or the narrow frame of a whiteboard."""
    distance = _centre_to_side(bounds, side) + random.uniform(12, 45)
    edge = distance + np.linspace(-2000, 2000, 2) * (1j + random.uniform(-0.03, 0.03))
    beyond = np.r_[edge, edge[::-1] + random.choice(2000, 2000, random.uniform(1, 12))]
    polygon(greys, bounds.centre + side * beyond, random.uniform(15, 230), smooth=True)


def _draw_holes(greys: Array, bounds: Box, side: complex, random: RandomSource) -> None:
    radius, grey = random.log_uniform(2.5, 9), random.uniform(10, 130)
    row = radius * random.log_uniform(3, 20) * (np.arange(-30, 30) + random.uniform(0, 1)) * 1j
    hole = radius * np.exp(1j * np.linspace(0, math.tau, 16))
    for place in row + _centre_to_side(bounds, side) + radius + random.uniform(10, 35):
        polygon(greys, bounds.centre + side * place + hole, grey, smooth=True)


def _centre_to_side(bounds: Box, side: complex) -> float:
    return (bounds.width if side.real else bounds.height) / 2
