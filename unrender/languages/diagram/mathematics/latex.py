"""Writes a formula as LaTeX again: as it was typed, but with commands for Unicode, and any braces that TeX needs."""
# ruff: noqa: RUF001

import re
from collections.abc import Callable, Iterable

from unrender.languages.diagram.mathematics.commands import SIZES, SPACES, Symbol
from unrender.languages.diagram.mathematics.formula import Command, Fenced, Formula, Group, Item, Scripted, Words
from unrender.languages.diagram.mathematics.spacing import items_of

_ENDS_IN_NAME = re.compile(r"\\[A-Za-z]+$")
_NO_BASES = (*SPACES, r"\bmod", r"\overset", r"\underset")
"""TeX or MathJax takes a script on these only if they are in braces."""
_LETTER = re.compile("[A-Za-z0-9α-ω]")
_SPECIAL_IN_TEXT = re.compile(r"""([#$%&_{}\\^~<>"`])""")
_SPECIAL_FOR_WEB = {
    **{character: f"\\{character}" for character in "#$%_{}"},
    **{"\\": r"\backslash", "^": r"\hat{\ }", "~": r"{\sim}", "`": r"\grave{\ }", '"': r"\text{”}"},
    **{"<": r"{\lt}", ">": r"{\gt}", "&": r"{\And}"},
}


class LatexWriter:
    """`words` writes `\\text` and its kind. `symbols` replaces the LaTeX of some symbols."""

    def __init__(self, words: Callable[[Words], str], symbols: dict[str, str]) -> None:
        self._words, self._symbols = words, symbols

    def formula(self, items: Formula) -> str:
        return _joined(map(self._item, items))

    def _item(self, item: Item) -> str:
        match item:
            case Symbol(latex):
                return self._symbols.get(latex, latex)
            case Group(items):
                return f"{{{self.formula(items)}}}"
            case Words(r"\operatorname", text):
                return f"\\operatorname{{{text}}}"
            case Words():
                return self._words(item)
            case Fenced(left, items, right):
                return _joined([r"\left", left.latex, self.formula(items), r"\right", right.latex])
            case Scripted(base, primes, scripts):
                name = base.latex if isinstance(base, Symbol) else base.name if isinstance(base, Command) else ""
                written = self._braced(base) if name in _NO_BASES else self._item(base)
                return written + "'" * primes + "".join(self._scripts(primes, scripts))
            case Command(name, (Symbol() as symbol,)) if name in SIZES or name == r"\not":
                return name + self._item(symbol)
            case Command(r"\sqrt", (radicand, index)):
                written = self.formula(items_of(index))
                return f"\\sqrt[{written if written.isalnum() else f'{{{written}}}'}]{self._braced(radicand)}"
        return item.name + "".join(map(self._braced, item.arguments))

    def _scripts(self, primes: int, scripts: tuple[tuple[str, Item], ...]) -> Iterable[str]:
        """A prime is a superscript, so another one must follow it at once."""
        for mark, script in sorted(scripts, key=lambda pair: pair[0] == "_") if primes else scripts:
            is_letter = isinstance(script, Symbol) and _LETTER.fullmatch(script.text)
            yield mark + (self._item(script) if is_letter else self._braced(script))

    def _braced(self, argument: Item) -> str:
        return f"{{{self.formula(items_of(argument))}}}"


def _joined(pieces: Iterable[str]) -> str:
    """With a space wherever a letter would lengthen the name of a command."""
    kept = [""]
    for piece in filter(None, pieces):
        kept.append(" " * bool(piece[0].isalpha() and _ENDS_IN_NAME.search(kept[-1])) + piece)
    return "".join(kept)


def _web_words(words: Words) -> str:
    """KaTeX and MathJax differ on escapes inside `\\text`, so the special characters stand outside it."""
    pieces = filter(None, _SPECIAL_IN_TEXT.split(words.text))
    written = [_SPECIAL_FOR_WEB.get(piece) or f"{words.command}{{{piece}}}" for piece in pieces]
    return written[0] if len(written) == 1 and written[0].startswith(words.command) else f"{{{''.join(written)}}}"


def web_latex(items: Formula) -> str:
    """For KaTeX and MathJax. It holds no character that HTML would change."""
    return LatexWriter(_web_words, {"<": r"\lt", ">": r"\gt", r"\&": r"{\And}", r"\$": r"{\$}"}).formula(items)
