"""How a problem and its answer are written to files and shown to a person."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self, TypeAlias

from unrender.arrays import Array
from unrender.contracts.language.coordinates import Coordinates
from unrender.contracts.language.palette import HasPalette
from unrender.contracts.problem import Problem
from unrender.pictures import canvases, views
from unrender.program.statements import Call, Program

Writer: TypeAlias = Callable[[Program, Problem | None], str | bytes]
"""Writes a program in one output format. It is also given the problem that the program solves, if that is known."""


class Presenting(Coordinates, HasPalette):
    min_fit: float = 0.0
    """A program that fits less well is reported as doubtful."""
    overlay_legend: str = ""
    """What the colours of `overlay` mean, for the report."""

    @property
    def writers(self) -> Mapping[str, Writer]:
        """The output formats besides program text and JSON, by file suffix with no dot. `png` is required."""
        return {"png": lambda program, problem: views.enlarged(_pixels(self, self.grammar.unroll(program), problem))}

    def with_source(self, name: str) -> Self:
        """The language whose `writers` may name that input file in what they write."""
        return self

    def export_warnings(self, program: Program, form: str) -> Sequence[str]:
        """What the user should know about the program as one of `writers` writes it."""
        return ()

    def shared_files(self, form: str) -> Mapping[str, str]:
        """The files that all outputs of that format need beside them, by name. They are the user's to edit."""
        return {}

    def picture(self, problem: Problem) -> bytes:
        """A PNG of the target."""
        return views.enlarged(canvases.pixels(problem.target, self.palette))

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        """A PNG of the calls over the target."""
        target = canvases.pixels(problem.target, self.palette)
        return views.overlay(target, _pixels(self, calls, problem), _pixels(self, [], problem))

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        """The target beside the result, as text for a terminal that is `columns` wide."""
        target = canvases.pixels(problem.target, self.palette)
        return views.side_by_side({"input": target, "result": _pixels(self, calls, problem)}, columns)

    def advice(self, program: Program) -> str | None:
        """What the user could do to get a better answer. The command line prints it once for a whole batch."""
        return None


def _pixels(language: HasPalette, calls: Sequence[Call], problem: Problem | None) -> Array:
    return canvases.pixels(language.execute(calls, problem.start if problem else None), language.palette)
