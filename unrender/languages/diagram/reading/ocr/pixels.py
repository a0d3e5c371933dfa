"""Prepares a line of text for a recogniser, in the same way for training and for reading."""

import cv2
import numpy as np

from unrender.arrays import Array

STRETCH = 1.35
"""Our recogniser takes a line this much wider than it is, so that narrow letters get a step of their own."""


def at_full_contrast(line: Array) -> Array:
    """Dark text on lighter paper, with its ink made black and its paper white."""
    ink, paper = np.percentile(line, (0.5, 70))
    return (255 * np.clip((line - ink) / max(paper - ink, 24), 0, 1)).astype(np.uint8) if paper > ink else line


def as_input(line: Array, height: int, width: int) -> Array:
    """float32 [row, column] of that size, from -1 for black to 1 for white."""
    method = cv2.INTER_AREA if len(line) > height else cv2.INTER_CUBIC
    return cv2.resize(line, (width, height), interpolation=method).astype(np.float32) / 127.5 - 1
