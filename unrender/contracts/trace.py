"""The record that an explorer makes and the learner trains on."""

from typing import NamedTuple

from unrender.contracts.problem import Example
from unrender.program.statements import Program


class Visit(NamedTuple):
    """A state with all its good next statements. `children` is empty at EOP, and None at OOF."""

    state: Program
    children: Program | None


class Trace(NamedTuple):
    """The states that one search visited on one example."""

    example: Example
    visits: tuple[Visit, ...]
