"""What an explorer does for adaptation: it finds a program for an input, and makes examples of it."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from unrender.actors.adaptation.inputs import Input, packed_program, unpacked_program
from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.contracts.problem import Example
from unrender.contracts.trace import RENDERINGS_TABLE
from unrender.deploy.adapt_config import AdaptConfig
from unrender.errors import UnrenderError
from unrender.program.printer import to_text
from unrender.program.statements import written_calls
from unrender.search.solver import Solver

if TYPE_CHECKING:
    from unrender.models.network import Network

_FIT_PER_PRIORITY, _MAX_PRIORITY = 0.02, 8


class ReadJob(NamedTuple):
    files: tuple[tuple[str, str], ...]
    """Each with the stamp that it had when it was listed."""


class SolveJob(NamedTuple):
    input: Input


Job: TypeAlias = ReadJob | SolveJob


class Found(NamedTuple):
    """A program for an input."""

    text: str
    """The program as `unrender solve` writes it."""
    fit: float
    search_fit: float
    """The fit before the refiner."""
    statements: int
    partial: bool
    label: bytes | None
    """The packed program that the network learns in its place, which it can write. None if that is empty."""
    labels_input: bool
    """Whether the label is good enough for the input itself. It is always right for its own rendering."""


class Labelled(NamedTuple):
    """An input with the fields of its best program that training needs."""

    input: Input
    label: bytes
    fit: float
    search_fit: float
    """What the network and the search alone reached at the last solve."""

    @property
    def priority(self) -> int:
        """Its traces are drawn more often the further the network falls short of the best program."""
        return 1 + min(round(max(self.fit - self.search_fit, 0) / _FIT_PER_PRIORITY), _MAX_PRIORITY - 1)


def solve(language: Language, network: "Network", config: AdaptConfig, root: Path, input: Input) -> Found:
    """Takes the steps of `Solver.solve`, but does not annotate.

    Raises `UnrenderError` if the input cannot be read, or the language fails on it.
    """
    problem = input.whole_problem(language, root)
    with blaming(language, str(root / input.name)):
        solver = Solver(language, network, simulations=config.simulations, max_statements=config.max_statements)
        searched = solver.searched(problem)
        refined = solver.refined(problem, searched)[0]
        tidy = refined._replace(program=language.tidy(refined.program))
        (best,) = solver.within_limit(problem, [tidy])
        program = refined.program
        if best != tidy:  # it was cut after tidying, which may have made loops
            program = best.program if language.writes_loops else tuple(language.grammar.unroll(best.program))
        is_partial, label = best.partial and best.fit < 1, network.writable(program)
        # The search never reaches the end of a longer program. An exact one is no longer the input's if it is cut.
        is_cut = len(label) > (limit := max(language.max_statements, config.max_statements or 0))
        if is_cut:
            label = language.cut_to_length(problem, label, limit) if language.approximate else label[:limit]
        (label_fit,) = language.fits(problem, [label])
        is_whole = language.approximate or not (is_partial or is_cut)
        is_good = label_fit == 1 if language.exact else is_whole and label_fit >= language.min_fit
        return Found(
            text=to_text(language.to_input(problem, best.program), language.grammar),
            fit=float(best.fit),
            search_fit=float(searched[0].fit),
            statements=len(written_calls(best.program)),
            partial=bool(best.partial),
            label=packed_program(label) if label else None,
            labels_input=bool(label and is_good and not language.warning_about(problem, refined)),
        )


def example_for(
    table: str, language: Language, root: Path, labelled: Labelled, rng: np.random.Generator
) -> Example | None:
    """A new variant of the input and its label, or of the label's rendering. None if its file has gone or changed."""
    try:
        example = Example(labelled.input.problem(language, root), unpacked_program(labelled.label))
    except UnrenderError:
        return None
    with blaming(language, str(root / labelled.input.name), example.program):
        example = language.augmented(example, rng)
        return language.rendered(example, rng) if table == RENDERINGS_TABLE else example
