"""A token for each whole call of `drawing`."""

import itertools
from collections.abc import Iterable
from functools import cache

from benchmarks.rivals.stepwise import field_options
from unrender.languages.drawing.grammar import GRAMMAR, numbers
from unrender.program.statements import Call, Program

EOP = 0


class Vocabulary:
    """The calls' tokens count from 1 in canonical order, so each function has one span of them."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self.calls = sorted(calls)
        self._tokens = {call: token for token, call in enumerate(self.calls, 1)}
        self.spans = {}
        for name, group in itertools.groupby(self.calls, lambda call: call.function):
            own = list(group)
            self.spans[name] = slice(self._tokens[own[0]], self._tokens[own[-1]] + 1)

    def tokens(self, program: Program) -> list[int]:
        """Leaves out calls that have no token."""
        calls = (min(GRAMMAR.spellings(call)) for call in GRAMMAR.unroll(program))
        return [self._tokens[call] for call in calls if call in self._tokens]

    def program(self, tokens: Iterable[int]) -> tuple[Call, ...]:
        return tuple(self.calls[token - 1] for token in tokens if token > EOP)


@cache
def vocabulary(reach: int) -> Vocabulary:
    """All calls but the slanted lines that span more than `reach` along an axis. With them there are 211,264."""
    calls = (
        Call(name, values)
        for name, function in GRAMMAR.functions.items()
        for values in itertools.product(*field_options(function))
        if function.allows(values)
    )
    return Vocabulary(call for call in calls if _slant(call) <= reach and GRAMMAR.canonical(call) == call)


def _slant(call: Call) -> int:
    if call.function != "line":
        return 0
    x1, y1, x2, y2 = numbers(call)[:4]
    return max(abs(x2 - x1), abs(y2 - y1)) if x1 != x2 and y1 != y2 else 0
