"""Text to programs. Python's parser builds the syntax tree; nothing in it is ever run."""

import ast
import re
from typing import Any, NamedTuple

from unrender.errors import UnrenderError
from unrender.program.grammar import CallError, Control, EarlierCalls, Grammar, shifted
from unrender.program.literals import string_value, with_codes_masked
from unrender.program.statements import Call, Loop, Program, Statement
from unrender.warning_filters import ignoring_warnings

MAX_CHARACTERS = 200_000
MAX_CALLS = 10_000
MAX_EXPRESSION_DEPTH = 20
MAX_NUMBER = 10**9


class ParseError(UnrenderError):
    """A fault in program text. Lines and columns count from 1."""

    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(f"line {line}, column {column}: {message}")
        self.line = line
        self.column = column


def parse(text: str, grammar: Grammar) -> Program:
    """Reads program text, checking every call that it makes, in every round of its loops."""
    if len(text) > MAX_CHARACTERS:
        raise UnrenderError(f"the program is longer than the limit of {MAX_CHARACTERS:,} characters")
    lines = re.split(r"\r\n|\r|\n", text)
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise ParseError("a NUL character; save the program as UTF-8 text", number, line.index("\0") + 1)
    try:
        with ignoring_warnings("<program>"):
            tree = ast.parse(with_codes_masked("\n".join(lines)), "<program>")
    except SyntaxError as error:
        raise ParseError(error.msg, error.lineno or 1, error.offset or 1) from None
    except (RecursionError, MemoryError):
        raise UnrenderError(f"an expression is nested deeper than the limit of {MAX_EXPRESSION_DEPTH}") from None
    return _Reader(lines, grammar).block(tree.body, {})


class _Linear(NamedTuple):
    """An argument: its value in the first round, and what one round of each loop index adds."""

    first: Any
    steps: dict[str, int]


class _Written(NamedTuple):
    """A call as it stands in the text. `omitted` are the arguments that it leaves to their defaults."""

    node: ast.Call
    arguments: dict[str, _Linear]
    omitted: list[str]


class _Move(NamedTuple):
    """What one round of a loop adds to an argument."""

    place: ast.keyword | ast.Call
    name: str
    amount: int


class _Reader:
    def __init__(self, lines: list[str], grammar: Grammar) -> None:
        self._encoded = [line.encode() for line in lines]
        self._grammar = grammar
        self.written_arguments: list[_Written] = []
        self._unrolled = EarlierCalls()

    def block(self, nodes: list[ast.stmt], loops: dict[str, int]) -> Program:
        """`loops` maps the index of each enclosing loop to its number of repeats."""
        return tuple(self._statement(node, loops) for node in nodes)

    def _statement(self, node: ast.stmt, loops: dict[str, int]) -> Statement:
        match node:
            case ast.Expr(ast.Call(ast.Name(name)) as call):
                return self._call(call, name, loops)
            case ast.For(ast.Name(index), ast.Call(ast.Name("range"), [ast.Constant(int(repeats))], []), _, []):
                return self._loop(node, index, repeats, loops)
            case ast.For():
                raise self._error(node, "a loop is written `for i in range(n):`, with a whole number n")
        raise self._error(node, "expected a call or a `for` loop")

    def _call(self, node: ast.Call, name: str, loops: dict[str, int]) -> Call:
        if node.args:
            raise self._error(node.args[0], "arguments are given by name, as in x=1")
        arguments: dict[str, _Linear] = {}
        for keyword in node.keywords:
            if keyword.arg is None:
                raise self._error(keyword, "arguments are given by name, as in x=1")
            if keyword.arg in arguments:
                raise self._error(keyword, f"{keyword.arg} is given twice")
            arguments[keyword.arg] = self._linear(keyword.value, loops, 0)
        first = len(self._unrolled)
        self._check_rounds(node, name, arguments, loops, {})
        omitted = [argument for argument in self._grammar.functions[name].defaults if argument not in arguments]
        self.written_arguments.append(_Written(node, arguments, omitted))
        return self._unrolled[first]

    def _check_rounds(
        self, node: ast.Call, name: str, arguments: dict[str, _Linear], loops: dict[str, int], at: dict[str, int]
    ) -> None:
        for index, repeats in loops.items():
            if index not in at:
                for value in range(repeats):
                    self._check_rounds(node, name, arguments, loops, at | {index: value})
                return
        if len(self._unrolled) == MAX_CALLS:
            raise self._error(node, f"the program makes more than the limit of {MAX_CALLS:,} calls")
        values = {
            key: shifted(first, sum(step * at[index] for index, step in steps.items())) if steps else first
            for key, (first, steps) in arguments.items()
        }
        try:
            self._unrolled.append(self._grammar.call(name, values, self._unrolled))
        except CallError as error:
            when = ", ".join(f"{index}={value}" for index, value in at.items() if value)
            place = next((keyword for keyword in node.keywords if keyword.arg == error.argument), node)
            raise self._error(place, f"{error} (when {when})" if when else str(error)) from None

    def _loop(self, node: ast.For, index: str, repeats: int, loops: dict[str, int]) -> Loop:
        controls = list(self._grammar.controls.values())
        if not controls:
            raise self._error(node, "this language has no loops")
        if len(loops) == self._grammar.max_nesting:
            raise self._error(node, f"loops nest at most {self._grammar.max_nesting} deep")
        if index in loops:
            raise self._error(node.target, f"{index} is already the index of an outer loop")
        fitting = [control for control in controls if control.min_repeats <= repeats <= control.max_repeats]
        if not fitting:
            low, high = min(kind.min_repeats for kind in controls), max(kind.max_repeats for kind in controls)
            raise self._error(node.iter, f"a loop takes {low} to {high} repeats")
        first = len(self.written_arguments)
        body = self.block(node.body, loops | {index: repeats})
        moves = [
            _Move(keyword, str(keyword.arg), call.arguments[str(keyword.arg)].steps.get(index, 0))
            for call in self.written_arguments[first:]
            for keyword in call.node.keywords
        ]
        moves += [_Move(call.node, name, 0) for call in self.written_arguments[first:] for name in call.omitted]
        moved = next((name for _, name, amount in moves if amount), None)
        if moved is None:
            raise self._error(node, f"no argument changes with {index}, so every repeat would draw the same")
        if control := next((kind for kind in fitting if _misfit(kind, moves) is None), None):
            return Loop(control.name, repeats, _step(control, moves), body)
        nearest = next((kind for kind in fitting if any(moved in axis for axis in kind.axes)), fitting[0])
        misfit = _misfit(nearest, moves)
        assert misfit is not None
        amount = nearest.offsets(_step(nearest, moves)).get(misfit.name)
        wanted = f"must change by {amount}" if amount else "cannot change"
        raise self._error(
            misfit.place, f"{misfit.name} {wanted} with {index}: a loop moves one part without changing it"
        )

    def _linear(self, node: ast.expr, loops: dict[str, int], depth: int) -> _Linear:
        if depth > MAX_EXPRESSION_DEPTH:
            raise self._error(node, f"an expression is nested deeper than the limit of {MAX_EXPRESSION_DEPTH}")
        match node:
            case ast.Constant(int(value) | float(value)) if abs(value) > MAX_NUMBER:
                raise self._error(node, f"a number is past the limit of {MAX_NUMBER:,}")
            case ast.Constant(str(text)):
                return _Linear(self._string(node, text), {})
            case ast.Constant(constant):
                return _Linear(constant, {})
            case ast.Name(name) if name in loops:
                return _Linear(0, {name: 1})
            case ast.Name(name):
                raise self._error(node, f"unknown name {name!r}{self._hint(name)}")
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return _scaled(self._number(operand, loops, depth), -1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                a = self._number(left, loops, depth)
                b = _scaled(self._number(right, loops, depth), -1 if isinstance(sign, ast.Sub) else 1)
                return _Linear(a.first + b.first, {i: a.steps.get(i, 0) + b.steps.get(i, 0) for i in a.steps | b.steps})
            case ast.BinOp(left, ast.Mult(), right):
                a, b = self._number(left, loops, depth), self._number(right, loops, depth)
                varying, factor = (a, b) if a.steps else (b, a)
                if factor.steps or (varying.steps and type(factor.first) is not int):
                    raise self._error(node, "a loop index can only be multiplied by a whole number")
                product = _scaled(varying, factor.first)
                if max(map(abs, [product.first, *product.steps.values()])) > MAX_NUMBER:
                    raise self._error(node, f"a number is past the limit of {MAX_NUMBER:,}")
                return product
        raise self._error(node, "expected a value, or a sum such as 2 + 3*i")

    def _string(self, node: ast.expr, masked: str) -> str:
        """A string with a backslash is read again from its source, since the tree was built from masked text."""
        lines = self._encoded[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        source = b"\n".join(lines)[node.col_offset :].decode()
        try:
            return string_value(source, self._grammar) if "\\" in source else masked
        except SyntaxError as error:
            raise self._error(node, error.msg) from None

    def _hint(self, name: str) -> str:
        if name.lower() in ("true", "false", "none"):
            return f"; write {name.title()}"
        fields = [field for function in self._grammar.functions.values() for field in function.fields.values()]
        return "; put text in quotes" if any(field.accepts(name) for field in fields) else ""

    def _number(self, node: ast.expr, loops: dict[str, int], depth: int) -> _Linear:
        value = self._linear(node, loops, depth + 1)
        if type(value.first) not in (int, float):
            raise self._error(node, "expected a number")
        return value

    def _error(self, node: ast.stmt | ast.expr | ast.keyword, message: str) -> ParseError:
        before = self._encoded[node.lineno - 1][: node.col_offset]  # ast counts bytes, editors count characters
        return ParseError(message, node.lineno, len(before.decode()) + 1)


def _step(control: Control, moves: list[_Move]) -> tuple[int, ...]:
    return tuple(next((amount for _, name, amount in moves if name in axis), 0) for axis in control.axes)


def _misfit(control: Control, moves: list[_Move]) -> _Move | None:
    """The first move that a loop of this control cannot make along with the others."""
    offsets = control.offsets(_step(control, moves))
    return next((move for move in moves if move.amount != offsets.get(move.name, 0)), None)


def _scaled(value: _Linear, factor: Any) -> _Linear:
    return _Linear(value.first * factor, {index: step * factor for index, step in value.steps.items()})
