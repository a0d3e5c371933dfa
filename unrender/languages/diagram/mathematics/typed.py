"""Reads LaTeX as people type it: with single backslashes in a program's quotes, and at times with no dollars."""

import re

from unrender.languages.diagram.mathematics.commands import NAMES
from unrender.languages.diagram.mathematics.spans import fault_of

_PYTHON = "\0"
"""Stands for a backslash that keeps its meaning in Python. No program holds a NUL."""
_INSIDE = r"(?:[^$\n]|(?<=[\\\0])\$)+(?<![\\\0])"
_BETWEEN_DOLLARS = re.compile(rf"((?<![\\\0])(?:\$\${_INSIDE}\$\$|\${_INSIDE}\$))")
_ESCAPE = re.compile(r"\\(?:(?P<code>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{)|[A-Za-z]+|.)", re.DOTALL)
_SHORT_LINES = frozenset([r"\ne", r"\neg", r"\neq", r"\nexists", r"\ni", r"\nmid", r"\not", r"\nu"])
"""Commands that could as well be a line break and a short line, or a word."""
_AFTER_COMMAND = re.compile(r"\\[A-Za-mo-z][A-Za-z]*$")
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_BARE = re.compile(
    r"(?:(?:(?<![A-Za-z0-9\0])|(?<=\0n))[A-Za-z0-9](?=[_^]))?"
    rf"(?:\\[A-Za-z]+(?:{_BRACES})*|[_^](?:[A-Za-z0-9]|{_BRACES}|(?=\\)))+"
)
"""Commands with their arguments and scripts, and the letter that a first script belongs to."""
_MAX_NAME = max(map(len, NAMES))


def respelled(source: str) -> str:
    r"""What stands between a program's quotes, spelt so that Python reads what the typist meant.

    `\theta` is the command and `\n` a line break, while `\\` is always one backslash and never gains dollars.
    """
    parts = [_marked(part, in_dollars=bool(index % 2)) for index, part in enumerate(_BETWEEN_DOLLARS.split(source))]
    return with_dollars("".join(parts)).replace("\\", "\\\\").replace(_PYTHON, "\\")


def with_dollars(label: str) -> str:
    r"""The label with dollars around the commands that lack them: "angle \theta_1" becomes "angle $\theta_1$"."""
    parts = _BETWEEN_DOLLARS.split(label)
    for index in range(0, len(parts), 2):
        if _BARE.sub(_in_dollars, parts[index]) != parts[index]:
            parts[index] = _BARE.sub(_in_dollars, re.sub(r"(?<![\\\0])\$", r"\\$", parts[index]))
    return "".join(parts)


def _in_dollars(found: re.Match[str]) -> str:
    return f"${found[0]}$" if "\\" in found[0] and not fault_of(found[0]) else found[0]


def _marked(source: str, in_dollars: bool) -> str:
    return _ESCAPE.sub(lambda found: found[0].replace("\\", "\\" if _is_latex(found, in_dollars) else _PYTHON), source)


def _is_latex(escape: re.Match[str], in_dollars: bool) -> bool:
    """Whether the backslash is to stay one, and not to begin an escape of Python's."""
    name, first = escape[0], escape[0][1]
    if escape["code"] or first in "\\'\"\n01234567":
        return False
    if name in _SHORT_LINES and not in_dollars:
        before = escape.string[max(escape.start() - _MAX_NAME, 0) : escape.start()]
        return name != r"\ni" and (not before or before[-1] in " (=+-_^{/" or bool(_AFTER_COMMAND.search(before)))
    if name in NAMES or first not in "abfnrtv":
        return True
    if len(name) == 2 or first == "n":
        return False
    return in_dollars or first in "abfv" or escape.string.startswith("{", escape.end())
