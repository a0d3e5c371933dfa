"""Fills the empty text boxes of a program with what OCR reads in the picture."""

from weakref import WeakKeyDictionary

from unrender.cancellation import raise_if_cancelled
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.reading import ocr
from unrender.program.statements import Program

_TEXT_CACHE: WeakKeyDictionary[Problem, dict[Box, str]] = WeakKeyDictionary()
"""The text already read in each box. The answers to one problem share most of their boxes."""


def with_text_read(problem: Problem, program: Program) -> Program:
    """Returns the program with OCR's reading in each empty text box. It can be cancelled between boxes."""
    texts, filled = _TEXT_CACHE.setdefault(problem, {}), list(program)
    for index, statement in enumerate(program):
        for part, box in empty_text_boxes(Figure.of([statement])):
            if box not in texts:
                raise_if_cancelled()
                texts[box] = ocr.read(problem.target, box)
            filled[index] = part._replace(text=texts[box]).call()
    return tuple(filled)


def empty_text_boxes(figure: Figure) -> list[tuple[Node | Edge | Label, Box]]:
    """The parts that have a place for text but no text yet, each with that place."""
    owned = [(owner, owner.text_box) for owner in figure.nodes_and_edges if owner.text_box and not owner.text]
    return [*owned, *((label, label.box) for label in figure.labels if not label.text)]
