"""What the editor's scripts ask. Coordinates in questions and answers are pixels of the whole upright input."""

from collections.abc import Mapping
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from unrender.arrays import Array
from unrender.contracts.editing import Question
from unrender.contracts.language import Reading
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.languages.diagram.detours import course_of
from unrender.languages.diagram.editing.formulas import picture_of
from unrender.languages.diagram.editing.leftovers import Leftovers
from unrender.languages.diagram.editing.proposals import proposals_at
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.fit import Ink
from unrender.languages.diagram.grammar import GRAMMAR, MAX_COORDINATE
from unrender.languages.diagram.mathematics.typed import with_dollars
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.scale import usual_node_size
from unrender.program.parser import parse
from unrender.program.statements import Program, written_calls
from unrender.settings import Settings, validated

_INKS: WeakKeyDictionary[Problem, tuple[float, Ink]] = WeakKeyDictionary()
"""Each picture's ink, with the node size that it was scaled for. Most edits leave that size nearly as it was."""
_MAX_TEXTS, _MAX_TEXT = 500, 5000
_MARGIN_OF_TEXT = 0.16
"""A node's text is read this far inside its box, as a share of the shorter side."""

_Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]


class _Point(Settings):
    x: _Coordinate
    y: _Coordinate


class _Texts(Settings):
    texts: Annotated[list[Annotated[str, Field(max_length=_MAX_TEXT)]], Field(max_length=_MAX_TEXTS)]


class Questions:
    def __init__(self, language: Reading, options: DiagramOptions) -> None:
        self._language, self._options = language, options
        self.by_name: Mapping[str, Question] = {
            "leftovers": self._leftovers,
            "proposals": self._proposals,
            "courses": lambda _problem, program, _arguments: _courses(Figure.of(program)),
            "formulas": lambda _problem, _program, arguments: list(map(picture_of, _texts(arguments))),
            "literals": lambda _problem, _program, arguments: list(map(_value_of, _texts(arguments))),
            "typed": lambda _problem, _program, arguments: list(map(with_dollars, _texts(arguments))),
        }

    def _leftovers(self, problem: Problem, program: Program, _arguments: Mapping[str, Any]) -> object:
        """For each piece of unexplained ink, its outline and those of its holes."""
        pieces = self._unexplained(problem, program).outlines()
        return [[_pairs(_in_input(problem, line)) for line in piece] for piece in pieces]

    def _proposals(self, problem: Problem, program: Program, arguments: Mapping[str, Any]) -> object:
        """The calls that could explain the ink at a point, the likeliest first."""
        click, leftovers = validated(_Point, arguments), self._unexplained(problem, program)
        matrix = np.linalg.inv(problem.source.transform) if problem.source else np.eye(3)
        x, y, depth = matrix @ (click.x, click.y, 1)
        parts = proposals_at(leftovers, complex(x, y) / max(depth, 0.01) * leftovers.scale)
        texts: dict[Box, str] = {}
        calls = []
        for part in parts:
            figure = Figure.of([part.call()]).moved(lambda point: point / leftovers.scale)
            part = figure.labels[0] if figure.labels else figure.nodes_and_edges[0]
            if not isinstance(part, Edge) and (box := _writing_area(part)) and self._options.ocr:
                texts[box] = texts.get(box) or ocr.read(problem.target, box, self._options.recogniser)
                part = part._replace(text=texts[box])
            calls += written_calls(self._language.to_input(problem, (part.call(),)))
        return [{"function": call.function, **GRAMMAR.arguments(call)} for call in calls]

    def _unexplained(self, problem: Problem, program: Program) -> Leftovers:
        figure = Figure.of(self._language.to_target(problem, program))
        size, kept = usual_node_size(figure), _INKS.get(problem)
        if kept is None or not 0.8 < size / kept[0] < 1.25:
            _INKS[problem] = kept = size, Ink(problem.target, figure)
        return Leftovers(problem.target, kept[1], figure)


def _writing_area(part: Node | Label) -> Box | None:
    if isinstance(part, Label) or part.shape == "text":
        return part.box
    return None if part.shape == "plate" else part.box.grown(-_MARGIN_OF_TEXT * min(part.box.width, part.box.height))


def _courses(figure: Figure) -> list[list[list[float]] | None]:
    """The way that the export takes, for each elbowed edge that has no points."""
    return [
        _pairs(course_of(edge, figure)) if edge.route == "elbowed" and not edge.points else None
        for edge in figure.edges
    ]


def _value_of(literal: str) -> object:
    """What a string of program text stands for, or None if it is faulty."""
    try:
        return Figure.of(parse(f"label(x1=0, y1=0, x2=1, y2=1, text={literal})", GRAMMAR)).labels[0].text
    except UnrenderError:
        return None


def _texts(arguments: Mapping[str, Any]) -> list[str]:
    return validated(_Texts, arguments).texts


def _in_input(problem: Problem, line: Array) -> Array:
    if problem.source is None:
        return line
    return problem.source.locate(np.stack([line.real, line.imag], 1)) @ np.array([1, 1j])


def _pairs(line: Array) -> list[list[float]]:
    return np.stack([line.real, line.imag], 1).round(1).tolist()
