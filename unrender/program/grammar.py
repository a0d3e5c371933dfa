"""A language's declaration: its functions and controls, and which calls they allow."""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar, get_args

import numpy as np

from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.program.parameters import Field, Parameter, Reference, check_names, fields_of, tolerance_of
from unrender.program.statements import Call, Loop, Program, Statement, Value

_Part = TypeVar("_Part")


class CallError(UnrenderError):
    """A call that its declaration does not allow. `argument` is the one at fault, if one is."""

    def __init__(self, message: str, argument: str | None = None) -> None:
        super().__init__(message)
        self.argument = argument


class EarlierCalls(list[Call]):
    """The calls of a program that is being read, for `Grammar.call` to look up ids in. It must only be appended to."""

    def __init__(self, calls: Iterable[Call] = ()) -> None:
        super().__init__(calls)
        self._indexed: dict[tuple[str, int], tuple[int, set[Value]]] = {}

    def values(self, function: str, index: int) -> set[Value]:
        """What the calls of a function hold in one field. Each call is read once, however often this is asked."""
        count, values = self._indexed.get((function, index), (0, set()))
        values.update(call.values[index] for call in self[count:] if call.function == function)
        self._indexed[function, index] = len(self), values
        return values


@dataclass(frozen=True)
class Constraint:
    """A rule between arguments. `holds` takes all of a call's values; `text` completes "the function needs ..."."""

    text: str
    holds: Callable[..., bool]


@dataclass(frozen=True)
class Function:
    """A primitive function.

    `respell` takes a call's values and gives the other values that mean the same call, as a plain line's ends swapped.
    `exported` takes them and gives the arguments that JSON holds, if those are simpler than the written ones.
    """

    name: str
    parameters: Sequence[Parameter] = ()
    constraints: Sequence[Constraint] = ()
    defaults: Mapping[str, Value] = field(default_factory=dict)
    respell: Callable[..., Iterable[tuple[Value, ...]]] | None = None
    exported: Callable[..., Mapping[str, Value]] | None = None

    def __post_init__(self) -> None:
        check_names("function", [self.name])
        with naming(self.name):
            object.__setattr__(self, "parameters", _all_of("parameters", self.parameters, *get_args(Parameter)))
            object.__setattr__(self, "constraints", _all_of("constraints", self.constraints, Constraint))
            check_names(
                "parameter", [declared.name for parameter in self.parameters for declared in fields_of(parameter)]
            )
            if "function" in self.fields:
                raise UnrenderError("the parameter name 'function' is taken by the JSON format; choose another")
            for name, value in self.defaults.items():
                if name not in self.fields or not self.fields[name].accepts(value):
                    raise UnrenderError(f"the default {name}={value!r} fits none of its parameters")

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {declared.name: declared for parameter in self.parameters for declared in fields_of(parameter)}

    @cached_property
    def tolerances(self) -> tuple[float, ...]:
        """For each field, by how much two values may differ and still count as the same."""
        return tuple(tolerance_of(parameter) for parameter in self.parameters for _ in fields_of(parameter))

    def __call__(self, /, *values: Any, **named: Any) -> Call:
        """A checked call, as a sampler writes it. NumPy's scalars become Python's."""
        arguments = dict(zip(self.fields, values, strict=False))
        if len(values) > len(self.fields) or arguments.keys() & named.keys():
            raise CallError(f"{self.name} takes {', '.join(self.fields) or 'no arguments'}, each once")
        return self.call({k: v.item() if isinstance(v, np.generic) else v for k, v in (arguments | named).items()})

    def allows(self, values: Sequence[Value]) -> bool:
        """Whether values of the right types meet the constraints."""
        return all(constraint.holds(*values) for constraint in self.constraints)

    def call(self, arguments: Mapping[str, Any]) -> Call:
        """Checks keyword arguments and makes a call of them."""
        for name in arguments:
            if name not in self.fields:
                raise CallError(f"{self.name} has no argument {name!r}; it takes {', '.join(self.fields)}", name)
        arguments = {**self.defaults, **arguments}
        if missing := [name for name in self.fields if name not in arguments]:
            raise CallError(f"{self.name} is missing {', '.join(missing)}")
        for name, declared in self.fields.items():
            if not declared.accepts(arguments[name]):
                raise CallError(f"{name} must be {declared.expected}, not {reprlib.repr(arguments[name])}", name)
        values = tuple(arguments[name] for name in self.fields)
        for constraint in self.constraints:
            if not constraint.holds(*values):
                raise CallError(f"{self.name} needs {constraint.text}")
        return Call(self.name, values)


@dataclass(frozen=True)
class Control:
    """A kind of loop. Each axis names the fields that one component of the step is added to."""

    name: str
    axes: tuple[tuple[str, ...], ...]
    min_repeats: int
    max_repeats: int

    def offsets(self, step: Sequence[int]) -> dict[str, int]:
        """What one step adds to each field that it can move."""
        return {name: amount for axis, amount in zip(self.axes, step, strict=True) for name in axis}


class Grammar:
    """The functions and controls of one language. Loops nest at most `max_nesting` deep."""

    format_version = 1
    """That of its program files. It rises when stored text would come to mean something else."""

    def __init__(self, functions: Iterable[Function], controls: Iterable[Control] = (), max_nesting: int = 2) -> None:
        functions, controls = _all_of("functions", functions, Function), _all_of("controls", controls, Control)
        if not functions:
            raise UnrenderError("a grammar needs at least one function")
        check_names("function", [function.name for function in functions])
        check_names("control", [control.name for control in controls])
        self.functions = {function.name: function for function in functions}
        self.controls = {control.name: control for control in controls}
        self.max_nesting = max_nesting
        self.has_tolerances = any(any(function.tolerances) for function in functions)
        """Whether a `Real` has a range or a `Point` has cells, so that a network's numbers are only near the truth."""
        self._keys: set[tuple[str, str]] = set()
        for function in functions:
            for parameter in function.parameters:
                if not isinstance(parameter, Reference):
                    continue
                if not (
                    parameter.function in self.functions and parameter.key in self.functions[parameter.function].fields
                ):
                    raise UnrenderError(
                        f"{function.name}: {parameter.name} refers to {parameter.function}.{parameter.key}, "
                        "not declared"
                    )
                self._keys.add((parameter.function, parameter.key))

    def call(self, name: str, arguments: Mapping[str, Any], earlier: Sequence[Call] = ()) -> Call:
        """Checks a call that follows the calls `earlier`. A field that others refer to holds each value once."""
        if name not in self.functions:
            raise CallError(f"unknown function {reprlib.repr(name)}; the functions are {', '.join(self.functions)}")
        call = self.functions[name].call(arguments)
        for declared, value in zip(self.functions[name].fields.values(), call.values, strict=True):
            if (name, declared.name) in self._keys and value in self._values(earlier, name, declared.name):
                raise CallError(f"two {name}s have the {declared.name} {value!r}", declared.name)
            if value is None or not isinstance(declared, Reference):
                continue
            if value not in self._values(earlier, declared.function, declared.key):
                raise CallError(f"{declared.name} must be {declared.expected}, not {value!r}", declared.name)
        return call

    def _values(self, calls: Sequence[Call], function: str, key: str) -> set[Value]:
        index = list(self.functions[function].fields).index(key)
        return (calls if isinstance(calls, EarlierCalls) else EarlierCalls(calls)).values(function, index)

    def arguments(self, call: Call) -> dict[str, Any]:
        return dict(zip(self.functions[call.function].fields, call.values, strict=True))

    def written_arguments(self, call: Call) -> dict[str, Any]:
        """The arguments that program text holds."""
        return self.arguments(call)

    def of_format(self, version: int) -> "Grammar":
        """The grammar that reads a file of that version, or of an earlier one, into the calls of this one."""
        return self

    def respelled(self, source: str) -> str:
        """What stands between a pair of quotes in program text, as Python must see it to read it rightly."""
        return source

    def spellings(self, call: Call) -> list[Call]:
        """Every way of writing the call, itself first."""
        respell = self.functions[call.function].respell
        return [call, *(Call(call.function, values) for values in respell(*call.values))] if respell else [call]

    def canonical(self, statement: Statement) -> Statement:
        """The one spelling that all spellings of a statement share."""
        if isinstance(statement, Loop):
            return statement._replace(body=tuple(map(self.canonical, statement.body)))
        return min(self.spellings(statement))

    def matched(self, program: Program, truth: Program) -> Program:
        """The program, with each call that is within the tolerances of a call of `truth` replaced by the nearest."""
        if not self.has_tolerances:
            return program
        unused, calls = self.unroll(truth), self.unroll(program)
        for index, call in enumerate(calls):
            distances = [min(self._distance(other, true) for other in self.spellings(call)) for true in unused]
            if min(distances, default=math.inf) <= 1:
                calls[index] = unused.pop(distances.index(min(distances)))
        return program if calls == self.unroll(program) else tuple(calls)

    def _distance(self, first: Call, second: Call) -> float:
        """The largest difference between their values, in tolerances."""
        if first.function != second.function:
            return math.inf
        rows: Iterable[Any] = zip(first.values, second.values, self.functions[first.function].tolerances, strict=True)
        return max((abs(a - b) / limit if limit else math.inf for a, b, limit in rows if a != b), default=0)

    def unroll(self, program: Iterable[Statement]) -> list[Call]:
        """The calls that the program makes, in order."""
        calls = []
        for statement in program:
            if isinstance(statement, Call):
                calls.append(statement)
                continue
            offsets = self._offsets(statement)
            body = self.unroll(statement.body)
            calls += [self._moved(call, offsets, index) for index in range(statement.repeats) for call in body]
        return calls

    def _offsets(self, loop: Loop) -> dict[str, int]:
        if (control := self.controls.get(loop.control)) is None:
            raise UnrenderError(
                f"{loop.control!r} is not the name of a control; give the Grammar a Control of that name"
            )
        if not isinstance(loop.step, Sequence) or len(loop.step) != len(control.axes):
            raise UnrenderError(
                f"the step of a {control.name} loop is a tuple with one number for each of its {len(control.axes)} "
                f"axes, not {loop.step!r}"
            )
        return control.offsets(loop.step)

    def _moved(self, call: Call, offsets: Mapping[str, int], times: int) -> Call:
        arguments = self.arguments(call).items()
        return Call(
            call.function, tuple(shifted(v, times * offsets[name]) if name in offsets else v for name, v in arguments)
        )


def shifted(value: float, amount: int) -> float:
    """A number after a loop's steps. A float is added as it is written, so that 2.1 - 2 is 0.1."""
    return float(Fraction(str(value)) + amount) if isinstance(value, float) else value + amount


def _all_of(what: str, parts: Iterable[_Part], *kinds: type) -> tuple[_Part, ...]:
    expected = f"the {what} must be a list of {', '.join(kind.__name__ for kind in kinds)}"
    if not isinstance(parts, Iterable):
        raise UnrenderError(f"{expected}; put the {type(parts).__name__} in [ ]")
    parts = tuple(parts)
    for part in parts:
        if not isinstance(part, kinds):
            raise UnrenderError(f"{expected}, but one is {part!r}")
    return parts
