"""Turns ink into a picture file's greys, as a photograph or as a screenshot.

`ink` is uint8 [row, column], where 0 is paper. A `page` is float32 brightness of the same shape.
"""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.common import hand
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.executor import polygon
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.sampling import paper


def photographed(ink: Array, bounds: Box, random: RandomSource, rng: np.random.Generator) -> Array:
    """A photograph of the ink on paper, a whiteboard or a blackboard. The figure lies within `bounds`."""
    pressure = _smooth_noise(ink.shape, random.choice(3, 10, 60), rng) * random.uniform(0, 0.3)
    strength = random.log_uniform(0.3, 1) * 255 / max(int(ink.max()), 128)
    page = 1 - ink * np.float32(strength / 255) * (1 - abs(pressure)).clip(0.35, 1)
    if random.chance(0.55):
        ruling = paper.ruling(ink.shape, random)
        page *= 1 - ruling * np.float32(min(strength * random.log_uniform(0.08, 0.85), 0.55) / 255)
    if random.chance(0.15):
        page *= 1 - paper.margin_line(ink.shape, random) * np.float32(strength * random.uniform(0.25, 0.9) / 255)
    if random.chance(0.3):  # what shows through from the back, or was wiped off
        ghost = cv2.blur(np.roll(ink[::-1], random.integer(0, 300), 1), (random.integer(2, 6),) * 2)
        page *= 1 - ghost * np.float32(strength * random.uniform(0.03, 0.16) / 255)
    page *= paper.surroundings(ink.shape, bounds, random)
    if random.chance(0.1):  # a blackboard
        page = 1 - page * np.float32(random.uniform(0.65, 0.95))
    return recorded(unevenly_lit(page * 255, random, rng), random, rng)


def screenshot(ink: Array, random: RandomSource, rng: np.random.Generator) -> Array:
    """The ink on an even background, which is dark one time in four."""
    page = 1 - ink * np.float32(random.choice(1, 1, random.uniform(0.5, 1)) / 255)
    if random.chance(0.12):
        page *= 1 - paper.ruling(ink.shape, random, is_exact=True) * np.float32(random.uniform(0.04, 0.2) / 255)
    if random.chance(0.1):  # a window's bar or edge
        page[np.s_[:3] if random.chance(0.5) else np.s_[:, :2]] = random.uniform(0, 0.9)
    page *= np.float32(random.choice(255, 255, random.uniform(200, 255)))
    page = 255 - page if random.chance(0.25) else page
    return recorded(page, random, rng) if random.chance(0.4) else page.astype(np.uint8)


def unevenly_lit(page: Array, random: RandomSource, rng: np.random.Generator) -> Array:
    light = np.exp(_smooth_noise(page.shape, random.choice(150, 400), rng) * np.float32(random.uniform(0, 0.2)))
    if random.chance(0.3):  # the shadow of a hand or a phone, or glare
        small = np.zeros((page.shape[0] // 4 + 1, page.shape[1] // 4 + 1), np.uint8)
        corners = rng.uniform(-0.3, 1.3, (4, 2)) * small.shape[::-1]
        polygon(small, corners[:, 0] + 1j * corners[:, 1], 255)
        shade = cv2.resize(cv2.blur(small, (random.choice(1, 3, 8, 20),) * 2), page.shape[::-1])
        light *= 1 - shade * np.float32(random.uniform(-0.2, 0.55) / 255)
    return page * light * np.float32(min(random.uniform(0.5, 1), 1.1 / light.max()))


def recorded(page: Array, random: RandomSource, rng: np.random.Generator) -> Array:
    """The page as uint8 greys, perhaps blurred, sharpened, noisy, at a low resolution or saved as a JPEG."""
    if random.chance(0.3):
        page = cv2.GaussianBlur(page, (5, 5), random.uniform(0.4, 1.0))
    if random.chance(0.25):  # a phone sharpens
        page = cv2.addWeighted(page, 1.7, cv2.blur(page, (5, 5)), -0.7, 0)
    if random.chance(0.6):
        page = page + _smooth_noise(page.shape, random.choice(1.5, 2.5), rng) * np.float32(random.log_uniform(0.5, 4))
    greys: Array = page.clip(0, 255).astype(np.uint8)
    if random.chance(0.1):
        greys = hand.at_low_resolution(greys, random.uniform(0.5, 0.85))
    if random.chance(0.3):
        greys = hand.through_jpeg(greys, random.integer(35, 90))
    return greys


def _smooth_noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> Array:
    """Noise of about unit size, which changes over about `grain` pixels."""
    knots = rng.random((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32) * 3.4 - 1.7
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC if grain > 20 else cv2.INTER_LINEAR)
