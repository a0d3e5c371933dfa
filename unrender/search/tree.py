"""The nodes of an H2MCTS tree.

Under a parameter node stand EOP, OOF, and either function nodes or control nodes with function nodes under them.
Under a function node stand parameter nodes. Orders that reach one state share its node, so the tree is a DAG.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from unrender.contracts.policy import Proposal, Request, Transition
from unrender.program.statements import Program


class Ending(Enum):
    EOP = "end of program"
    OOF = "out of function"
    LIMIT = "depth limit"


@dataclass(eq=False, kw_only=True)
class Node:
    """A node is exhausted once every path down from it has been followed to its end."""

    children: "list[Edge]" = field(default_factory=list)
    visits: int = 0
    exhausted: bool = False
    value: float | None = None
    """The highest value of a finished program below it, in a search that has a judge."""

    def has_open_path(self) -> bool:
        return any(not edge.node.exhausted for edge in self.children)

    def update_exhausted(self) -> None:
        """Recomputes `exhausted` here and down to the next states, whose own flags must be up to date."""
        for edge in self.children:
            if isinstance(edge.node, ControlNode | FunctionNode):
                edge.node.update_exhausted()
        self.exhausted = not self.has_open_path()

    def next_states(self) -> "Iterator[tuple[float, ParameterNode]]":
        """The nearest parameter nodes below, each with the product of the probabilities on the way."""
        for probability, child in self.children:
            if isinstance(child, ParameterNode):
                yield probability, child
            else:
                yield from ((probability * further, state) for further, state in child.next_states())


class Edge(NamedTuple):
    """The probability belongs to the edge, since a shared node has a different one under each parent."""

    probability: float
    node: Node


@dataclass(eq=False)
class ParameterNode(Node):
    """The state that a statement leads to; at the root, the empty program."""

    state: Program
    transition: Transition | None = None


@dataclass(eq=False)
class ControlNode(Node):
    control: str | None


@dataclass(eq=False)
class FunctionNode(Node):
    """Its children open one at a time. `upcoming` is the likeliest proposal that has no node yet."""

    request: Request
    proposals: Iterator[Proposal] | None = None
    upcoming: Proposal | None = None

    def has_open_path(self) -> bool:
        return self.proposals is None or self.upcoming is not None or super().has_open_path()


@dataclass(eq=False)
class EndNode(Node):
    ending: Ending
