"""What lies between ink and file: the page and its rulings, the desk, the light, the lens and the JPEG."""

import cmath
import math

import cv2
import numpy as np

from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Box
from unrender.languages.dice import Dice
from unrender.program.language import Array


def photographed(ink: Array, bounds: Box, dice: Dice, rng: np.random.Generator) -> Array:
    """The ink on paper or a board, which is bare outside `bounds`."""
    pressure = _clouds(ink.shape, dice.one_of(3, 10, 60), rng) * dice.real(0, 0.3)
    strength = dice.ratio(0.3, 1) * 255 / max(int(ink.max()), 128)
    page = 1 - ink * np.float32(strength / 255) * (1 - abs(pressure)).clip(0.35, 1)
    if dice.chance(0.55):
        page *= 1 - ruling(ink.shape, dice) * np.float32(min(strength * dice.ratio(0.08, 0.7), 0.5) / 255)
    if dice.chance(0.15):
        page *= 1 - margin(ink.shape, dice) * np.float32(strength * dice.real(0.25, 0.9) / 255)
    if dice.chance(0.3):  # what shows through from the back, or was wiped off
        ghost = cv2.blur(np.roll(ink[::-1], dice.between(0, 300), 1), (dice.between(2, 6),) * 2)
        page *= 1 - ghost * np.float32(strength * dice.real(0.03, 0.16) / 255)
    page *= _surroundings(ink.shape, bounds, dice)
    if dice.chance(0.1):  # a blackboard
        page = 1 - page * np.float32(dice.real(0.65, 0.95))
    return recorded(lit(page * 255, dice, rng), dice, rng)


def screenshot(ink: Array, dice: Dice, rng: np.random.Generator) -> Array:
    page = 1 - ink * np.float32(dice.one_of(1, 1, dice.real(0.5, 1)) / 255)
    if dice.chance(0.12):
        page *= 1 - ruling(ink.shape, dice, is_level=True) * np.float32(dice.real(0.04, 0.2) / 255)
    if dice.chance(0.1):  # a window's bar or edge
        page[np.s_[:3] if dice.chance(0.5) else np.s_[:, :2]] = dice.real(0, 0.9)
    page *= np.float32(dice.one_of(255, 255, dice.real(200, 255)))
    page = 255 - page if dice.chance(0.25) else page
    return recorded(page, dice, rng) if dice.chance(0.4) else page.astype(np.uint8)


def ruling(shape: tuple[int, ...], dice: Dice, is_level: bool = False) -> Array:
    """Squares, lines or dots, perhaps with a margin."""
    lines, pitch = np.zeros(shape, np.uint8), dice.ratio(6, 34)
    kind = dice.weighted({"squares": 6, "lines": 3, "dots": 1})
    turn = 1 if is_level else cmath.rect(1, dice.real(-0.06, 0.06) * dice.one_of(0.3, 1, 2))
    reach, centre, width = (
        math.hypot(*shape) / 2,
        complex(*shape[::-1]) / 2,
        dice.one_of(1, 1, 1, 2) if pitch > 14 else 1,
    )
    offsets = np.arange(-reach, reach, pitch * (1.5 if kind == "lines" else 1))
    along, sag = np.linspace(-reach, reach, 9), 0 if is_level else dice.real(-6, 6)
    rows = along + 1j * (offsets[:, None] * (1 + sag * along / reach / 200) + sag * (along / reach) ** 2)
    for quarter in (1, 1j) if kind == "squares" else (dice.one_of(1, 1, 1j),) if kind == "lines" else ():
        polylines(lines, list(centre + rows * turn * quarter), dice.real(170, 255), width, smooth=True)
    if kind == "dots":
        dots = centre + (offsets + 1j * offsets[:, None]).ravel() * turn
        lines[dots.imag.astype(int).clip(0, shape[0] - 1), dots.real.astype(int).clip(0, shape[1] - 1)] = 255
        return cv2.dilate(lines, np.ones((2, 2), np.uint8))
    if dice.chance(0.35):
        lines = lines // 3 * 2
        margin = rows[dice.between(0, len(rows) - 1)] + np.array([0, dice.one_of(0, 3j)])[:, None]
        polylines(lines, list(centre + margin * turn * dice.one_of(1, 1j)), 255, dice.one_of(1, 2), smooth=True)
    return lines


def margin(shape: tuple[int, ...], dice: Dice) -> Array:
    """A line or two across the whole page, perhaps through the figure."""
    lines, down = np.zeros(shape, np.uint8), dice.one_of(1j, 1j, 1j, 1) * cmath.rect(1, dice.real(-0.04, 0.04))
    through = complex(*(side * dice.real(0.03, 0.97) for side in shape[::-1]))
    pair = np.array([0, dice.one_of(0, 0, dice.real(3, 6))])[:, None] * 1j + np.array([-1, 1]) * math.hypot(*shape)
    polylines(lines, list(through + pair * down), 255, dice.one_of(1, 1, 2), smooth=True)
    return lines


def lit(page: Array, dice: Dice, rng: np.random.Generator) -> Array:
    light = np.exp(_clouds(page.shape, dice.one_of(150, 400), rng) * np.float32(dice.real(0, 0.2)))
    if dice.chance(0.3):  # the shadow of a hand or a phone, or glare
        small = np.zeros((page.shape[0] // 4 + 1, page.shape[1] // 4 + 1), np.uint8)
        corners = rng.uniform(-0.3, 1.3, (4, 2)) * small.shape[::-1]
        polygon(small, corners[:, 0] + 1j * corners[:, 1], 255)
        shade = cv2.resize(cv2.blur(small, (dice.one_of(1, 3, 8, 20),) * 2), page.shape[::-1])
        light *= 1 - shade * np.float32(dice.real(-0.2, 0.55) / 255)
    return page * light * np.float32(dice.real(0.5, 1))


def recorded(page: Array, dice: Dice, rng: np.random.Generator) -> Array:
    if dice.chance(0.5):
        page = cv2.GaussianBlur(page, (5, 5), dice.real(0.4, 1.0))
    if dice.chance(0.25):  # a phone sharpens
        page = cv2.addWeighted(page, 1.7, cv2.blur(page, (5, 5)), -0.7, 0)
    if dice.chance(0.6):
        page = page + _clouds(page.shape, dice.one_of(1.5, 2.5), rng) * np.float32(dice.ratio(0.5, 4))
    greys: Array = page.clip(0, 255).astype(np.uint8)
    if dice.chance(0.15):
        small = cv2.resize(greys, None, fx=(share := dice.real(0.5, 0.85)), fy=share, interpolation=cv2.INTER_AREA)
        greys = cv2.resize(small, greys.shape[::-1], interpolation=cv2.INTER_CUBIC)
    if dice.chance(0.3):
        _, jpeg = cv2.imencode(".jpg", greys, (cv2.IMWRITE_JPEG_QUALITY, dice.between(35, 90)))
        greys = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return greys


def _clouds(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> Array:
    """Smooth noise of about unit size."""
    knots = rng.random((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32) * 3.4 - 1.7
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC if grain > 20 else cv2.INTER_LINEAR)


def _surroundings(shape: tuple[int, ...], bounds: Box, dice: Dice) -> Array:
    """A factor on the page's brightness: the desk or a board's frame past its edge, holes, and specks."""
    factor = np.full(shape, 200, np.uint8)
    for side in (1, 1j, -1, -1j):
        half = (bounds.width if side.real else bounds.height) / 2
        if dice.chance(0.2):
            edge = half + dice.real(12, 45) + np.linspace(-2000, 2000, 2) * (1j + dice.real(-0.03, 0.03))
            beyond = np.r_[edge, edge[::-1] + dice.one_of(2000, 2000, dice.real(1, 12))]
            polygon(factor, bounds.centre + side * beyond, dice.real(15, 230), smooth=True)
    if dice.chance(0.08):
        side, radius, grey = dice.one_of(1, 1j, -1, -1j), dice.ratio(2.5, 9), dice.real(10, 130)
        row = radius * dice.ratio(3, 20) * (np.arange(-30, 30) + dice.real(0, 1)) * 1j
        hole = radius * np.exp(1j * np.linspace(0, math.tau, 16))
        for place in row + (bounds.width if side.real else bounds.height) / 2 + radius + dice.real(10, 35):
            polygon(factor, bounds.centre + side * place + hole, grey, smooth=True)
    for _ in range(dice.one_of(0, 0, 3, 12)):
        at = dice.real(0, shape[1]) + 1j * dice.real(0, shape[0])
        polylines(factor, [at + np.array([0, dice.miss(1.2)])], dice.real(60, 180), 1, smooth=True)
    return factor / np.float32(200)
