"""Fills the empty text boxes of a program with what OCR reads in the picture."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.compartments import writing_in_compartments
from unrender.languages.diagram.refining.labels import text_slots
from unrender.program.statements import Program

_TEXT_CACHE: WeakKeyDictionary[Problem, dict[Box, str]] = WeakKeyDictionary()
"""The text already read in each box. The answers to one problem share most of their boxes."""


def with_text_read(problem: Problem, program: Program) -> Program:
    """Returns the program with OCR's reading in each empty text box. It can be cancelled between boxes."""
    texts, filled = _TEXT_CACHE.setdefault(problem, {}), list(program)

    def read(box: Box) -> str:
        if box not in texts:
            raise_if_cancelled()
            texts[box] = ocr.read(problem.target, box)
        return texts[box]

    for index, statement in enumerate(program):
        figure = Figure.of([statement])
        for part in _parts(figure):
            changes: dict[str, Any]
            if isinstance(part, Node) and part.dividers and not part.text:
                changes = {"text": _read_compartments(part, problem.target, read)}
            else:
                changes = {field: read(box) for field, box in _empty_slots(part).items()}
            if changes:
                filled[index] = part._replace(**changes).call()
    return tuple(filled)


def empty_text_boxes(figure: Figure) -> list[tuple[Node | Edge | Label, Box]]:
    """The parts that have a place for text but no text yet, each with that place."""
    return [(part, box) for part in _parts(figure) for box in _empty_slots(part).values()]


def _parts(figure: Figure) -> list[Node | Edge | Label]:
    return [*figure.nodes_and_edges, *figure.labels]


def _empty_slots(part: Node | Edge | Label) -> dict[str, Box]:
    slots = {"text": part.box} if isinstance(part, Label) else text_slots(part)
    return {field: box for field, box in slots.items() if not getattr(part, field)}


def _read_compartments(node: Node, greys: Array, read: Callable[[Box], str]) -> str:
    """Reads all that is written in each compartment, also where the network saw no text."""
    parts = [read(box) if box else "" for box in writing_in_compartments(node, greys)]
    return "\n\n".join(parts) if any(parts) else ""
