"""A language's declaration: its functions and controls, and which calls they allow."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, get_args

import numpy as np

from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.program.parameters import Field, Parameter, Reference, check_names, fields_of
from unrender.program.statements import Call, Loop, Statement, Value

_Part = TypeVar("_Part")


class CallError(UnrenderError):
    """A call that its declaration does not allow. `argument` is the one at fault, if one is."""

    def __init__(self, message: str, argument: str | None = None) -> None:
        super().__init__(message)
        self.argument = argument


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

    def __init__(self, functions: Iterable[Function], controls: Iterable[Control] = (), max_nesting: int = 2) -> None:
        functions, controls = _all_of("functions", functions, Function), _all_of("controls", controls, Control)
        if not functions:
            raise UnrenderError("a grammar needs at least one function")
        check_names("function", [function.name for function in functions])
        check_names("control", [control.name for control in controls])
        self.functions = {function.name: function for function in functions}
        self.controls = {control.name: control for control in controls}
        self.max_nesting = max_nesting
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

    def _values(self, calls: Sequence[Call], function: str, key: str) -> list[Value]:
        index = list(self.functions[function].fields).index(key)
        return [call.values[index] for call in calls if call.function == function]

    def arguments(self, call: Call) -> dict[str, Any]:
        return dict(zip(self.functions[call.function].fields, call.values, strict=True))

    def written_arguments(self, call: Call) -> dict[str, Any]:
        """The arguments that program text holds."""
        return self.arguments(call)

    def spellings(self, call: Call) -> list[Call]:
        """Every way of writing the call, itself first."""
        respell = self.functions[call.function].respell
        return [call, *(Call(call.function, values) for values in respell(*call.values))] if respell else [call]

    def canonical(self, statement: Statement) -> Statement:
        """The one spelling that all spellings of a statement share."""
        if isinstance(statement, Loop):
            return statement._replace(body=tuple(map(self.canonical, statement.body)))
        return min(self.spellings(statement))

    def unroll(self, program: Iterable[Statement]) -> list[Call]:
        """The calls that the program makes, in order."""
        calls = []
        for statement in program:
            if isinstance(statement, Call):
                calls.append(statement)
                continue
            offsets = self.controls[statement.control].offsets(statement.step)
            body = self.unroll(statement.body)
            calls += [self._moved(call, offsets, index) for index in range(statement.repeats) for call in body]
        return calls

    def _moved(self, call: Call, offsets: Mapping[str, int], times: int) -> Call:
        arguments = self.arguments(call).items()
        return Call(call.function, tuple(v + times * offsets[name] if name in offsets else v for name, v in arguments))


def _all_of(what: str, parts: Iterable[_Part], *kinds: type) -> tuple[_Part, ...]:
    expected = f"the {what} must be a list of {', '.join(kind.__name__ for kind in kinds)}"
    if not isinstance(parts, Iterable):
        raise UnrenderError(f"{expected}; put the {type(parts).__name__} in [ ]")
    parts = tuple(parts)
    for part in parts:
        if not isinstance(part, kinds):
            raise UnrenderError(f"{expected}, but one is {part!r}")
    return parts
