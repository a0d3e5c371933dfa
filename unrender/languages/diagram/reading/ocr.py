"""Reads the text in a box of a picture, with the models that come in RapidOCR's wheel."""

import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.reading.ink import scaled

_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
_SURE, _LEAST_SCORE = 0.9, 0.4
_CHINESE = re.compile("[\\u2e80-\\u9fff]")
"""The model takes arrowheads and scrawls for these, so it must be sure of them."""
_AREA, _LONGEST = 40_000, 900
"""Pixels, in a block as the detector sees it."""


class _Reading(NamedTuple):
    text: str
    score: float


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def read(greys: Array, box: Box) -> str:
    """With a line break between its lines. It is empty if nothing there can be read."""
    x1, y1, x2, y2 = (max(0, round(side)) for side in box.grown(1 + 0.06 * min(box.width, box.height)))
    crop = greys[y1:y2, x1:x2]
    if min(crop.shape) < 4 or np.ptp(crop) < 16:
        return ""
    block = _black_on_white(scaled(crop, min((_AREA / crop.size) ** 0.5, _LONGEST / max(crop.shape))))
    best = _block(block)
    if len(block) > 1.2 * block.shape[1] and (best.score < _SURE or len(block) > 2 * block.shape[1]):
        turned = [_block(np.ascontiguousarray(np.rot90(block, turns))) for turns in (-1, 1)]
        best = max([best, *(each for each in turned if len(each.text) > 1)], key=_worth)
    return best.text if best.score >= _LEAST_SCORE else ""


def _worth(reading: _Reading) -> float:
    return reading.score + 0.03 * min(max(map(len, reading.text.split("\n"))), 6)


def _black_on_white(crop: Array) -> Array:
    """Most of a box is paper, so the ink is whichever extreme lies farther from the median."""
    dark, paper, light = np.percentile(crop, (1, 50, 99))
    ink = dark if paper - dark >= light - paper else light
    return (255 * np.clip((crop - ink) / (paper - ink or 1), 0, 1)).astype(np.uint8)


def _block(block: Array) -> _Reading:
    page = cv2.copyMakeBorder(block, 16, 16, 16, 16, cv2.BORDER_CONSTANT, value=255)
    found = _engine()(page, use_det=True, use_cls=False, use_rec=False).boxes
    rows = _rows([] if found is None else [Box(*each.min(0), *each.max(0)) for each in found])
    crops = [page[int(row.y1) : int(row.y2) + 1, int(row.x1) : int(row.x2) + 1] for row in rows]
    # The detector misses lone letters, and clips the ends of a line.
    lines = [each for each in map(_line, crops if crops[1:] else [page[10:-10, 6:-6]]) if each.text]
    if not lines:
        return _Reading("", 0.0)
    score = np.average([each.score for each in lines], weights=[len(each.text) for each in lines])
    return _Reading("\n".join(each.text for each in lines), float(score))


def _rows(boxes: list[Box]) -> list[Box]:
    rows: list[Box] = []
    for box in sorted(boxes, key=lambda each: each.centre.imag):
        if rows and box.centre.imag - rows[-1].centre.imag < 0.45 * min(box.height, rows[-1].height):
            box = Box.around([*rows.pop().corners, *box.corners])
        rows.append(box)
    return rows


def _line(crop: Array) -> _Reading:
    found = _engine()(crop, use_det=False, use_cls=False, use_rec=True)
    if not found.txts:
        return _Reading("", 0.0)
    text, score = found.txts[0], found.scores[0]
    return _Reading((text if score >= _SURE else _CHINESE.sub("", text)).strip(), score)


@cache
def _engine() -> Any:
    """RapidOCR downloads a model unless it is given a path, and ONNX Runtime reports its use unless told not to."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
        import rapidocr
    except ImportError as error:
        raise UnrenderError(f"the ocr extra is broken ({error}); install it again, or give --no-ocr") from None
    onnxruntime.set_default_logger_severity(3)
    paths = {task: Path(rapidocr.__file__).parent / "models" / name for task, name in _MODELS.items()}
    if not all(path.is_file() for path in paths.values()):
        raise UnrenderError('this RapidOCR has other models; run `pip install ".[ocr]"` in a clone, or give --no-ocr')
    settings = {
        "Global.log_level": "critical",
        "Global.use_preprocess_img": False,
        "Global.use_vertical_padding": False,
        "Det.limit_type": "max",
        "Det.thresh": 0.2,
        "Det.box_thresh": 0.3,
        "Det.use_dilation": False,
        "Rec.rec_img_shape": [3, 48, 96],
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    }
    return rapidocr.RapidOCR(params=settings | {f"{task}.model_path": str(path) for task, path in paths.items()})
