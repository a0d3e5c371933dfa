"""The language contract: all that the search, the network and the commands know of a language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from unrender.errors import UnrenderError
from unrender.program import canvases, targets, views
from unrender.program.grammar import Grammar
from unrender.program.images import Array as Array
from unrender.program.statements import Call, Program, written_calls


@dataclass(frozen=True, eq=False)
class Problem:
    """Find a program that turns `start` into `target`. With no `start`, the canvas is blank.

    `name` tells it from the others in its file.
    """

    target: Array
    start: Array | None = None
    name: str = ""


Writer: TypeAlias = Callable[[Program, Problem | None], str | bytes]
"""It is given the problem that the program solves, if that is known."""


class Reflection(NamedTuple):
    """A problem in a mirror. `reflect` takes a call there, and also back. It gives None for one that has no image."""

    problem: Problem
    reflect: Callable[[Call], Call | None]


class Example(NamedTuple):
    """A problem with a program that solves it."""

    problem: Problem
    program: Program


class Visit(NamedTuple):
    """A state with all its good next statements: none at EOP, and None at OOF."""

    state: Program
    children: Program | None


class Trace(NamedTuple):
    """What one search taught about one example."""

    example: Example
    visits: tuple[Visit, ...]


class Tally(NamedTuple):
    """Of one kind of part, in an answer beside the true program."""

    right: int = 0
    extra: int = 0
    missing: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(self, other, strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.right / (2 * self.right + self.extra + self.missing) if any(self) else 1.0


class Language(ABC):
    """A language needs a name, a grammar and the three abstract methods. It never imports torch.

    The other methods suit a language whose calls may come in any order and cannot be undone, and whose canvas
    is a picture of one size, as `canvases` describes it.
    """

    name: str
    grammar: Grammar
    max_statements: int = 64
    """The search's depth limit."""
    simulations: int = 16
    """The search's budget, unless the user gives one."""
    network: str | Callable[[], type] = "unrender.models.modular:ModularNetwork"
    """Where its `Network` class is, or a method that returns the class. It is used only where a network is needed."""
    palette: canvases.Palette = ()
    """If there is one, a canvas holds places in it, and these are their red, green and blue."""
    suffixes: tuple[str, ...] = targets.SUFFIXES
    """The kinds of file that `read` takes."""
    min_fit: float = 0.0
    """A program that fits less well is reported as doubtful."""
    fit_weight: float = 400.0
    """In ranking, a gain in fit of one over this outweighs a factor of e in the network's belief."""
    exact: bool = False
    """Targets carry no noise. A fit of 1 then ends a program, nothing else does, and the shortest program is best."""
    approximate: bool = False
    """A program leaves details out, so it is finished wherever the policy gives EOP a chance, however small."""
    scored_by_fit: bool = False
    """A real problem has no one right program, so `evaluate` asks for no labels, and gives fit and length."""

    @property
    def writers(self) -> Mapping[str, Writer]:
        """Output formats besides program text and JSON, by file suffix with no dot. Previews and reports use `png`."""
        return {"png": lambda program, problem: views.enlarged(self._drawn(self.grammar.unroll(program), problem))}

    @abstractmethod
    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        """The canvas after the calls. `start` is left as it is."""

    @abstractmethod
    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        """For each program, one minus its distance from the target: from 0 to 1."""

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Example:
        """A new training example, with its noise. All randomness comes from `rng`."""

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        """An example to score a model on."""
        return self.sample(rng)

    def planes(self, canvas: Array) -> Array:
        """A target or a canvas as the default network sees it: uint8 [channel, row, column].

        Cut into as many rows and columns as a lattice has, cell (y, x) must be centred on lattice point (x, y).
        """
        return canvases.planes(canvas, self.palette)

    def precedes(self, earlier: Call, later: Call) -> bool:
        """Whether two calls of a program must keep their order, as paint over paint must."""
        return False

    def good_next(self, example: Example, state: Program) -> Program | None:
        """The statements that may follow `state` on the way to the example's program; None at OOF."""
        remaining = [self.grammar.canonical(statement) for statement in example.program]
        for statement in map(self.grammar.canonical, state):
            if statement not in remaining or self._waits(remaining, remaining.index(statement)):
                return None
            remaining.remove(statement)
        return tuple(dict.fromkeys(each for index, each in enumerate(remaining) if not self._waits(remaining, index)))

    def _waits(self, remaining: Sequence[Any], index: int) -> bool:
        if type(self).precedes is Language.precedes:  # spares a cubic loop where order is free
            return False
        unroll = self.grammar.unroll
        return any(self.precedes(a, b) for a in unroll(remaining[:index]) for b in unroll([remaining[index]]))

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        """Equal for states that draw the same."""
        calls = self.grammar.unroll(state)
        if type(self).precedes is Language.precedes:
            return frozenset(map(self.grammar.canonical, calls))
        layers: list[int] = []  # how long a chain of calls must come before each; all allowed orders agree on it
        for call in calls:
            below = (layer for layer, other in zip(layers, calls, strict=False) if self.precedes(other, call))
            layers.append(1 + max(below, default=0))
        return frozenset(zip(layers, map(self.grammar.canonical, calls), strict=True))

    def is_right(self, example: Example, program: Program) -> bool:
        """Whether `program` counts as the exact answer."""
        if self.exact:
            short = len(written_calls(program)) <= len(written_calls(example.program))
            return short and self.fits(example.problem, [program]) == [1]
        return self.state_key(example.problem, program) == self.state_key(example.problem, example.program)

    def tallies(self, example: Example, program: Program) -> Mapping[str, Tally]:
        """By kind of part, for an F1 of each in `evaluate`."""
        return {}

    def reflections(self, problem: Problem) -> Sequence[Reflection]:
        """Mirror images that are as likely as the problem itself. To solve it, the network looks at them all."""
        return ()

    def complete(self, problem: Problem, program: Program) -> Program:
        """A finished program, made of one that the search left partial."""
        return program

    def refine(self, problem: Problem, program: Program) -> Program:
        """A program that fits better or is shorter, or else this one. `--no-tune` leaves this step out."""
        return program

    def refine_within(self, problem: Problem, program: Program, max_statements: int) -> Program:
        """In place of `refine`, when the user sets a limit. What is still too long is cut short afterwards."""
        return self.refine(problem, program)

    def tidy(self, program: Program) -> Program:
        """A program that the search found, as it is best read. It draws the same."""
        return program

    def annotate(self, problem: Problem, program: Program) -> Program:
        """An answer with what the network does not read, such as the text of its labels. It draws the same."""
        return program

    def advice(self, program: Program) -> str | None:
        """What the user could do to get more than this answer. The command line says it once."""
        return None

    def unaligned(self) -> "Language":
        """A copy whose writers leave each part where it was drawn."""
        return self

    def without_ocr(self) -> "Language":
        """A copy that reads no text, and gives no advice on it."""
        return self

    def with_data(self, folder: Path, share: float) -> "Language":
        """A copy whose `sample` takes that share of its examples from a labelled folder."""
        raise UnrenderError(f"explorers.data is set, but the {self.name} language trains on its own samples only")

    def with_up(self, up: str) -> "Language":
        """A copy for which this axis of an input points up."""
        raise UnrenderError(f"an up axis is for 3-D input, and the {self.name} language has no use for one")

    def read(self, path: Path) -> Sequence[Problem | UnrenderError]:
        """The problems in a user's file. Where it holds several, an error stands in for each bad one."""
        return [Problem(targets.read_target(path, self.execute([]), self.palette))]

    def claims(self, value: object) -> bool:
        """Whether `unrender.solve` picks this built-in language for the object, when the user names none."""
        return False

    def convert(self, value: object) -> Problem:
        """The problem in an object that a user passed to `unrender.solve`."""
        return Problem(targets.target_of(value, self.execute([]), self.palette))

    def published_labels(self, folder: Path) -> Mapping[Path, Callable[[], Program]] | None:
        """If `folder` is a public data set in its own layout: its files, each with what reads its label."""
        return None

    def reference(self, problem: Problem) -> Program | None:
        """A program to score against in place of a label, if one can be made with no model."""
        return None

    def picture(self, problem: Problem) -> bytes:
        """A PNG of the target."""
        return views.enlarged(canvases.pixels(problem.target, self.palette))

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        """A PNG of the calls over the target."""
        target = canvases.pixels(problem.target, self.palette)
        return views.overlay(target, self._drawn(calls, problem), self._drawn([], problem))

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        """The target beside the result, as text for a terminal that is `columns` wide."""
        target = canvases.pixels(problem.target, self.palette)
        return views.side_by_side({"input": target, "result": self._drawn(calls, problem)}, columns)

    def _drawn(self, calls: Sequence[Call], problem: Problem | None) -> Array:
        return canvases.pixels(self.execute(calls, problem.start if problem else None), self.palette)
