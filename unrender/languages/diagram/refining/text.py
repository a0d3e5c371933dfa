"""Fills the empty text boxes of a program with what OCR reads in the picture."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

from unrender.cancellation import raise_if_cancelled
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.labels import text_slots
from unrender.program.statements import Program

_TEXT_CACHE: WeakKeyDictionary[Problem, dict[Box, str]] = WeakKeyDictionary()
"""The text already read in each box. The answers to one problem share most of their boxes."""
_MARGIN_OF_NODE, _MARGIN_OF_COMPARTMENT = 0.06, 0.16
"""A compartment's lines are within the lesser of these shares, of the node's shorter side and of its own height."""
_MIN_WRITTEN_HEIGHT = 0.35
"""A compartment that is lower than this share of the first one has no room for text."""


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
                changes = {"text": _read_compartments(part, read)}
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


def _read_compartments(node: Node, read: Callable[[Box], str]) -> str:
    """Reads all of each compartment that is clear of its frame, also where the network saw no text."""
    compartments = [node.box._replace(y1=y1, y2=y2) for y1, y2 in pairwise([node.box.y1, *node.dividers, node.box.y2])]
    least = max(_MIN_WRITTEN_HEIGHT * compartments[0].height, 0)
    parts = [read(_writing_area(box, node)) if box.height > least else "" for box in compartments]
    return "\n\n".join(parts) if any(parts) else ""


def _writing_area(compartment: Box, node: Node) -> Box:
    """It is wide enough for the node's text box. The sides get a double margin, since an upright line reads as "I"."""
    margin = min(_MARGIN_OF_NODE * min(node.box.width, node.box.height), _MARGIN_OF_COMPARTMENT * compartment.height)
    x1, y1, x2, y2 = compartment.grown(-margin)
    x1, x2 = x1 + margin, x2 - margin
    return Box(min(x1, node.text_box.x1), y1, max(x2, node.text_box.x2), y2) if node.text_box else Box(x1, y1, x2, y2)
