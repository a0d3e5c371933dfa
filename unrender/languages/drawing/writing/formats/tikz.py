"""Writes a program as TikZ, in lattice coordinates, with its loops kept."""

import re
from textwrap import indent

from unrender.languages.common.beamer import frame_proof
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.program.printer import INDEX_NAMES, Line, lines
from unrender.program.statements import Call, Program

_PATHS = {
    "circle": "({x}, {y}) circle[radius={radius}]",
    "rectangle": "({x1}, {y1}) rectangle ({x2}, {y2})",
    "line": "({x1}, {y1}) -- ({x2}, {y2})",
}
_PREAMBLE = "\\documentclass[tikz, border=2mm]{standalone}\n"
_BABEL = r"\usetikzlibrary{babel}"
"""It keeps the shorthands of a language such as Spanish or Turkish out of TikZ's code."""
_INDENT = "  "


def snippet(program: Program) -> str:
    return f"% Needs \\usepackage{{tikz}} and {_BABEL}\n{frame_proof(_picture(program))}"


def document(program: Program) -> str:
    return f"{_PREAMBLE}{_BABEL}\n\\begin{{document}}\n{snippet(program)}\\end{{document}}\n"


def _picture(program: Program) -> str:
    """At half a centimetre to a lattice step, the largest drawing fits one column of a paper."""
    commands, depth = [], 0
    for line in lines(program, GRAMMAR):
        commands += [*_closing_braces(depth, line.depth), _INDENT * line.depth + _command(line)]
        depth = line.depth
    body = "".join(f"{command}\n" for command in [*commands, *_closing_braces(depth, 0)])
    return f"\\begin{{tikzpicture}}[scale=0.5, thick, >=stealth]\n{indent(body, _INDENT)}\\end{{tikzpicture}}\n"


def _closing_braces(depth: int, new_depth: int) -> list[str]:
    """The lines that close the loops between two depths of nesting."""
    return [_INDENT * level + "}" for level in reversed(range(new_depth, depth))]


def _command(line: Line) -> str:
    statement = line.statement
    if not isinstance(statement, Call):
        return f"\\foreach \\{INDEX_NAMES[line.depth]} in {{0,...,{statement.repeats - 1}}} {{"
    values = GRAMMAR.arguments(statement)
    styles = ["->"] * values.get("arrow", False) + ["dashed"] * (not values.get("solid", True))
    arguments = {name: re.sub(f"[{INDEX_NAMES}]", r"\\\g<0>", value) for name, value in line.arguments.items()}
    options = f"[{', '.join(styles)}]" if styles else ""
    return f"\\draw{options} {_PATHS[statement.function].format_map(arguments)};"
