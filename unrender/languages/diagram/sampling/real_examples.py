"""Training examples from real pictures with ground truth, each augmented afresh whenever it is drawn."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.diagram.reading.labelled import labelled_picture
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.sampling import camera, paper
from unrender.languages.diagram.sampling.sampler import MAX_SIDE, random_node_size
from unrender.languages.diagram.sampling.unboxing import unboxed
from unrender.languages.diagram.scale import NODE_SIZE, reading_size, scaled
from unrender.languages.labelled_folders import sound_labels
from unrender.program.statements import Program

_CACHED_NODE_SIZE = 1.4 * NODE_SIZE
"""Pixels. A picture with larger nodes is shrunk to this before it is cached."""
_CACHED_PICTURES = 512
_UNBOXED_SHARE = 0.2
"""The share of pictures in which some boxes become bare text."""


class RealExamples:
    """The pictures by hdBPMN's train writers, or else those of a folder that has NAME.json beside each picture.

    All the ground truth is read and checked at once, so that bad files stop a run before it starts.
    """

    def __init__(self, language: Language, folder: Path) -> None:
        self._language = language
        self._ground_truth = list(sound_labels(language, folder, hdbpmn.ground_truth_readers(folder, "train")).items())
        if not self._ground_truth:
            raise UnrenderError(f"{folder}: it holds no picture to train on")

    def sample(self, rng: np.random.Generator) -> Example:
        random = RandomSource(int(rng.integers(2**63)))
        path, program = self._ground_truth[rng.integers(len(self._ground_truth))]
        jpeg, figure = _cached_picture(self._language, path, program)
        with naming(path):  # the picture may have been replaced since it was checked
            greys = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
            if random.chance(_UNBOXED_SHARE):
                greys, figure = unboxed(greys, figure, random)
            return varied(greys, figure, random, rng)


def varied(greys: Array, figure: Figure, random: RandomSource, rng: np.random.Generator) -> Example:
    """A real picture and its figure at a scale that the network trains on, reframed and degraded at random."""
    greys, figure = _reframed(greys, figure, random)
    return Example(Problem(_degraded(greys, random, rng)), figure.calls())


@lru_cache(maxsize=_CACHED_PICTURES)
def _cached_picture(language: Language, path: Path, program: Program) -> tuple[Array, Figure]:
    """The picture and its figure, with points for every edge. It is kept as a JPEG, since each explorer has a cache."""
    greys, figure = labelled_picture(language, path, program)
    edges = [edge._replace(points=tuple(stroke_of(edge, figure).tolist())) for edge in figure.edges]
    figure = figure._replace(edges=edges)
    scale = min(1, _CACHED_NODE_SIZE / reading_size(figure))
    _, jpeg = cv2.imencode(".jpg", scaled(greys, scale), (cv2.IMWRITE_JPEG_QUALITY, 93))
    return jpeg, figure.moved(lambda point: point * scale)


def _reframed(greys: Array, figure: Figure, random: RandomSource) -> tuple[Array, Figure]:
    """The picture and its figure, scaled, stretched, tilted, and mostly cropped close to the figure."""
    frame = figure.bounds.grown(reading_size(figure) * random.choice(0.3, 0.7, 1.5, 5))
    x1, y1, x2, y2 = np.clip(frame, 0, greys.shape[::-1] * 2).astype(int).tolist()
    if min(x2 - x1, y2 - y1) < 8:
        raise UnrenderError("a label lies outside its picture")
    scale = min(random_node_size(random) / reading_size(figure), MAX_SIDE / max(x2 - x1, y2 - y1))
    stretch = random.log_uniform(0.88, 1.14)
    width, height = max(round((x2 - x1) * scale * stretch), 8), max(round((y2 - y1) * scale / stretch), 8)
    interpolation = cv2.INTER_AREA if scale < 0.8 else cv2.INTER_LINEAR
    greys = cv2.resize(greys[y1:y2, x1:x2], (width, height), interpolation=interpolation)
    tilt, centre = 1 + 1j * random.choice(0, random.uniform(-0.04, 0.04)), complex(width, height) / 2
    if tilt != 1:
        shift = centre * (1 - tilt)
        matrix = np.array([[1, -tilt.imag, shift.real], [tilt.imag, 1, shift.imag]])
        greys = cv2.warpAffine(greys, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)

    def move(point: complex) -> complex:
        resized = complex((point.real - x1) * width / (x2 - x1), (point.imag - y1) * height / (y2 - y1))
        return centre + (resized - centre) * tilt

    return greys, figure.moved(move)


def _degraded(greys: Array, random: RandomSource, rng: np.random.Generator) -> Array:
    """The picture, perhaps with a thicker pen, on ruled paper, in other light or through another camera."""
    page = greys.astype(np.float32)
    if random.chance(0.25):
        page += (cv2.erode(page, np.ones((2, 2), np.uint8)) - page) * np.float32(random.uniform(0.4, 1))
    if random.chance(0.15):
        page *= 1 - paper.ruling(page.shape, random) * np.float32(random.uniform(0.03, 0.15) / 255)
    if random.chance(0.08):
        page *= 1 - paper.margin_line(page.shape, random) * np.float32(random.uniform(0.1, 0.4) / 255)
    if random.chance(0.3):
        page = camera.unevenly_lit(page, random, rng)
    return camera.recorded(page, random, rng) if random.chance(0.35) else page.clip(0, 255).astype(np.uint8)
