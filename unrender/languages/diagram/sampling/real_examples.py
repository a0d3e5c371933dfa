"""Labelled real pictures to train on, each time a little changed."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Core
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.files import files_in
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.diagram.reading.ink import UNIT, greys_of, scaled, unit_of
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.sampling import camera
from unrender.languages.diagram.sampling.sampler import LONGEST, training_unit
from unrender.languages.program_files import label_beside
from unrender.pictures import images
from unrender.program.statements import Program

_KEPT_UNIT = 1.4 * UNIT
_KEPT_PICTURES = 512


class RealExamples:
    """The train writers of hdBPMN, or else pictures with NAME.json beside each. All labels are checked at once."""

    def __init__(self, language: Core, folder: Path) -> None:
        labels: dict[Path, Callable[[], Program]] | None = hdbpmn.labels(folder, "train")
        if labels is None:
            labels = {path: partial(label_beside, language, path) for path in files_in(folder, images.SUFFIXES)}
        if not labels:
            raise UnrenderError(f"{folder}: it holds no picture to train on")
        self._pictures = [(path, label()) for path, label in labels.items()]

    def sample(self, rng: np.random.Generator) -> Example:
        random = RandomSource(int(rng.integers(2**63)))
        data, figure = _kept(*self._pictures[rng.integers(len(self._pictures))])
        greys, figure = _reframed(np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE)), figure, random)
        page = greys.astype(np.float32)
        if random.chance(0.25):  # a thicker pen
            page += (cv2.erode(page, np.ones((2, 2), np.uint8)) - page) * np.float32(random.uniform(0.4, 1))
        if random.chance(0.15):
            page *= 1 - camera.ruling(page.shape, random) * np.float32(random.uniform(0.03, 0.15) / 255)
        if random.chance(0.08):
            page *= 1 - camera.margin(page.shape, random) * np.float32(random.uniform(0.1, 0.4) / 255)
        page = camera.lit(page, random, rng) if random.chance(0.3) else page
        greys = camera.recorded(page, random, rng) if random.chance(0.35) else page.clip(0, 255).astype(np.uint8)
        return Example(Problem(greys), figure.calls())


@lru_cache(maxsize=_KEPT_PICTURES)
def _kept(path: Path, program: Program) -> tuple[Array, Figure]:
    """As a JPEG, since each explorer holds its own."""
    with images.opened(path) as picture:
        greys, figure = greys_of(picture), Figure.of(program)
    figure = figure._replace(edges=[e._replace(points=tuple(stroke_of(e, figure).tolist())) for e in figure.edges])
    scale = min(1, _KEPT_UNIT / unit_of(figure))
    _, data = cv2.imencode(".jpg", scaled(greys, scale), (cv2.IMWRITE_JPEG_QUALITY, 93))
    return data, figure.moved(lambda point: point * scale)


def _reframed(greys: Array, figure: Figure, random: RandomSource) -> tuple[Array, Figure]:
    """Scaled, stretched, tilted, and mostly cut close to the figure."""
    room = figure.bounds.grown(unit_of(figure) * random.choice(0.3, 0.7, 1.5, 5))
    x1, y1, x2, y2 = np.clip(room, 0, greys.shape[::-1] * 2).astype(int).tolist()
    if min(x2 - x1, y2 - y1) < 8:
        raise UnrenderError("a label lies outside its picture")
    scale, stretch = (
        min(training_unit(random) / unit_of(figure), LONGEST / max(x2 - x1, y2 - y1)),
        random.log_uniform(0.88, 1.14),
    )
    size = max(round((x2 - x1) * scale * stretch), 8), max(round((y2 - y1) * scale / stretch), 8)
    greys = cv2.resize(greys[y1:y2, x1:x2], size, interpolation=cv2.INTER_AREA if scale < 0.8 else cv2.INTER_LINEAR)
    tilt, centre = 1 + 1j * random.choice(0, random.uniform(-0.025, 0.025)), complex(*size) / 2
    if tilt != 1:
        shift = centre * (1 - tilt)
        matrix = np.array([[1, -tilt.imag, shift.real], [tilt.imag, 1, shift.imag]])
        greys = cv2.warpAffine(greys, matrix, size, borderMode=cv2.BORDER_REPLICATE)

    def move(point: complex) -> complex:
        cut = complex((point.real - x1) * size[0] / (x2 - x1), (point.imag - y1) * size[1] / (y2 - y1))
        return centre + (cut - centre) * tilt

    return greys, figure.moved(move)
