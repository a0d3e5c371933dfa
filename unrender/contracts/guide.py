"""The guide contract: all that the guided search asks of a network that chooses among candidates of its own.

Such a network cannot write the example's program as it stands, but only the candidates that match its parts. Finding
them takes the weights, so an explorer does it.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

from unrender.contracts.trace import Trace, Visit
from unrender.program.statements import Program, Statement

LIKELY = 0.25
"""The guided search follows a statement with this probability, good or not, since a solver's search would try it."""


class Guide(Protocol):
    """A network bound to one example. Its statements are its own, and their order in a state does not matter."""

    @property
    def max_statements(self) -> int:
        """No state is longer."""

    def good_next(self, state: Program) -> Program | None:
        """As a language's `good_next`. The search goes on after a wrong statement, unless this gives None."""

    def probabilities(self, state: Program) -> Mapping[Statement, float]:
        """How sure the network is that the state lacks each statement. One that is left out counts as 0."""

    def trace(self, visits: Sequence[Visit]) -> Trace:
        """The trace of these visits, with the arrays that the network's `batch` needs for them."""
