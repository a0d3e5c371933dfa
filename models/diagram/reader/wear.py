"""What happens to a line between the pen and the recogniser: it is bent, cut out with some clutter, and blurred."""

from random import Random

import cv2
import numpy as np

from unrender.arrays import Array


def trimmed(ink: Array) -> Array:
    x, y, width, height = cv2.boundingRect((ink > 90).view(np.uint8))
    return ink[y : y + height, x : x + width] if width else ink[:8, :8]


class Wear:
    """Takes ink, from 0 to 255, and gives greys."""

    def __init__(self, rng: Random) -> None:
        self._rng, self._noise = rng, np.random.default_rng(rng.getrandbits(32))

    def of_real(self, ink: Array) -> Array:
        """A real word already has its margins and its clutter."""
        rng = self._rng
        if rng.random() < 0.75:
            ink = self._bent(ink, 0.8, margin=0)
        ink = self._with_pen_changed(ink) if rng.random() < 0.25 else ink
        top, bottom, left, right = (max(rng.randint(-4, 5), 0) for _ in range(4))
        ink = np.pad(ink, ((top, bottom), (left, right)))
        if rng.random() < 0.12:
            self._add_outline(ink)
        return self._photographed(ink, rng.uniform(18, 60), is_noisy=rng.random() < 0.3)

    def of_synthetic(self, ink: Array, *, is_written: bool) -> Array:
        rng, ink = self._rng, trimmed(ink)
        if is_written or rng.random() < 0.1:
            ink = self._bent(ink, 1.2 if is_written else 0.3, margin=14)
        if rng.random() < (0.5 if is_written else 0.15):
            ink = self._with_pen_changed(np.pad(ink, 2), may_thin=is_written)
        ink = trimmed(ink)
        height: float = max(len(ink), 18)
        top, bottom = (round(height * rng.uniform(0.02, 0.22) + (height - len(ink)) / 2) for _ in range(2))
        left, right = (round(height * rng.uniform(0.03, 0.35)) for _ in range(2))
        ink = np.pad(ink, ((top, bottom), (left, right)))
        if rng.random() < 0.25:
            self._add_clutter(ink)
        elif rng.random() < 0.14 and ink.shape[1] > 1.5 * len(ink):
            self._add_outline(ink)
        height = rng.uniform(18, 50) if is_written else rng.uniform(9, 22) if rng.random() < 0.5 else 48
        return self._photographed(ink, height * max(len(ink) / 50, 1), is_noisy=rng.random() < 0.2 + 0.3 * is_written)

    def scribble(self) -> Array:
        """Hatching, a scrawl, or an arrowhead: ink that is no text."""
        rng = self._rng
        ink, kind = np.zeros((60, rng.randint(45, 130)), np.uint8), rng.random()
        size, count = np.array(ink.shape[::-1]), rng.randint(9, 26)
        if kind < 0.45:
            along, across = np.linspace(0.1, 0.9, count), np.arange(count) % 2 - 0.5
            bulge = np.sin(np.pi * along) ** rng.choice((0, 0.6))
            points = np.column_stack([along + rng.uniform(-0.4, 0.4) * across, 0.5 + 0.9 * across * bulge])
            points = points[:, :: rng.choice((1, 1, -1))] + self._noise.normal(0, 0.025, (count, 2))
        elif kind < 0.75:
            points = self._noise.uniform(0.05, 0.95, (count, 2))
        else:
            head = np.array([[-0.5, 0], [0.4, 0], [0, 0.2], [0, -0.2], [0.4, 0]])
            points = head @ cv2.getRotationMatrix2D((0, 0), rng.uniform(20, 340), 1)[:, :2] + 0.5
            cv2.fillPoly(ink, [(points[1:] * size).astype(np.int32)], 255)
        cv2.polylines(ink, [(points * size).astype(np.int32)], False, 255, rng.randint(1, 4), cv2.LINE_AA)
        return ink

    def _bent(self, ink: Array, amount: float, margin: int) -> Array:
        """Slanted, turned a little, and warped by a smooth random field."""
        ink = np.pad(ink, margin)
        height, width = ink.shape
        ys, xs = np.indices(ink.shape, np.float32)
        coarse = self._noise.normal(0, amount * height / 55, (4, max(3 * width // height, 2) + 1, 2))
        field = cv2.resize(coarse.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
        slant, turn = self._rng.gauss(0, 0.15 * amount), self._rng.gauss(0, amount * min(0.05, 0.1 * height / width))
        from_xs, from_ys = xs + slant * (ys - height / 2) + field[..., 0], ys + turn * (xs - width / 2) + field[..., 1]
        return cv2.remap(ink, from_xs, from_ys, cv2.INTER_LINEAR)

    def _with_pen_changed(self, ink: Array, *, may_thin: bool = True) -> Array:
        kernel: Array = np.ones((2, 2), np.uint8)
        if may_thin and self._rng.random() < 0.5:
            thin = cv2.erode(ink, kernel)
            return thin if thin.sum() > 0.55 * ink.sum() else ink
        if may_thin and np.mean(ink > 128) < 0.14 and self._rng.random() < 0.6:  # a marker in place of a thin pen
            kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (self._rng.randint(3, 4),) * 2)
        return cv2.dilate(ink, kernel)

    def _add_clutter(self, ink: Array) -> None:
        """An underline or a piece of an outline, the tips of the next line's letters, or ruled paper."""
        rng, (height, width), layer = self._rng, ink.shape, np.zeros_like(ink)
        kind = rng.random()
        if kind < 0.35:
            y = rng.choice((rng.randint(0, 1), height - rng.randint(1, 4), height - rng.randint(1, 4)))
            cv2.line(layer, (0, y), (width, y + rng.randint(-2, 2)), 255, rng.randint(1, 2), cv2.LINE_AA)
        elif kind < 0.6:
            x, y, reach = rng.choice((0, width)), rng.choice((0, height)), rng.randint(4, height // 3 + 4)
            ends = (x, abs(y - 2 * reach)), (abs(x - reach), y)
            cv2.line(layer, *ends, 255, rng.randint(1, 3), cv2.LINE_AA)
        elif kind < 0.8:
            rows = rng.randint(3, height // 5 + 3)
            layer[:rows] = np.roll(ink, rng.randrange(width), 1)[height // 2 : height // 2 + rows]
            layer = layer[:: rng.choice((1, -1))]
        else:
            pitch = rng.randint(16, 45)
            layer[rng.randrange(pitch) :: pitch] = layer[:, rng.randrange(pitch) :: pitch] = rng.randint(40, 130)
        np.maximum(ink, layer, out=ink)

    def _add_outline(self, ink: Array) -> None:
        """A line from top to bottom that touches the first or last letter, or the gap where it was painted out."""
        rng, (height, width) = self._rng, ink.shape
        x, lean, bulge = height * rng.uniform(0.05, 0.45), rng.gauss(0, 0.25), rng.uniform(0, 0.5)
        downs = np.linspace(-0.6, 0.6, 9)
        xs = x + height * (lean * downs + bulge * downs**2)
        points = np.column_stack([xs if rng.random() < 0.5 else width - xs, height * (downs + 0.5)])
        thickness = max(round(height * rng.uniform(0.03, 0.08)), 1)
        cv2.polylines(ink, [points.round().astype(np.int32)], False, rng.choice((0, 255)), thickness, cv2.LINE_AA)

    def _photographed(self, ink: Array, height: float, *, is_noisy: bool) -> Array:
        rng = self._rng
        if height < len(ink):
            size = max(round(ink.shape[1] * height / len(ink)), 2), round(height)
            ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)
        greys: Array = 255 - 255 * (ink / np.float32(255)) ** rng.uniform(0.7, 1.4)
        if not is_noisy:
            return greys.astype(np.uint8)
        greys = cv2.GaussianBlur(greys, (0, 0), rng.uniform(0.3, 0.3 + len(ink) / 50))
        greys = 0.8 * greys + 25 + self._noise.normal(0, rng.uniform(0, 7), greys.shape)
        quality = [cv2.IMWRITE_JPEG_QUALITY, rng.randint(35, 90)]
        encoded = cv2.imencode(".jpg", greys.clip(0, 255).astype(np.uint8), quality)[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
