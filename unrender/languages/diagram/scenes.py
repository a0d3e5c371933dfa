"""Tells a photograph of a scene from a picture of something drawn."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ink import dark_on_light
from unrender.languages.diagram.scale import scaled

_PIXELS = 160_000
_STROKE, _NEIGHBOURHOOD = np.ones((7, 7), np.uint8), np.ones((5, 5), np.uint8)
_MIN_ROUGHNESS = 12
"""Levels of grey within a neighbourhood."""
_MAX_ROUGH_SHARE = 0.25
"""Printed and photographed diagrams stay under 0.15."""


def looks_like_scene(greys: Array) -> bool:
    """Once its strokes are wiped off, a drawing is smooth nearly everywhere, whatever its paper, fills and light."""
    small = dark_on_light(scaled(greys, min(1, (_PIXELS / greys.size) ** 0.5)))
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _STROKE)
    return bool(
        (cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, _NEIGHBOURHOOD) > _MIN_ROUGHNESS).mean() > _MAX_ROUGH_SHARE
    )
