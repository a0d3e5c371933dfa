"""The `diagram` language: its five core members, joined with the modules that override the other bases."""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.languages.diagram.doubting import DiagramDoubting
from unrender.languages.diagram.editing import DiagramEditing
from unrender.languages.diagram.executor import draw
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.fit import Ink
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.languages.diagram.learning import DiagramLearning
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.presenting import DiagramPresenting
from unrender.languages.diagram.reading import DiagramReading
from unrender.languages.diagram.refining import DiagramRefining
from unrender.languages.diagram.refining.labels import with_labels_detached
from unrender.languages.diagram.scoring import DiagramScoring
from unrender.languages.diagram.searching import DiagramSearching
from unrender.program.statements import Call, Program


class Diagram(
    DiagramSearching,
    DiagramLearning,
    DiagramRefining,
    DiagramDoubting,
    DiagramScoring,
    DiagramReading,
    DiagramPresenting,
    DiagramEditing,
    Language,
):
    """A target is a grey picture, uint8 [row, column], of any size. A program's coordinates are its pixels."""

    name = "diagram"
    grammar = GRAMMAR
    Options = DiagramOptions

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return draw(Figure.of(calls), start)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        """All the programs are measured at one scale, which is taken from the one with the most nodes."""
        figures = list(map(Figure.of, programs))
        ink = Ink(problem.target, max(figures, key=lambda figure: len(figure.nodes), default=Figure.of(())))
        return list(map(ink.fit, figures))

    def sample(self, rng: np.random.Generator) -> Example:
        """A synthetic or a real example, with every text as a label of its own, as the search writes it."""
        if self.real_examples and rng.random() < self.real_share:
            example = self.real_examples.sample(rng)
        else:
            example = DiagramLearning.sample_for_test(self, rng)
        return example._replace(program=with_labels_detached(Figure.of(example.program)).calls())
