"""Seq2Seq's vocabulary: one token for each whole call of `drawing`."""

import itertools
from collections.abc import Iterable
from functools import cache

from benchmarks.rivals.stepwise import options_by_field
from unrender.languages.drawing.grammar import GRAMMAR, numbers
from unrender.program.statements import Call, Program

EOP = 0
"""The token that ends a program."""


class CallVocabulary:
    """The calls' tokens count from 1 in canonical order, so each function has one range of them in `spans`."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self.calls = sorted(calls)
        self._tokens = {call: token for token, call in enumerate(self.calls, 1)}
        self.spans: dict[str, slice] = {}
        for name, group in itertools.groupby(self.calls, lambda call: call.function):
            tokens = [self._tokens[call] for call in group]
            self.spans[name] = slice(tokens[0], tokens[-1] + 1)

    def tokens(self, program: Program) -> list[int]:
        """The tokens of the program's calls, leaving out the calls that have none."""
        calls = (min(GRAMMAR.spellings(call)) for call in GRAMMAR.unroll(program))
        return [self._tokens[call] for call in calls if call in self._tokens]

    def program(self, tokens: Iterable[int]) -> tuple[Call, ...]:
        """The calls of the tokens, leaving out EOP and negative padding."""
        return tuple(self.calls[token - 1] for token in tokens if token > EOP)


@cache
def drawing_vocabulary(reach: int) -> CallVocabulary:
    """All calls but the slanted lines that span more than `reach` along an axis. With them there are 211,264."""
    calls = (
        Call(name, values)
        for name, function in GRAMMAR.functions.items()
        for values in itertools.product(*options_by_field(function))
        if function.allows(values)
    )
    return CallVocabulary(call for call in calls if _slanted_span(call) <= reach and GRAMMAR.canonical(call) == call)


def _slanted_span(call: Call) -> int:
    """How far a slanted line extends along its longer axis. It is 0 for any other call."""
    if call.function != "line":
        return 0
    x1, y1, x2, y2 = numbers(call)[:4]
    return max(abs(x2 - x1), abs(y2 - y1)) if x1 != x2 and y1 != y2 else 0
