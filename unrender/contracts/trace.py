"""The record that an explorer makes and the learner trains on."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from unrender.arrays import Array
from unrender.contracts.problem import Example
from unrender.program.statements import Program

SAMPLED_TABLE = "sampled"
"""The table of the traces whose examples come from the language's `sample`."""
INPUTS_TABLE = "inputs"
"""The table that pairs a user's input with the best program found for it."""
RENDERINGS_TABLE = "renderings"
"""The table that pairs such a program with its own rendering."""


class Visit(NamedTuple):
    """A state with all its good next statements. `children` is empty at EOP, and None at OOF."""

    state: Program
    children: Program | None


@dataclass(frozen=True, eq=False)
class Trace:
    """The states that one search visited on one example. It unpacks as `example, visits`."""

    example: Example
    visits: tuple[Visit, ...]
    _: KW_ONLY
    arrays: Mapping[str, Array] = field(default_factory=dict)
    """What the explorer's network computed for its own `batch`, which then needs no weights. See `Guide`."""
    weights_step: int | None = None
    """The learner's step of the weights that computed the arrays."""
    table: str = SAMPLED_TABLE
    """The name of the part of replay that it belongs to, which says where its example came from."""
    input_name: str = ""
    """The name of the user's input that the example was made from, if there is one."""
    fit: float | None = None
    """How well the example's program fits that input, if a search found the program."""
    attempts: tuple[Program, ...] = ()
    """Wrong programs that the network's own search finished on the example. A learned value trains on them."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.example, self.visits))
