"""Text in quotes, for a grammar that reads backslashes in its own way. Raw strings are left as they are."""

import ast
import re
from collections.abc import Callable

from unrender.program.grammar import Grammar
from unrender.warning_filters import ignoring_warnings

_COMMENT_OR_STRING = re.compile(
    r"""#[^\n]*|(?P<prefix>\w*+)(?:(?P<long>'''|\"\"\")(?P<lines>(?:\\.|[^\\])*?)(?:(?P=long)|\\?\Z)"""
    r"""|(?P<short>['"])(?P<line>(?:\\.|[^\\\n])*?)(?:(?P=short)|(?=\n)|\\?\Z))|\w+""",
    re.DOTALL,
)
"""A string that is never closed matches too, so that no character is scanned twice."""
_HEXADECIMAL = {r"\n": r"\x0a", r"\r": r"\x0d", r"\t": r"\x09"}


def with_codes_masked(text: str) -> str:
    r"""The program with no escape that Python could refuse, such as \xi, and with every column where it was."""
    return _with_strings(text, lambda body: re.sub(r"\\.", lambda pair: re.sub(r"\\[xuUN]", "  ", pair[0]), body))


def string_value(source: str, grammar: Grammar) -> str:
    """The value of one string, or of several in a row. Raises SyntaxError for a bad escape."""
    with ignoring_warnings("<program>"):
        return str(ast.literal_eval(ast.parse(f"({_with_strings(source, grammar.respelled)})", "<program>", "eval")))


def quoted(value: str, grammar: Grammar) -> str:
    """The text in quotes, which both Python and `parse` read back unchanged."""
    written = repr(value)
    if "\\" in written and grammar.respelled(written[1:-1]) != written[1:-1]:
        return re.sub(r"\\.", lambda pair: _HEXADECIMAL.get(pair[0], pair[0]), written)
    return written


def _with_strings(text: str, change: Callable[[str], str]) -> str:
    """Applies `change` to what stands between the quotes of each string that has a backslash."""

    def changed(found: re.Match[str]) -> str:
        body = "lines" if found["long"] else "line"
        if "\\" not in (found[body] or "") or found["prefix"].lower() not in ("", "u"):
            return found[0]
        return text[found.start() : found.start(body)] + change(found[body]) + text[found.end(body) : found.end()]

    return _COMMENT_OR_STRING.sub(changed, text) if "\\" in text else text
