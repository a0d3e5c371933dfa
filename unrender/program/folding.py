"""Folds evenly spaced repeats into loops."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from unrender.cancellation import raise_if_cancelled
from unrender.program.grammar import Control, Grammar
from unrender.program.statements import Call, Loop, Program, Statement, written_calls

MaySwap: TypeAlias = Callable[[Call, Call], bool]
"""Whether two calls may come in either order."""
_Vector = tuple[int, ...]
_Place = tuple[int | Fraction, ...]


class _Placed(NamedTuple):
    """Calls with equal `template` are copies of one another, and `place` says where along the control's axes."""

    template: Hashable
    place: _Place


def fold(calls: Iterable[Call], grammar: Grammar, control: Control) -> Program:
    """For a language whose calls may come in any order: the same set of calls, in an order that depends on it alone.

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


def fold_in_place(program: Program, grammar: Grammar, may_swap: MaySwap, depth: int = 0) -> Program:
    """Folds the program's bare calls with any control, wherever that swaps only calls that `may_swap`.

    A loop takes the place of the first or the last of its calls, and the other statements keep their order.
    """
    if depth == grammar.max_nesting:
        return program
    statements = [grammar.canonical(statement) for statement in program]
    calls_at = [grammar.unroll([statement]) for statement in statements]
    for loop, made in sorted(_loops_in(statements, grammar), key=lambda found: _preference(found[0]), reverse=True):
        raise_if_cancelled()
        places = [statements.index(call) for call in made]
        for place in (min(places), max(places)):
            if all(itertools.starmap(may_swap, _swapped(calls_at, places, place))):
                body = fold_in_place(loop.body, grammar, _in_every_round(loop, grammar, may_swap), depth + 1)
                kept = {index: statement for index, statement in enumerate(program) if index not in places}
                kept[place] = loop._replace(body=body)
                return fold_in_place(tuple(kept[index] for index in sorted(kept)), grammar, may_swap, depth)
    return program


def _swapped(calls_at: Sequence[Sequence[Call]], places: Sequence[int], target: int) -> Iterator[tuple[Call, Call]]:
    """The pairs of calls that change order when the statements at `places` gather at `target`, in the order given."""
    for rank, place in enumerate(places):
        overtaken = (other for other in places[:rank] if other > place)
        passed = (other for other in range(min(place, target), max(place, target)) if other not in places)
        for other in itertools.chain(overtaken, passed):
            yield from itertools.product(calls_at[place], calls_at[other])


def _in_every_round(loop: Loop, grammar: Grammar, may_swap: MaySwap) -> MaySwap:
    def copies(call: Call) -> list[Call]:
        return grammar.unroll([loop._replace(body=(call,))])

    return lambda first, second: all(map(may_swap, copies(first), copies(second)))


def _loops_in(statements: Sequence[Statement], grammar: Grammar) -> Iterator[tuple[Loop, Program]]:
    """The loops that make some of the bare calls once each, with those calls.

    They run in both directions, and also around single rows. Of two controls that would do, the parser takes the first.
    """
    calls = dict.fromkeys(statement for statement in statements if isinstance(statement, Call))
    seen: set[tuple[int, Program]] = set()
    for control, backwards in itertools.product(grammar.controls.values(), (False, True)):
        for found in _loops(calls, grammar, control, backwards):
            raise_if_cancelled()
            rows = tuple(sorted(found.body, key=statements.index))
            for body in dict.fromkeys([rows, *((call,) for call in rows)]):
                made = tuple(grammar.unroll([loop := found._replace(body=body)]))
                # Places are rounded, so a loop may miss a call's last digits.
                if len({call for call in made if call in calls}) == len(made) and (loop.repeats, made) not in seen:
                    seen.add((loop.repeats, made))
                    yield loop, made


def _preference(loop: Loop) -> tuple[int, int, int, _Vector, int]:
    """Of loops that save as much, one along an axis reads best, and then one with a short step."""
    saved = (loop.repeats - 1) * len(loop.body)
    return saved, loop.step.count(0), -sum(map(abs, loop.step)), loop.step, loop.repeats


def _loops(calls: Iterable[Call], grammar: Grammar, control: Control, backwards: bool = False) -> Iterator[Loop]:
    """For each whole step and length, the loop around all the rows of copies that have them."""
    copies: dict[Hashable, dict[_Place, Call]] = defaultdict(dict)
    for call in calls:
        template, place = _placed(call, grammar, control)
        copies[template][place] = call
    bodies: dict[tuple[int, _Vector], list[Call]] = defaultdict(list)
    for places in copies.values():
        for first, second in itertools.combinations(sorted(places, reverse=backwards), 2):
            step = tuple(map(operator.sub, second, first))
            if any(amount % 1 for amount in step):
                continue
            if tuple(map(operator.sub, first, step)) in places:  # the row starts earlier
                continue
            repeats, last = 2, second
            while repeats < control.max_repeats and (last := tuple(map(operator.add, last, step))) in places:
                repeats += 1
            if repeats >= control.min_repeats:
                bodies[repeats, tuple(map(int, step))].append(places[first])
    return (Loop(control.name, repeats, step, tuple(body)) for (repeats, step), body in bodies.items())


def _placed(call: Call, grammar: Grammar, control: Control) -> _Placed:
    arguments = grammar.arguments(call)
    arguments |= {name: _exact(arguments[name]) for axis in control.axes for name in axis if name in arguments}
    place = tuple(next((arguments[name] for name in axis if name in arguments), 0) for axis in control.axes)
    offsets = control.offsets(place)
    template = tuple(value - offsets[name] if name in offsets else value for name, value in arguments.items())
    return _Placed((call.function, template), place)


def _exact(value: Any) -> Any:
    """A float as a fraction with nine decimals, whose differences have no rounding errors."""
    return Fraction(f"{value:.9f}") if isinstance(value, float) else value
