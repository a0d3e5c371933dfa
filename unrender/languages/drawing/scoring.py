"""Where `drawing` finds the ground truth of a public data set, and when it doubts a label."""

from collections.abc import Callable, Mapping
from pathlib import Path

from unrender.contracts.language import Scoring
from unrender.contracts.language.scoring import LabelFault
from unrender.contracts.problem import Example
from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.fit import INK_THRESHOLD, InkMap
from unrender.languages.drawing.reading import ellis
from unrender.program.printer import to_text
from unrender.program.statements import Program

_MIN_INKED_SHARE = 0.25
"""Of a labelled call's strokes."""


class DrawingScoring(Scoring):
    def published_labels(self, folder: Path) -> Mapping[Path, Callable[[], Program]] | None:
        return ellis.ground_truth(folder)

    def label_fault(self, example: Example) -> LabelFault | None:
        """Labels are on the lattice, so resizing does no harm. A call with no ink may be meant, if the pen missed."""
        inked = InkMap(example.problem.target).within_tolerance()
        for call in self.grammar.unroll(example.program):
            if (under := inked[draw([call]) >= INK_THRESHOLD]).sum() < _MIN_INKED_SHARE * len(under):
                reason = f"{to_text((call,), self.grammar)} of its label lies outside the picture, or on no ink"
                return LabelFault(f"{reason}; was it cropped after it was labelled?", certain=False)
        return None
