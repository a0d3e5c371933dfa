"""Reads a labelled picture for training."""

from pathlib import Path

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.languages.diagram.figure import Figure
from unrender.languages.input_files import only_problem
from unrender.program.statements import Program


def labelled_picture(language: Language, path: Path, label: Program) -> tuple[Array, Figure]:
    """The greys, and the figure in their pixels. They are straightened only if the label's boxes are slanted."""
    if not any(node.slant or node.lean for node in Figure.of(label).nodes.values()):
        language = language.with_options(straighten=False)
    problem = only_problem(language, path)
    return problem.target, Figure.of(language.to_target(problem, label))
