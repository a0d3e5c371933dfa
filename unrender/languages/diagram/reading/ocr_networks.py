"""Runs PP-OCR's two networks: a detector that finds words, and a recogniser that reads one line.

The model files come in RapidOCR's wheel. RapidOCR itself is not imported, since that takes longer than a solve, and
its engine keeps each call's settings where all threads see them. Nothing here changes once it is loaded.
"""

import math
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Box

_DETECTOR, _RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
_DETECTOR_MAX_SIDE, _DETECTOR_STRIDE = 736, 32
_MIN_PIXEL_PROBABILITY, _MIN_WORD_PROBABILITY = 0.2, 0.3
_MIN_CORE_SIDE, _MIN_WORD_SIDE = 3, 5
"""In the detector's pixels. It marks only the core of a word."""
_MARGIN_RATIO = 1.6
"""A word reaches beyond its core by this times the core's area over its perimeter."""
_LINE_HEIGHT, _MIN_LINE_WIDTH = 48, 96
"""Of the recogniser's input. A shorter line is padded."""
_BLANK = 0
"""The recogniser's class for a step with no new character."""
_LOADING = Lock()


class Recognition(NamedTuple):
    text: str
    confidence: float


class OcrNetworks:
    """Pictures are uint8 greys [row, column], black on white. Any number of threads may use one instance."""

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import
        import onnxruntime
        import pyclipper

        onnxruntime.set_default_logger_severity(3)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the inputs are small, and idle threads would spin
        options.enable_cpu_mem_arena = False
        self._detector, self._recogniser = (
            onnxruntime.InferenceSession(str(folder / name), options, ["CPUExecutionProvider"])
            for name in (_DETECTOR, _RECOGNISER)
        )
        self._characters = ["", *self._recogniser.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        self._clipper = pyclipper

    def word_boxes(self, page: Array) -> list[Box]:
        """The boxes around the words or lines of the page, in whole pixels."""
        shrink = min(_DETECTOR_MAX_SIDE / max(page.shape), 1)
        size = [_DETECTOR_STRIDE * max(round(int(side * shrink) / _DETECTOR_STRIDE), 1) for side in page.shape[::-1]]
        probabilities = self._detector.run(None, {"x": _as_input(cv2.resize(page, size))})[0][0, 0]
        is_core = (probabilities > _MIN_PIXEL_PROBABILITY).view(np.uint8)
        page_size, boxes = np.array(page.shape[::-1], np.float32), []
        for contour in cv2.findContours(is_core, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if (corners := self._word_around(contour, probabilities)) is not None:
                corners = (corners / np.array(size, np.float32) * page_size).round().clip(0, page_size - 1)
                boxes.append(Box(*corners.min(0).tolist(), *corners.max(0).tolist()))
        return sorted(boxes)

    def _word_around(self, contour: Array, probabilities: Array) -> Array | None:
        """The corners [4, (x, y)] of the word with that core, or None if the core is too thin or too faint."""
        core = cv2.minAreaRect(contour)
        (width, height), corners = core[1], cv2.boxPoints(core).astype(np.int32)
        mask = cv2.fillPoly(np.zeros(probabilities.shape, np.uint8), [corners], 1)
        if min(width, height) < _MIN_CORE_SIDE or cv2.mean(probabilities, mask)[0] < _MIN_WORD_PROBABILITY:
            return None
        offset = self._clipper.PyclipperOffset()
        offset.AddPath(corners.tolist(), self._clipper.JT_ROUND, self._clipper.ET_CLOSEDPOLYGON)
        outlines = offset.Execute(_MARGIN_RATIO * width * height / (2 * (width + height)))
        word = cv2.minAreaRect(np.concatenate(outlines).astype(np.int32))
        return cv2.boxPoints(word) if min(word[1]) >= _MIN_WORD_SIDE else None

    def recognise(self, line: Array) -> Recognition:
        """Reads one line, by greedy CTC decoding. The confidence is the mean probability of its characters."""
        exact_width = _LINE_HEIGHT * (line.shape[1] / len(line))
        padded_width = max(int(exact_width), _MIN_LINE_WIDTH)
        width = min(math.ceil(exact_width), padded_width)
        batch = np.zeros((1, 3, _LINE_HEIGHT, padded_width), np.float32)
        batch[..., :width] = _as_input(cv2.resize(line, (width, _LINE_HEIGHT)))
        probabilities = self._recogniser.run(None, {"x": batch})[0][0]  # [step, class]
        classes = probabilities.argmax(1)
        steps = np.flatnonzero((classes != _BLANK) & (np.diff(classes, prepend=_BLANK) != 0))
        if not len(steps):
            return Recognition("", 0.0)
        text = "".join(self._characters[index] for index in classes[steps])
        return Recognition(text, float(probabilities[steps, classes[steps]].mean()))


def networks() -> OcrNetworks:
    """The one instance, which the first caller loads."""
    with _LOADING:
        return _loaded()


@cache
def _loaded() -> OcrNetworks:
    spec = find_spec("rapidocr")
    folder = Path(spec.origin).with_name("models") if spec and spec.origin else None
    if not folder or not all((folder / name).is_file() for name in (_DETECTOR, _RECOGNISER)):
        raise UnrenderError("this RapidOCR has other models; install Unrender's version of it, or give --no-ocr")
    try:
        return OcrNetworks(folder)
    except ImportError as error:
        raise UnrenderError(f"the ocr extra is broken ({error}); install it again, or give --no-ocr") from None


def _as_input(greys: Array) -> Array:
    """float32 [1, colour, row, column], from -1 for black to 1 for white."""
    return np.tile((greys.astype(np.float32) / 255 - 0.5) * 2, (1, 3, 1, 1))
