"""A pen on a page: it takes lines in the draft's coordinates, and inks them with its style's wobble and tilt."""

import math

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.common import hand
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.sampling.inking.style import PenStyle

_DASH_POINTS_PER_UNIT = 2


class Pen:
    def __init__(self, style: PenStyle, random: RandomSource, bounds: Box, scale: float) -> None:
        """Makes a page that holds `bounds` with random margins, at `scale` pixels for each unit of the draft."""
        self.style, self.random, self._scale = style, random, scale
        max_margin = random.choice(4, 15, 40, 70)
        corners = np.array([complex(x, y) for x in (bounds.x1, bounds.x2) for y in (bounds.y1, bounds.y2)])
        top_left, bottom_right = Box.around(corners * style.tilt).grown(2 + 3 * style.unsteadiness).corners
        before, after = (complex(random.uniform(0, max_margin), random.uniform(0, max_margin)) for _ in range(2))
        self._origin = top_left - before
        size = (bottom_right + after - self._origin) * scale
        rows, columns = math.ceil(size.imag), math.ceil(size.real)
        self.page = hand.InkPage(rows, columns, subpixel_bits=3, antialiased=True, centred=False)
        self.page.pixels[:] = style.page_ink

    def on_page(self, points: Array) -> Array:
        """Takes points from the draft to the picture's pixels.

        The wobble depends on the place alone, so that edges which share a stretch still do.
        """
        if self.style.by_hand:
            waves = self.style.wobble
            points = points + sum(
                wave.amplitude * np.sin((points * wave.frequency).real + wave.phase) for wave in waves
            )
        return (points * self.style.tilt - self._origin) * self._scale

    def box_on_page(self, points: Array) -> Box:
        return Box.around(self.on_page(points).tolist())

    def error(self, deviation: float) -> complex:
        """A random offset, which grows with the hand's unsteadiness. It is 0 for a drawing program."""
        return self.random.normal_point(deviation * self.style.unsteadiness)

    def stroke(self, lines: list[Array], ink: float = 255, width_factor: float = 1) -> None:
        """A hand presses a little less hard on some strokes than on others."""
        if not lines:
            return
        on_page = np.split(self.on_page(np.concatenate(lines)), np.cumsum(list(map(len, lines)))[:-1])
        pressure = self.random.uniform(1 - 0.25 * self.style.unsteadiness, 1)
        width = round(self.style.width * width_factor * self._scale * hand.OVERSAMPLE - 0.6)
        self.page.stroke(on_page, ink * pressure, max(1, width))

    def fill(self, outline: Array, ink: float) -> None:
        self.page.fill(self.on_page(outline), ink)

    def stamp(self, ink: Array, box: Box, is_light: bool = False) -> Box:
        """Stretches a uint8 picture of ink over the box, and returns that box in the picture's pixels.

        What `is_light` is cut out of the ink under it. A stamp stays upright, whatever the style's tilt.
        """
        box = Box.at(self.on_page(np.array([box.centre]))[0], box.width * self._scale, box.height * self._scale)
        x1, y1, x2, y2 = (max(round(hand.OVERSAMPLE * side), 0) for side in box)
        if (area := self.page.pixels[y1:y2, x1:x2]).size:
            ink = cv2.resize(ink, area.shape[::-1], interpolation=cv2.INTER_AREA)
            area[:] = cv2.subtract(area, ink) if is_light else np.maximum(area, ink)
        return box

    def dashes(self, line: Array, dotted: bool = False) -> list[Array]:
        """Cuts a line into dashes or dots. Each is shortened by the pen's width, which its round ends add again."""
        style, line = self.style, resampled(line, 1 / _DASH_POINTS_PER_UNIT)
        start, spans = 0.0, []
        while start < len(line) - 1:
            unevenness = 1 + self.random.uniform(-0.25, 0.25) * style.unsteadiness
            period = _DASH_POINTS_PER_UNIT * (2 * style.width + 1.5 if dotted else style.dash_period) * unevenness
            length = max(style.dash_share * period * (not dotted) - _DASH_POINTS_PER_UNIT * style.width, 2)
            spans.append((int(start), min(int(start + length), len(line)) - 1))
            start += period
        return hand.dashes(line, spans)
