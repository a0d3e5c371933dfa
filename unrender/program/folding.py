"""Folds evenly spaced repeats into loops, for a language whose calls may come in any order."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from unrender.program.grammar import Control, Grammar
from unrender.program.statements import Call, Loop, Program, Statement, written_calls

_Vector = tuple[int, ...]


class _Placed(NamedTuple):
    """Calls with equal `template` are copies of one another, and `place` says where along the control's axes."""

    template: Hashable
    place: _Vector


def fold(calls: Iterable[Call], grammar: Grammar, control: Control) -> Program:
    """The same set of calls, in an order that depends on the set alone.

    It takes the loop that saves the most statements, folds that loop's body, and goes on with the rest. A row of
    copies is never cut short to share a loop with a shorter one.
    """
    order = list(grammar.functions)

    def folded(rest: set[Call], depth: int) -> Program:
        statements: list[Statement] = []
        while depth < grammar.max_nesting and (
            loop := max(_loops(rest, grammar, control), key=_preference, default=None)
        ):
            rest = rest.difference(grammar.unroll([loop]))
            statements.append(loop._replace(body=folded(set(written_calls(loop.body)), depth + 1)))
        firsts = {statement: written_calls([statement])[0] for statement in [*statements, *rest]}
        return tuple(sorted(firsts, key=lambda item: (order.index(firsts[item].function), firsts[item].values)))

    return folded(set(written_calls(map(grammar.canonical, calls))), 0)


def _preference(loop: Loop) -> tuple[int, int, int, _Vector, int]:
    """Of loops that save as much, one along an axis reads best, and then one with a short step."""
    saved = (loop.repeats - 1) * len(loop.body)
    return saved, loop.step.count(0), -sum(map(abs, loop.step)), loop.step, loop.repeats


def _loops(calls: set[Call], grammar: Grammar, control: Control) -> Iterator[Loop]:
    """For each step and length, the loop around all the rows of copies that have them."""
    copies: dict[Hashable, dict[_Vector, Call]] = defaultdict(dict)
    for call in calls:
        template, place = _placed(call, grammar, control)
        copies[template][place] = call
    bodies: dict[tuple[int, _Vector], list[Call]] = defaultdict(list)
    for places in copies.values():
        for first, second in itertools.combinations(sorted(places), 2):
            step = tuple(map(operator.sub, second, first))
            if tuple(map(operator.sub, first, step)) in places:  # the row starts earlier
                continue
            repeats, last = 2, second
            while repeats < control.max_repeats and (last := tuple(map(operator.add, last, step))) in places:
                repeats += 1
            if repeats >= control.min_repeats:
                bodies[repeats, step].append(places[first])
    return (Loop(control.name, repeats, step, tuple(body)) for (repeats, step), body in bodies.items())


def _placed(call: Call, grammar: Grammar, control: Control) -> _Placed:
    arguments = grammar.arguments(call)
    place = tuple(next((arguments[name] for name in axis if name in arguments), 0) for axis in control.axes)
    offsets = control.offsets(place)
    template = tuple(value - offsets[name] if name in offsets else value for name, value in arguments.items())
    return _Placed((call.function, template), place)
