"""Parses a formula into a tree. Every writer works from the tree, so nothing outside the allow-list reaches a file."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from unrender.errors import UnrenderError
from unrender.languages.diagram.mathematics import commands
from unrender.languages.diagram.mathematics.commands import BLANK, SYMBOLS, Symbol
from unrender.languages.diagram.mathematics.pasted import LETTER, with_commands

MAX_LENGTH = 300
"""The most characters between two dollars."""
MAX_DEPTH = 8
"""How deep braces, arguments, scripts and `\\left` may nest."""

_TOKEN = re.compile(rf"\\[A-Za-z]+|\\.| +|{LETTER.pattern}", re.DOTALL)
_ESCAPED_IN_WORDS = {f"\\{character}": character for character in "#$%&_{} "}

Item: TypeAlias = "Symbol | Group | Scripted | Command | Words | Fenced"
Formula: TypeAlias = tuple[Item, ...]


class FormulaError(UnrenderError):
    """Why some text is no formula."""


@dataclass(frozen=True)
class Group:
    """What stands in braces."""

    items: Formula


@dataclass(frozen=True)
class Scripted:
    """A base with primes and scripts. `scripts` are in the typed order, each with its mark: "_" or "^"."""

    base: Item
    primes: int
    scripts: tuple[tuple[str, Item], ...]


@dataclass(frozen=True)
class Command:
    """One of `ARGUMENT_COUNTS`, or `\\not` or one of `SIZES` with a symbol. A root's index is its second argument."""

    name: str
    arguments: Formula


@dataclass(frozen=True)
class Words:
    command: str
    text: str


@dataclass(frozen=True)
class Fenced:
    """What stands between `\\left` and `\\right`."""

    left: Symbol
    items: Formula
    right: Symbol


@lru_cache(maxsize=4096)
def parse_formula(source: str) -> Formula:
    """Reads what stands between two dollars, or raises `FormulaError`."""
    if len(source) > MAX_LENGTH:
        raise FormulaError(f"it is longer than the limit of {MAX_LENGTH} characters")
    if not source.strip():
        raise FormulaError("it is empty")
    return _Parser(source.strip(" ")).items(None, 0)


class _Parser:
    def __init__(self, source: str) -> None:
        self._font = ""
        self._tokens = [commands.SYNONYMS.get(token, token) for token in reversed(_TOKEN.findall(source))]

    def items(self, end: str | None, depth: int) -> Formula:
        """Reads up to the token `end`, and past it. None is the end of the formula."""
        items: list[Item] = []
        while (token := self._peek()) != end:
            if token is None:
                raise FormulaError(f"a {end} is missing")
            if token.isspace():
                self._tokens.pop()
                items.append(BLANK)
            else:
                items.append(self._scripted(Group(()) if token in "_^'" else self._item(depth), depth))
        del self._tokens[-1:]
        return tuple(items)

    def _peek(self) -> str | None:
        """The next token. Pasted characters, such as a run of subscripts, first become the LaTeX that they mean."""
        if self._is_at_pasted():
            run = ""
            while self._is_at_pasted():
                run += self._tokens.pop()
            self._tokens += reversed(_TOKEN.findall(latex := with_commands(run).removesuffix(" ")))
            if unknown := next((character for character in latex if not character.isascii()), None):
                raise FormulaError(f"{unknown} is not a mathematical character; put it in \\text{{...}}")
        return self._tokens[-1] if self._tokens else None

    def _is_at_pasted(self) -> bool:
        return bool(self._tokens) and not self._tokens[-1].isascii() and self._tokens[-1][0] != "\\"

    def _take(self, wanted: str) -> str:
        """The next token that is no space."""
        while (token := self._peek()) is not None:
            if not self._tokens.pop().isspace():
                return token
        raise FormulaError(f"{wanted} is missing at its end")

    def _takes(self, *wanted: str) -> str | None:
        """Takes the next token that is no space, if it is one of these."""
        space = [self._tokens.pop()] if self._peek() and self._tokens[-1].isspace() else []
        if self._peek() in wanted:
            return self._tokens.pop()
        self._tokens += space
        return None

    def _scripted(self, base: Item, depth: int) -> Item:
        primes, scripts = 0, dict[str, Item]()
        while mark := self._takes("_", "^", "'"):
            if mark in scripts or (mark == "'" and "^" in scripts):
                raise FormulaError(f"it has a double {'subscript' if mark == '_' else 'superscript'}; add braces")
            if mark == "'":
                primes += 1
            else:
                scripts[mark] = self._argument(depth)
        return Scripted(base, primes, tuple(scripts.items())) if primes or scripts else base

    def _argument(self, depth: int) -> Item:
        return Group(self.items("}", _deeper(depth))) if self._takes("{") else self._item(_deeper(depth))

    def _item(self, depth: int) -> Item:
        token = self._take("an argument")
        if token in commands.NOT_IN_FONT.get(self._font, ()):
            raise FormulaError(f"{self._font} has no {token}")
        if token in SYMBOLS:
            return SYMBOLS[token]
        if token == "{":
            return Group(self.items("}", _deeper(depth)))
        if token in commands.WORDS:
            return Words(token, self._words(token))
        if token == r"\left":
            return Fenced(self._delimiter(token), self.items(r"\right", _deeper(depth)), self._delimiter(r"\right"))
        if token in commands.SIZES:
            return Command(token, (self._delimiter(token),))
        if token == r"\not":
            if (symbol := SYMBOLS.get(self._take("a relation"), BLANK)).kind != "relation":
                raise FormulaError(r"\not must stand before a relation")
            return Command(token, (symbol,))
        if token in commands.FONTS:
            outer, self._font = self._font, self._font if token == r"\boldsymbol" else token
            argument = self._argument(depth)
            self._font = outer
            return Command(token, (argument,))
        if token in commands.ARGUMENT_COUNTS:
            index = [Group(self.items("]", _deeper(depth)))] if token == r"\sqrt" and self._takes("[") else []
            return Command(token, (*(self._argument(depth) for _ in range(commands.ARGUMENT_COUNTS[token])), *index))
        if token in ("}", "_", "^", "'", r"\right"):
            raise FormulaError(f"a {token} is out of place")
        hint = f"; write \\{token}" if token in "#%&" else ""
        raise FormulaError(f"{token} is not allowed in mathematics{hint}")

    def _delimiter(self, command: str) -> Symbol:
        token = self._take("a bracket")
        if (token := {"<": r"\langle", ">": r"\rangle"}.get(token, token)) not in commands.DELIMITERS:
            raise FormulaError(f"{command} must stand before a bracket")
        return SYMBOLS[token]

    def _words(self, command: str) -> str:
        if not self._takes("{"):
            raise FormulaError(f"{command} takes its text in braces")
        text = ""
        while (token := self._tokens.pop() if self._tokens else None) != "}":
            if token is None:
                raise FormulaError("a } is missing")
            if token not in _ESCAPED_IN_WORDS and (token[0] in "\\{$" or not token.isprintable()):
                raise FormulaError(f"{command} takes plain text, and {token} is not that")
            text += _ESCAPED_IN_WORDS.get(token, token)
        if command == r"\operatorname" and not re.fullmatch("[A-Za-z0-9 -]+", text):
            raise FormulaError(f"{command} takes a name of letters and digits")
        return text


def _deeper(depth: int) -> int:
    if depth == MAX_DEPTH:
        raise FormulaError(f"it is nested deeper than the limit of {MAX_DEPTH}")
    return depth + 1
