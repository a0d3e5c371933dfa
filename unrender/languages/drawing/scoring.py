"""Where `drawing` finds the ground truth of a public data set."""

from collections.abc import Callable, Mapping
from pathlib import Path

from unrender.contracts.language import Scoring
from unrender.languages.drawing.reading import ellis
from unrender.program.statements import Program


class DrawingScoring(Scoring):
    def published_labels(self, folder: Path) -> Mapping[Path, Callable[[], Program]] | None:
        return ellis.ground_truth(folder)
