"""Reads the text in a box of a picture, with the models that come in RapidOCR's wheel."""

import re
from importlib.util import find_spec

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.reading.ocr_networks import Recognition, networks
from unrender.languages.diagram.scale import scaled

_SURE_CONFIDENCE = 0.9
_MIN_CONFIDENCE = 0.4
_CHINESE = re.compile("[\\u2e80-\\u9fff]")
"""The model takes arrowheads and scrawls for these characters, so they are kept only if it is sure."""
_CROP_AREA, _CROP_MAX_SIDE = 40_000, 900
"""Pixels. A box is scaled to this area for the detector, unless it would then be longer than that."""


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def read(greys: Array, box: Box) -> str:
    """The text in the box, with line breaks, or "" if nothing can be read. In a tall box it may run up or down."""
    x1, y1, x2, y2 = (max(0, round(side)) for side in box.grown(1 + 0.06 * min(box.width, box.height)))
    crop = greys[y1:y2, x1:x2]
    if min(crop.shape) < 4 or np.ptp(crop) < 16:
        return ""
    crop = _black_on_white(scaled(crop, min((_CROP_AREA / crop.size) ** 0.5, _CROP_MAX_SIDE / max(crop.shape))))
    best, (height, width) = _read_block(crop), crop.shape
    if height > 1.2 * width and (best.confidence < _SURE_CONFIDENCE or height > 2 * width):
        turned = [_read_block(np.ascontiguousarray(np.rot90(crop, turns))) for turns in (-1, 1)]
        best = max([best, *(reading for reading in turned if len(reading.text) > 1)], key=_preference)
    return best.text if best.confidence >= _MIN_CONFIDENCE else ""


def _preference(reading: Recognition) -> float:
    """The confidence, with a bonus for long lines. Text that is read the wrong way falls into lone letters."""
    return reading.confidence + 0.03 * min(max(map(len, reading.text.split("\n"))), 6)


def _black_on_white(crop: Array) -> Array:
    """Most of a box is paper, so the ink is whichever extreme lies farther from the median."""
    dark, paper, light = np.percentile(crop, (1, 50, 99))
    ink = dark if paper - dark >= light - paper else light
    return (255 * np.clip((crop - ink) / (paper - ink or 1), 0, 1)).astype(np.uint8)


def _read_block(crop: Array) -> Recognition:
    """Finds the lines of text in a crop, and reads each."""
    page = cv2.copyMakeBorder(crop, 16, 16, 16, 16, cv2.BORDER_CONSTANT, value=255)
    words = networks().word_boxes(page)
    line_crops = [page[int(box.y1) : int(box.y2) + 1, int(box.x1) : int(box.x2) + 1] for box in _line_boxes(words)]
    if len(line_crops) < 2:  # the detector misses lone letters, and clips the ends of a line
        line_crops = [page[10:-10, 6:-6]]
    lines = [line for line in map(_read_line, line_crops) if line.text]
    if not lines:
        return Recognition("", 0.0)
    confidence = np.average([line.confidence for line in lines], weights=[len(line.text) for line in lines])
    return Recognition("\n".join(line.text for line in lines), float(confidence))


def _line_boxes(words: list[Box]) -> list[Box]:
    """Merges the boxes that are level with each other, and gives the lines from the top."""
    lines: list[Box] = []
    for box in sorted(words, key=lambda word: word.centre.imag):
        if lines and box.centre.imag - lines[-1].centre.imag < 0.45 * min(box.height, lines[-1].height):
            box = Box.around([*lines.pop().corners, *box.corners])
        lines.append(box)
    return lines


def _read_line(crop: Array) -> Recognition:
    text, confidence = networks().recognise(crop)
    return Recognition((text if confidence >= _SURE_CONFIDENCE else _CHINESE.sub("", text)).strip(), confidence)
