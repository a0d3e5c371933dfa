"""Fills the empty text boxes of a program with what OCR reads in the picture."""

import re
from bisect import bisect
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Box, Edge, Figure, Label, Node
from unrender.languages.diagram.mathematics import spans
from unrender.languages.diagram.neighbours import box_array, overlaps
from unrender.languages.diagram.outlines import inner_lines, outline
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.agreement import agreed
from unrender.languages.diagram.refining.inner_labels import CROSSED_SHAPES, joined
from unrender.languages.diagram.refining.labels import (
    as_title_and_edge_text,
    text_slots,
    with_further_lines_joined,
    with_labels_attached,
)
from unrender.languages.diagram.routes import stroke_of
from unrender.program.statements import Program

Part: TypeAlias = Node | Edge | Label

_MIN_PROBABILITY, _MIN_LEGIBILITY = 0.75, 0.7
"""A line is doubtful below either."""
_COVERED_SHARE = 0.5
"""A label is a piece of other texts if this much of it was read with them."""
_MIN_UNASKED_LEGIBILITY = 0.8
"""For text in a node in which the network saw none."""


_READ: WeakKeyDictionary[Problem, dict[tuple[Box, bool, Path | None], list[ocr.Line]]] = WeakKeyDictionary()
"""By the box, whether it is in a node, and the recogniser. The answers to one problem share most of their boxes."""


class _Slot(NamedTuple):
    """A text field of the part that the program's statement at this index makes."""

    statement: int
    part: Part
    name: str
    box: Box | None


def with_text_read(problem: Problem, program: Program, recogniser: Path | None = None) -> Program:
    """Returns the program with OCR's reading in each empty text box. It can be cancelled between boxes."""
    memory, surroundings = _READ.setdefault(problem, {}), _Surroundings(Figure.of(program))
    slots: list[_Slot] = []
    readings: list[list[ocr.Line]] = []
    pieces: set[int] = set()
    for slot in sorted(
        _empty_slots(program), key=lambda slot: 1 / slot.part.box.area if isinstance(slot.part, Label) else 0
    ):
        if isinstance(slot.part, Label) and _is_covered(slot.part.box, readings):
            pieces.add(slot.statement)
            continue
        place = surroundings.place_of(slot)
        if (key := (place.box, place.room is not None, recogniser)) not in memory:
            raise_if_cancelled()
            memory[key] = ocr.read_lines(problem.target, place, recogniser)
        is_asked = slot.box is not None
        slots.append(slot)
        readings.append([line for line in memory[key] if is_asked or line.legibility > _MIN_UNASKED_LEGIBILITY])
    parts: dict[int, Part] = {}
    readings = agreed(readings, [type(slot.part).__name__ for slot in slots])
    for slot, lines in zip(slots, readings, strict=True):
        if lines:
            parts[slot.statement] = _with_lines(parts.get(slot.statement, slot.part), slot, lines)
    filled = tuple(
        parts[index].call() if index in parts else statement
        for index, statement in enumerate(program)
        if index not in pieces
    )
    for slot, lines in zip(slots, readings, strict=True):
        if lines and slot.name == "text":
            filled = _with_title_parted(filled, parts[slot.statement], lines)
    return _with_read_labels_attached(filled, Figure.of(part.call() for part in parts.values()).labels)


def _with_title_parted(program: Program, part: Part, lines: list[ocr.Line]) -> Program:
    """Words next to formulas, in the text of an edge or a plate, may be two texts that one box spans."""
    if len(lines) < 2 or isinstance(part, Label) or (isinstance(part, Node) and part.shape != "plate"):
        return program
    labels = (Label(line.box, line.text, part.text_colour, _is_doubtful(line)) for line in lines if line.text)
    pieces = [joined(list(run)) for _, run in groupby(labels, lambda label: spans.has_formula(label.text))]
    if len(pieces) != 2:
        return program
    (owner,) = Figure.of([part.call()]).nodes_and_edges
    parted = as_title_and_edge_text(Figure.of(program), owner, pieces)
    return parted.calls() if parted else program


def _is_covered(box: Box, readings: list[list[ocr.Line]]) -> bool:
    """Whether it has been read as a part of another text."""
    return sum(box.overlap(line.box) for lines in readings for line in lines) > _COVERED_SHARE * box.area


def _with_read_labels_attached(program: Program, read: list[Label]) -> Program:
    """A label may turn out to reach a node or an edge, or to continue an edge's text."""
    figure = Figure.of(program)
    attached = with_further_lines_joined(with_labels_attached(figure._replace(labels=read)))
    if attached.labels == read:
        return program
    return attached._replace(
        labels=[label for label in figure.labels if label in attached.labels or label not in read]
    ).calls()


def unread_count(problem: Problem) -> int:
    """In how many places the picture was found to have a script that the recogniser lacks."""
    boxes = [line.box for lines in _READ.get(problem, {}).values() for line in lines if line.is_foreign]
    return sum(not any(box.overlap(other) for other in boxes[:index]) for index, box in enumerate(boxes))


def _parts(figure: Figure) -> list[Part]:
    return [*figure.nodes_and_edges, *figure.labels]


def _empty_slots(program: Program) -> list[_Slot]:
    """A node with an outline is searched for text even if it has no text box."""
    slots = []
    for index, statement in enumerate(program):
        for part in _parts(Figure.of([statement])):
            boxes: dict[str, Box | None] = {"text": part.box} if isinstance(part, Label) else {**text_slots(part)}
            if isinstance(part, Node) and _holds_text(part):
                boxes.setdefault("text", None)
            slots += [_Slot(index, part, name, box) for name, box in boxes.items() if not getattr(part, name)]
    return slots


def _holds_text(node: Node) -> bool:
    return node.shape not in ("plate", *UNOUTLINED_SHAPES, *CROSSED_SHAPES)


class _Surroundings:
    """The lines, the outlined nodes and the text boxes of a figure."""

    def __init__(self, figure: Figure) -> None:
        outlined = [node for node in figure.nodes.values() if node.shape not in UNOUTLINED_SHAPES]
        self._outlines = {node.id: outline(node) for node in outlined}
        self._strokes: list[Array] = [*self._outlines.values(), *chain.from_iterable(map(inner_lines, outlined))]
        self._strokes += [stroke_of(edge, figure) for edge in figure.edges]
        self._stroke_boxes = box_array(Box.around(stroke.tolist()).grown(1) for stroke in self._strokes)
        self._texts, self._unread = figure.text_boxes, {label.box for label in figure.labels if not label.text}
        self._text_boxes = box_array(self._texts)
        self._nodes = [node.box for node in outlined if node.shape != "plate"]
        self._node_boxes = box_array(self._nodes)

    def place_of(self, slot: _Slot) -> ocr.Place:
        part, box, room = slot.part, slot.box, None
        if isinstance(part, Node) and _holds_text(part) and (box is None or part.box.contains(box.centre)):
            room, side = self._outlines[part.id], min(part.box.width, part.box.height)
            if part.dividers or box is None:
                box = part.box.grown(-side * (0.1 if part.dividers else 0.3))
        assert box is not None  # only a node that holds text may lack one
        around = box_array([box.grown(3 * max(box.width, box.height))])
        strokes = [self._strokes[at] for at in np.flatnonzero(overlaps(around, self._stroke_boxes))]
        others = [self._texts[at] for at in np.flatnonzero(overlaps(around, self._text_boxes))]
        pieces = {slot.box, *(other for other in others if other in self._unread and _may_be_piece(other, box))}
        others = [other for other in others if other not in pieces]
        if room is None:
            nodes = [self._nodes[at] for at in np.flatnonzero(overlaps(around, self._node_boxes))]
            others += [_inner_part(node) for node in nodes if node.overlap(box) < 0.2 * box.area]
        return ocr.Place(box, room, [stroke for stroke in strokes if stroke is not room], others)


def _inner_part(node: Box) -> Box:
    return node.grown(-0.15 * min(node.width, node.height))


def _may_be_piece(label: Box, text: Box) -> bool:
    """Whether the label all but touches the text, or is not above or below it. The gaps in the ink then decide."""
    is_level = text.y1 < label.centre.imag < text.y2 or label.y1 < text.centre.imag < label.y2
    is_beside = is_level or label.x1 > text.x2 or label.x2 < text.x1
    return is_beside or label.gap(text) < 0.4 * min(text.width, text.height)


def _with_lines(part: Part, slot: _Slot, lines: list[ocr.Line]) -> Part:
    """The text's box grows to hold all that was read."""
    dividers = part.dividers if isinstance(part, Node) else ()
    rows: list[list[str]] = [[] for _ in range(1 + len(dividers))]
    for line in lines:
        rows[bisect(dividers, line.box.centre.imag)] += [line.text] if line.text else []
    if dividers:
        rows = _without_badges(rows)
    boxes = [line.box for line in lines] + ([slot.box] if slot.box else [])
    changes: dict[str, Any] = {
        slot.name: "\n\n".join(map("\n".join, rows)) if any(rows) else "",
        "box" if isinstance(part, Label) else f"{slot.name}_box": Box.around(c for box in boxes for c in box.corners),
        "text_doubtful": part.text_doubtful or any(map(_is_doubtful, lines)),
    }
    return part._replace(**changes)


def _without_badges(compartments: list[list[str]]) -> list[list[str]]:
    """PlantUML draws a circled letter before a class's name, and a small ring or square before each member."""
    name, *members = compartments
    return [
        [re.sub(r"^([©®] ?|[ACEI] )(?=\w+$)", "", line) for line in name],
        *([re.sub("^[oO□] ", "• ", line) for line in lines] for lines in members),
    ]


def _is_doubtful(line: ocr.Line) -> bool:
    return line.is_foreign or line.choices[line.text] < _MIN_PROBABILITY or line.legibility < _MIN_LEGIBILITY
