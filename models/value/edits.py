"""Makes a nearly right program out of a right one, for any grammar.

Each kind of edit is about as likely as the one that undoes it. The value so learns which of two programs is the
likelier, and not which way the edits lean.
"""

from collections.abc import Sequence
from itertools import accumulate
from random import Random

from unrender.program.grammar import CallError, Grammar
from unrender.program.parameters import Category, Field, Integer, Real, Reference
from unrender.program.statements import Call, Loop, Program, Statement, Value

_DROP_SHARE = _ADD_SHARE = 0.15
_SECOND_CHANGE_SHARE = 0.2
_CATEGORY_WEIGHT = 16
"""A category is changed this many times as often as a number, since it tends to be much harder to see."""
_MEAN_EXTRA_STEPS = 0.7
"""A number moves by one step, and by about this many more."""


class Editor:
    """Drops, adds or changes one statement."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        functions = grammar.functions.values()
        self._fields = {function.name: list(function.fields.values()) for function in functions}
        self._twins = {
            name: [other for other, others in self._fields.items() if other != name and others == fields]
            for name, fields in self._fields.items()
        }
        """The other functions with the same fields. Changing to one of them counts as changing a category."""
        self._weights = {
            name: list(accumulate([*map(_weight, fields), _CATEGORY_WEIGHT * bool(self._twins[name])]))
            for name, fields in self._fields.items()
        }
        self._has_references = any(isinstance(field, Reference) for row in self._fields.values() for field in row)

    def edited(self, program: Program, others: Sequence[Statement], random: Random) -> Program | None:
        """None if the grammar refuses the result. An added statement is one of `others`, or a changed copy."""
        (index,) = random.choices(range(len(program)), list(map(self._weight_of, program)))
        statement, kind = program[index], random.random()
        if kind < _DROP_SHARE:
            new = []
        elif kind < _DROP_SHARE + _ADD_SHARE / 2:
            new = [statement, random.choice(others)]
        else:
            changed = self._changed(statement, random)
            if random.random() < _SECOND_CHANGE_SHARE and self._allows([changed]):
                changed = self._changed(changed, random)
            new = [statement, changed] if kind < _DROP_SHARE + _ADD_SHARE else [changed]
        edited = (*program[:index], *new, *program[index + 1 :])
        return edited if self._allows(edited if self._has_references else new) else None

    def _weight_of(self, statement: Statement) -> int:
        if isinstance(statement, Loop):
            return sum(map(self._weight_of, statement.body))
        return 1 + self._weights[statement.function][-1]

    def _changed(self, statement: Statement, random: Random) -> Statement:
        if isinstance(statement, Loop):
            body = list(statement.body)
            index = random.randrange(len(body))
            body[index] = self._changed(body[index], random)
            return statement._replace(body=tuple(body))
        name, values = random.choice(self._grammar.spellings(statement))
        if not (weights := self._weights[name])[-1]:
            return statement
        (index,) = random.choices(range(len(weights)), cum_weights=weights)
        if index == len(values):
            return Call(random.choice(self._twins[name]), values)
        return Call(
            name, (*values[:index], _near(self._fields[name][index], values[index], random), *values[index + 1 :])
        )

    def _allows(self, statements: Sequence[Statement]) -> bool:
        grammar = self._grammar
        calls = grammar.unroll(statements)
        try:
            for index, call in enumerate(calls):
                grammar.call(call.function, grammar.arguments(call), calls[:index])
        except CallError:
            return False
        return True


def _weight(field: Field) -> int:
    if isinstance(field, Category):
        return _CATEGORY_WEIGHT * (len(field.options) > 1)
    return isinstance(field, Integer) or (isinstance(field, Real) and field.has_range)


def _near(field: Field, value: Value, random: Random) -> Value:
    if isinstance(field, Category):
        return random.choice([option for option in field.options if option != value])
    assert isinstance(value, int | float)
    steps = random.choice([-1, 1]) * (1 + int(random.expovariate(1 / _MEAN_EXTRA_STEPS)))
    return value + steps * (field.spacing if isinstance(field, Real) else 1)
