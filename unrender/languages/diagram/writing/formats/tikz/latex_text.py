"""Writes a label as LaTeX: its text escaped, so that it stays text, and its formulas rebuilt from their trees."""
# ruff: noqa: RUF001

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from unrender.languages.diagram.mathematics.commands import PACKAGES
from unrender.languages.diagram.mathematics.formula import Words, parse_formula
from unrender.languages.diagram.mathematics.latex import LatexWriter
from unrender.languages.diagram.mathematics.pasted import LETTER, script_mark
from unrender.languages.diagram.mathematics.spans import Span, split, with_pasted_scripts
from unrender.languages.diagram.writing.formats.tikz.latex_characters import T1_DEFAULTS, math_mode, text_mode
from unrender.languages.diagram.writing.layout.text import cleaned

_FOREIGN = (
    r"% \foreign sets its text if the document's font has it, and else a boxed question mark.",
    r"\providecommand{\foreign}{\afterassignment\setforeign\toks0 }",
    r"\def\setforeign{{\gdef\foreignheight{\ht0 }%",
    r"  \sbox0{\def\GenericError{\gdef\foreignheight{0 }\csname @gobblefour\endcsname}\the\toks0 }%",
    r"  \ifcase\foreignheight\PackageWarning{unrender}{No font for \the\toks0 }\fbox{?}\else\usebox0\fi}}",
)
"""pdflatex has an error for such text and LuaLaTeX leaves a blank, so it is tried in a box first. The macros take no
parameter and hold no relation, since a beamer frame refuses a # and babel may have made = and > active."""
_LIGATURE = re.compile(r"(?<=['’])(?=['’])|(?<=,)(?=,)|(?<=[!?‘])(?=[‘“])|(?<=[-–])(?=[-–])")
"""Matches between two characters that TeX would join into one."""
_OPENING_QUOTE = re.compile(r'(?<![^\s(\[=])"(?=[^\s)\]])')
_WORDS_IN_FORMULA = re.compile(r"[A-Za-z]{3,}(?: [A-Za-z]+)*|\bid\b")
"""Two letters together are taken for a product."""
_AS_TYPED_IN_FORMULA = re.compile(r"[A-Za-z0-9 +\-=/*()\[\],.:;!?]")
_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)")


def latex(lines: Sequence[str]) -> str:
    """The lines, joined by line breaks. They must have been through `layout.text.cleaned`."""
    first, *others = ["".join(map(_span, with_pasted_scripts(line))) for line in lines] or [""]
    # After a line break, a bracket or a star would be read as its argument.
    return r"\\".join([first, *("{}" * line.startswith(("[", "*")) + line for line in others)])


def mathematics(lines: Sequence[str]) -> str:
    """The lines as one formula, with no dollars around it. Words, and whatever only text mode has, go in `\\text`.

    In a line that has a formula, all the rest is taken for words.
    """
    pieces: list[str] = []
    for spans in map(split, lines):
        if any(span.is_formula for span in spans):
            pieces += [_formula(span.text) if span.is_formula else _words(Words(r"\text", span.text)) for span in spans]
        else:
            pieces += ["".join(_as_formula(span.text)) for span in spans]
    apart = ["{}" * bool(index and piece.startswith(("_", "^", "'"))) + piece for index, piece in enumerate(pieces)]
    return re.sub(" +", " ", " ".join(apart)).removesuffix(" ").replace(r"\&", r"\char38{}") if pieces else ""


def packages(written: str) -> list[str]:
    """The packages that the LaTeX from `latex` or `mathematics` needs."""
    return sorted({PACKAGES[name] for name in _COMMAND.findall(written) if name in PACKAGES})


def definitions(written: str) -> list[str]:
    """The lines that must come before the LaTeX from `latex` or `mathematics`, in its group."""
    return [line for used, line in T1_DEFAULTS.items() if used in written] + [*_FOREIGN] * (r"\foreign{" in written)


def unset_characters(label: str) -> str:
    """Its characters that LaTeX's usual fonts lack, each once."""
    runs = re.findall(r"\\foreign\{(.*?)\}", latex(cleaned(label).splitlines()))
    return "".join(dict.fromkeys("".join(runs)))


def _span(span: Span) -> str:
    return f"${_formula(span.text)}$" if span.is_formula else _text(span.text)


def _formula(source: str) -> str:
    """In babel's Spanish, a \\% in mathematics is an error."""
    written = LatexWriter(_words, {r"\%": r"\mbox{\%}"}).formula(parse_formula(source))
    return written + "{}" * written.endswith("\\ ")


def _words(words: Words) -> str:
    text = "".join(map(_span, with_pasted_scripts(words.text.replace("$", r"\$"))))
    return f"{words.command}{{{text}}}"


def _as_formula(text: str) -> Iterator[str]:
    """Text with no dollars, read as mathematics."""
    previous = ""
    for token in re.findall(rf"{_WORDS_IN_FORMULA.pattern}|'+|{LETTER.pattern}", text):
        if mark := script_mark(token[0]) if len(token) == 1 else None:
            token = f"{mark}{{{_formula(unicodedata.normalize('NFKC', token))}}}"
            if previous.removeprefix("{}").startswith(mark):
                previous = previous[:-1] + " " * bool(re.search(r"\\\w+}$", previous)) + token[2:]
                continue
        elif not (_AS_TYPED_IN_FORMULA.fullmatch(token) or token[0] == "'"):
            formula = None if _is_latin(token) else math_mode(token)
            token = formula + " " * formula[-1].isalpha() if formula else rf"\text{{{_text(token)}}}"
        yield previous
        # TeX refuses a second script of one kind on one base.
        needs_base = token[0] in "_^'" and (bool(re.search(r"(?<!\\)[_^']|^ $", previous)) or not previous)
        previous = "{}" * needs_base + token
    yield previous


def _is_latin(token: str) -> bool:
    return unicodedata.normalize("NFD", token)[0].isascii() and token[0].isalpha()


def _text(text: str) -> str:
    pieces = []
    for run in _LIGATURE.split(_OPENING_QUOTE.sub("“", text)):
        written = ""
        for script, group in itertools.groupby(LETTER.findall(run), _foreign_script):
            letters = list(group)
            written += rf"\foreign{{{''.join(letters)}}}" if script else "".join(filter(None, map(_letter, letters)))
        pieces.append(written)
    return r"\/".join(pieces)


def _foreign_script(letter: str) -> str | None:
    """A font has all of a script or none of it, as a rule, so each is tried on its own. A sign is tried alone."""
    if _letter(letter) is not None:
        return None
    return unicodedata.name(letter[0], letter).partition(" ")[0] if letter[0].isalpha() else letter


def _letter(letter: str) -> str | None:
    """The LaTeX for a character with its combining marks, or None if the usual fonts lack it."""
    if written := text_mode(letter):
        return written
    if formula := math_mode(letter):
        return f"${formula}$"
    if len(letter) > 1 and letter[0].isascii():
        return f"{_letter(letter[0])}\\foreign{{{letter[1:]}}}"
    plain = unicodedata.normalize("NFKC", letter)
    if plain == letter or any(_letter(part) is None for part in plain):
        return None
    kind = unicodedata.decomposition(letter[0]).partition(" ")[0]
    if kind == "<fraction>":
        above, _, below = plain.partition("\N{FRACTION SLASH}")
        return rf"$\frac{{{above}}}{{{below}}}$"
    around = {"<super>": r"\textsuperscript{%s}", "<sub>": r"\textsubscript{%s}", "<circle>": "(%s)"}
    return around.get(kind, "%s") % _text(plain)
