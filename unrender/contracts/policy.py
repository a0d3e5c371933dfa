"""The policy contract: all that a search asks of a network, or of a known program.

A state is the program written so far.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

from unrender.contracts.problem import Problem, Reflection
from unrender.program.statements import Program, Statement


@dataclass(frozen=True)
class Transition:
    """What may follow a state. `functions`, `eop` (end of program) and `oof` (out of function) sum to 1.

    OOF is the probability that no statement leads from this state to the target.
    `controls` sums to 1 by itself, with None for a bare call (Eq. 13). Left empty, the search has no control nodes.
    `under` may give a control its own shares of the functions, which sum to 1.
    """

    functions: Mapping[str, float] = field(default_factory=dict)
    eop: float = 0.0
    oof: float = 0.0
    controls: Mapping[str | None, float] = field(default_factory=dict)
    under: Mapping[str | None, Mapping[str, float]] = field(default_factory=dict)


class Request(NamedTuple):
    """Asks for the parameters of `function` after `state`, inside a loop of kind `control` if there is one."""

    state: Program
    function: str
    control: str | None = None


class Proposal(NamedTuple):
    """A statement, and its probability given the request."""

    statement: Statement
    probability: float


class Episode(Protocol):
    """A policy bound to one problem. Both methods take a batch, and answer row by row."""

    def transitions(self, states: Sequence[Program]) -> Sequence[Transition]: ...

    def proposals(self, requests: Sequence[Request]) -> Sequence[Iterable[Proposal]]:
        """Each row has the likeliest proposal first. The search reads only as far as it needs."""


class Policy(Protocol):
    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        """Does the work that all states of the problem share, such as encoding the target.

        A policy that can err may also ask itself about the `reflections`, and average the answers.
        """


Judge: TypeAlias = Callable[[Sequence[Program]], Sequence[float]]
"""A value bound to one problem. It scores finished programs, and a difference of two scores is in log-odds."""


class Value(Protocol):
    """Says which of a problem's programs is the right one, from the problem and what each of them draws."""

    def begin(self, problem: Problem) -> Judge: ...


def value_of(policy: Policy) -> Value | None:
    """The value that was trained with the policy, which is its `learned_value`, if it has one."""
    return getattr(policy, "learned_value", None)


def judge_of(policy: Policy, episode: Episode, problem: Problem) -> Judge | None:
    """The policy's value on that problem or, if the value needs the episode's work, the episode's own `judge`."""
    return value.begin(problem) if (value := value_of(policy)) else getattr(episode, "judge", None)
