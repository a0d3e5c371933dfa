"""Reads a labelled picture for training."""

from pathlib import Path

from unrender.arrays import Array
from unrender.contracts.language import Reading
from unrender.files import DOCUMENT_SUFFIXES
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading.ink import greys_of
from unrender.languages.input_files import only_problem
from unrender.pictures import images
from unrender.program.statements import Program


def labelled_picture(language: Reading, path: Path, label: Program) -> tuple[Array, Figure]:
    """The greys, and the figure in their pixels. They are straightened only if the label's boxes are slanted."""
    figure = Figure.of(label)
    if path.suffix.lower() in DOCUMENT_SUFFIXES or any(node.slant or node.lean for node in figure.nodes.values()):
        problem = only_problem(language, path)
        return problem.target, Figure.of(language.to_target(problem, label))
    with images.opened(path) as picture:
        return greys_of(picture), figure
