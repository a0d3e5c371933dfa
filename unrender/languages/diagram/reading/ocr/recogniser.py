"""Opens and runs a network that reads one line of text: ours, RapidOCR's stock one, or a user's.

Nothing changes once it is loaded, so any number of threads may use it.
"""

import os
from functools import lru_cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.diagram.reading.ocr.emissions import Emissions
from unrender.languages.diagram.reading.ocr.pixels import STRETCH, as_input, at_full_contrast
from unrender.languages.diagram.reading.ocr.prior import Prior

FORMAT_VERSION = "1"
"""Of our own recogniser's file."""
_STOCK_NAME = "PP-OCRv6_rec_small.onnx"
_USUAL_HEIGHT, _STRIDE = 48, 8
_MAX_ASPECT = 60
"""A longer line is squeezed, since attention takes time and memory by the square of its length."""
_LOADING = Lock()


class Recogniser:
    """An ONNX file as RapidOCR takes it, with its characters in the metadata. Ours adds scripts and a word list."""

    def __init__(self, path: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import
        import onnxruntime

        onnxruntime.set_default_logger_severity(4)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the inputs are small, and idle threads would spin
        options.enable_cpu_mem_arena = False
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no other common base
            raise UnrenderError(f"the recogniser {path} cannot be read as an ONNX file: {error}") from None
        metadata = self._session.get_modelmeta().custom_metadata_map
        self._is_ours = "unrender_format" in metadata
        if self._is_ours and metadata["unrender_format"] != FORMAT_VERSION:
            raise UnrenderError(f"the recogniser {path} has format {metadata['unrender_format']}; upgrade Unrender")
        if "character" not in metadata:
            raise UnrenderError(f"the recogniser {path} lists no characters; use one of RapidOCR's ONNX recognisers")
        self._characters = ("", *metadata["character"].splitlines(), " ")
        self._raised_characters = ("", *metadata.get("raised", ""))
        self.prior = Prior(metadata.get("words", "").split())
        self._check_shapes(path)

    def _check_shapes(self, path: Path) -> None:
        try:
            (source,) = self._session.get_inputs()
            self._input, (_, self._channels, height, _) = source.name, source.shape
            self._height = height if isinstance(height, int) and height > 0 else _USUAL_HEIGHT
            main = self.run(np.full((8, 8), 255, np.uint8)).main
            _, classes = main.shape
        except Exception as error:
            raise UnrenderError(f"the recogniser {path} does not read a line of text: {error}") from None
        if classes != len(self._characters):
            raise UnrenderError(f"the recogniser {path} has {classes} classes, but {len(self._characters)} characters")
        if not (main.min() >= 0 and np.allclose(main.sum(1), 1, atol=0.05)):
            raise UnrenderError(f"the recogniser {path} gives no probabilities; export it with its softmax")

    def run(self, line: Array) -> Emissions:
        """`line` is uint8 [row, column], dark on light."""
        aspect = min(line.shape[1] / len(line), _MAX_ASPECT) * (STRETCH if self._is_ours else 1)
        width = _STRIDE * max(round(aspect * self._height / _STRIDE), 1)
        pixels = as_input(at_full_contrast(line), self._height, width)
        if self._is_ours:  # each is padded as it was in training
            margin = max(self._height - width, _STRIDE) // 2
            pixels = np.pad(pixels, ((0, 0), (margin, margin)), constant_values=1)
        else:
            pixels = np.pad(pixels, ((0, 0), (0, max(2 * self._height - width, 0))))
        outputs = self._session.run(None, {self._input: np.tile(pixels, (1, self._channels, 1, 1))})
        if not self._is_ours:
            return Emissions(self._characters, outputs[0][0])
        main, lowered, raised = (output[0] for output in outputs)
        return Emissions(self._characters, main, lowered, raised, self._raised_characters)


def own_path() -> Path:
    return Path(str(files("unrender.models") / "weights" / "reader.onnx"))


def stock_path() -> Path:
    """A file of RapidOCR's wheel. RapidOCR itself is not imported, since that takes longer than a solve."""
    spec = find_spec("rapidocr")
    path = Path(spec.origin).with_name("models") / _STOCK_NAME if spec and spec.origin else None
    if not path or not path.is_file():
        raise UnrenderError(f"RapidOCR is missing, or lacks {_STOCK_NAME}; install Unrender again, or give --no-ocr")
    return path


def load(path: Path) -> Recogniser:
    """The first caller loads a file, and it is loaded again only if it has changed."""
    if not path.is_file():
        raise UnrenderError(f"the recogniser {path} is not a file")
    with _LOADING:
        return _loaded(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _loaded(path: Path, changed_at: int) -> Recogniser:
    return Recogniser(path)
