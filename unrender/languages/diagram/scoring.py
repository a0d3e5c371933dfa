"""How a `diagram` answer is judged: by matching its nodes and edges with those of the ground truth."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

from unrender.contracts.language import Configurable, Scoring, Tally
from unrender.contracts.language.scoring import LabelFault
from unrender.contracts.problem import Example
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.matching import compare
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.diagram.reading.colours import Original
from unrender.languages.diagram.reading.label_check import DOUBTFUL_ALIGNMENT, MIN_ALIGNMENT, alignment, part_outside
from unrender.program.statements import Program


class DiagramScoring(Scoring, Configurable):
    def is_right(self, example: Example, program: Program) -> bool:
        """Whether every node and edge is found, and no other. Shapes, styles and text do not count."""
        return compare(Figure.of(program), Figure.of(example.program)).is_whole

    def tallies(self, example: Example, program: Program) -> Mapping[str, Tally]:
        comparison = compare(Figure.of(program), Figure.of(example.program))
        return {"node": comparison.nodes, "edge": comparison.edges}

    def published_labels(self, folder: Path) -> Mapping[Path, Callable[[], Program]] | None:
        return hdbpmn.ground_truth_readers(folder)

    def label_fault(self, example: Example) -> LabelFault | None:
        figure, greys = Figure.of(example.program), example.problem.target
        question = "was it resized, cropped or turned after it was labelled?"
        original = example.problem.source and example.problem.source.data
        if reason := part_outside(figure, *(original.size if isinstance(original, Original) else greys.shape[::-1])):
            return LabelFault(f"{reason}; {question}")
        figure = Figure.of(self.to_target(example.problem, example.program))
        if (found := alignment(figure, greys)) < DOUBTFUL_ALIGNMENT:
            return LabelFault(f"most lines of its label do not lie on its ink; {question}", found < MIN_ALIGNMENT)
        return None

    def for_scoring(self) -> Self:
        """No score depends on the text, so OCR is turned off."""
        return self.with_options(ocr=False)
