"""What lies between ink and file: the page and its rulings, the desk, the light, the lens and the JPEG."""

import cmath
import math

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Box


def photographed(ink: Array, bounds: Box, random: RandomSource, rng: np.random.Generator) -> Array:
    """The ink on paper or a board, which is bare outside `bounds`."""
    pressure = _clouds(ink.shape, random.choice(3, 10, 60), rng) * random.uniform(0, 0.3)
    strength = random.log_uniform(0.3, 1) * 255 / max(int(ink.max()), 128)
    page = 1 - ink * np.float32(strength / 255) * (1 - abs(pressure)).clip(0.35, 1)
    if random.chance(0.55):
        page *= 1 - ruling(ink.shape, random) * np.float32(min(strength * random.log_uniform(0.08, 0.7), 0.5) / 255)
    if random.chance(0.15):
        page *= 1 - margin(ink.shape, random) * np.float32(strength * random.uniform(0.25, 0.9) / 255)
    if random.chance(0.3):  # what shows through from the back, or was wiped off
        ghost = cv2.blur(np.roll(ink[::-1], random.integer(0, 300), 1), (random.integer(2, 6),) * 2)
        page *= 1 - ghost * np.float32(strength * random.uniform(0.03, 0.16) / 255)
    page *= _surroundings(ink.shape, bounds, random)
    if random.chance(0.1):  # a blackboard
        page = 1 - page * np.float32(random.uniform(0.65, 0.95))
    return recorded(lit(page * 255, random, rng), random, rng)


def screenshot(ink: Array, random: RandomSource, rng: np.random.Generator) -> Array:
    page = 1 - ink * np.float32(random.choice(1, 1, random.uniform(0.5, 1)) / 255)
    if random.chance(0.12):
        page *= 1 - ruling(ink.shape, random, is_level=True) * np.float32(random.uniform(0.04, 0.2) / 255)
    if random.chance(0.1):  # a window's bar or edge
        page[np.s_[:3] if random.chance(0.5) else np.s_[:, :2]] = random.uniform(0, 0.9)
    page *= np.float32(random.choice(255, 255, random.uniform(200, 255)))
    page = 255 - page if random.chance(0.25) else page
    return recorded(page, random, rng) if random.chance(0.4) else page.astype(np.uint8)


def ruling(shape: tuple[int, ...], random: RandomSource, is_level: bool = False) -> Array:
    """Squares, lines or dots, perhaps with a margin."""
    lines, pitch = np.zeros(shape, np.uint8), random.log_uniform(6, 34)
    kind = random.weighted({"squares": 6, "lines": 3, "dots": 1})
    turn = 1 if is_level else cmath.rect(1, random.uniform(-0.06, 0.06) * random.choice(0.3, 1, 2))
    reach, centre, width = (
        math.hypot(*shape) / 2,
        complex(*shape[::-1]) / 2,
        random.choice(1, 1, 1, 2) if pitch > 14 else 1,
    )
    offsets = np.arange(-reach, reach, pitch * (1.5 if kind == "lines" else 1))
    along, sag = np.linspace(-reach, reach, 9), 0 if is_level else random.uniform(-6, 6)
    rows = along + 1j * (offsets[:, None] * (1 + sag * along / reach / 200) + sag * (along / reach) ** 2)
    for quarter in (1, 1j) if kind == "squares" else (random.choice(1, 1, 1j),) if kind == "lines" else ():
        polylines(lines, list(centre + rows * turn * quarter), random.uniform(170, 255), width, smooth=True)
    if kind == "dots":
        dots = centre + (offsets + 1j * offsets[:, None]).ravel() * turn
        lines[dots.imag.astype(int).clip(0, shape[0] - 1), dots.real.astype(int).clip(0, shape[1] - 1)] = 255
        return cv2.dilate(lines, np.ones((2, 2), np.uint8))
    if random.chance(0.35):
        lines = lines // 3 * 2
        margin = rows[random.integer(0, len(rows) - 1)] + np.array([0, random.choice(0, 3j)])[:, None]
        polylines(lines, list(centre + margin * turn * random.choice(1, 1j)), 255, random.choice(1, 2), smooth=True)
    return lines


def margin(shape: tuple[int, ...], random: RandomSource) -> Array:
    """A line or two across the whole page, perhaps through the figure."""
    lines, down = np.zeros(shape, np.uint8), random.choice(1j, 1j, 1j, 1) * cmath.rect(1, random.uniform(-0.04, 0.04))
    through = complex(*(side * random.uniform(0.03, 0.97) for side in shape[::-1]))
    pair = np.array([0, random.choice(0, 0, random.uniform(3, 6))])[:, None] * 1j + np.array([-1, 1]) * math.hypot(
        *shape
    )
    polylines(lines, list(through + pair * down), 255, random.choice(1, 1, 2), smooth=True)
    return lines


def lit(page: Array, random: RandomSource, rng: np.random.Generator) -> Array:
    light = np.exp(_clouds(page.shape, random.choice(150, 400), rng) * np.float32(random.uniform(0, 0.2)))
    if random.chance(0.3):  # the shadow of a hand or a phone, or glare
        small = np.zeros((page.shape[0] // 4 + 1, page.shape[1] // 4 + 1), np.uint8)
        corners = rng.uniform(-0.3, 1.3, (4, 2)) * small.shape[::-1]
        polygon(small, corners[:, 0] + 1j * corners[:, 1], 255)
        shade = cv2.resize(cv2.blur(small, (random.choice(1, 3, 8, 20),) * 2), page.shape[::-1])
        light *= 1 - shade * np.float32(random.uniform(-0.2, 0.55) / 255)
    return page * light * np.float32(random.uniform(0.5, 1))


def recorded(page: Array, random: RandomSource, rng: np.random.Generator) -> Array:
    if random.chance(0.5):
        page = cv2.GaussianBlur(page, (5, 5), random.uniform(0.4, 1.0))
    if random.chance(0.25):  # a phone sharpens
        page = cv2.addWeighted(page, 1.7, cv2.blur(page, (5, 5)), -0.7, 0)
    if random.chance(0.6):
        page = page + _clouds(page.shape, random.choice(1.5, 2.5), rng) * np.float32(random.log_uniform(0.5, 4))
    greys: Array = page.clip(0, 255).astype(np.uint8)
    if random.chance(0.15):
        small = cv2.resize(greys, None, fx=(share := random.uniform(0.5, 0.85)), fy=share, interpolation=cv2.INTER_AREA)
        greys = cv2.resize(small, greys.shape[::-1], interpolation=cv2.INTER_CUBIC)
    if random.chance(0.3):
        _, jpeg = cv2.imencode(".jpg", greys, (cv2.IMWRITE_JPEG_QUALITY, random.integer(35, 90)))
        greys = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return greys


def _clouds(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> Array:
    """Smooth noise of about unit size."""
    knots = rng.random((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32) * 3.4 - 1.7
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC if grain > 20 else cv2.INTER_LINEAR)


def _surroundings(shape: tuple[int, ...], bounds: Box, random: RandomSource) -> Array:
    """A factor on the page's brightness: the desk or a board's frame past its edge, holes, and specks."""
    factor = np.full(shape, 200, np.uint8)
    for side in (1, 1j, -1, -1j):
        half = (bounds.width if side.real else bounds.height) / 2
        if random.chance(0.2):
            edge = half + random.uniform(12, 45) + np.linspace(-2000, 2000, 2) * (1j + random.uniform(-0.03, 0.03))
            beyond = np.r_[edge, edge[::-1] + random.choice(2000, 2000, random.uniform(1, 12))]
            polygon(factor, bounds.centre + side * beyond, random.uniform(15, 230), smooth=True)
    if random.chance(0.08):
        side, radius, grey = random.choice(1, 1j, -1, -1j), random.log_uniform(2.5, 9), random.uniform(10, 130)
        row = radius * random.log_uniform(3, 20) * (np.arange(-30, 30) + random.uniform(0, 1)) * 1j
        hole = radius * np.exp(1j * np.linspace(0, math.tau, 16))
        for place in row + (bounds.width if side.real else bounds.height) / 2 + radius + random.uniform(10, 35):
            polygon(factor, bounds.centre + side * place + hole, grey, smooth=True)
    for _ in range(random.choice(0, 0, 3, 12)):
        at = random.uniform(0, shape[1]) + 1j * random.uniform(0, shape[0])
        polylines(factor, [at + np.array([0, random.normal_point(1.2)])], random.uniform(60, 180), 1, smooth=True)
    return factor / np.float32(200)
