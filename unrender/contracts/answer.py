"""What the solver returns."""

from typing import NamedTuple

from unrender.program.statements import Program


class Doubt(NamedTuple):
    """Marks one part of an answer as likely to be wrong. `call` is its index among the unrolled calls."""

    call: int
    reason: str


class Answer(NamedTuple):
    """A program with its fit. It is `partial` if the policy would rather have added a statement than ended there.

    `notes` are sentences for the user about the answer as a whole. `limit` is the number of statements at which
    a partial program was cut, if a higher `max_statements` would let it go on. `value` is the model's learned value of
    the program as the search found it, if there is one. `warning` is the language's reason to distrust the answer.
    """

    program: Program
    fit: float
    partial: bool
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    limit: int | None = None
    value: float | None = None
    warning: str | None = None
