"""Escapes any text as LaTeX that pdflatex sets with no package, in the fonts that every installation has."""

import itertools
import re
import unicodedata
from collections.abc import Sequence

FOREIGN_MACRO = r"\providecommand{\foreign}[1]{\ifdefined\Umathchar#1\else\fbox{?}\fi}"
"""Wraps characters that pdflatex has no font for. It shows a boxed question mark, and XeLaTeX and LuaLaTeX set them."""

_TEXT_MODE = {
    **{character: f"\\{character}" for character in "#%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "`": r"\`{}",
    '"': "''",
    "…": r"\dots{}",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{LEFT SINGLE QUOTATION MARK}": "`",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "“": "``",
    "”": "''",
    "„": ",,",
    "«": r"\raisebox{0.2ex}{$\scriptscriptstyle\ll$}",
    "»": r"\raisebox{0.2ex}{$\scriptscriptstyle\gg$}",
    "£": r"$\mathsterling$",
    "€": "EUR",
    "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
    **{character: character for character in "ßæÆøØœŒłŁ¡¿"},
}
_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau"
_GREEK += " upsilon varphi chi psi omega"
_GREEK_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
_SYMBOLS = (
    "$$ ≤leq ≥geq ≠neq ≈approx ≡equiv ±pm ∓mp \N{MULTIPLICATION SIGN}times ÷div ·cdot ⋅cdot ⋯cdots •bullet ∘circ "
    "→rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto "
    "∞infty ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq \N{UNION}cup ∩cap ∅emptyset ∀forall ∃exists ¬neg "
    "∧wedge \N{LOGICAL OR}vee ⊕oplus ⊗otimes ⊥bot \N{DOWN TACK}top ⊢vdash ∑sum ∏prod ∫int ∂partial ∇nabla √surd "
    "∝propto \N{TILDE OPERATOR}sim ⟨langle ⟩rangle ϵepsilon ϕphi ϑvartheta µmu \N{SCRIPT SMALL L}ell †dagger §S ¶P"
)
"""Each entry is a character, followed by the name of its command."""
_MATH_MODE = {
    **{character: character for character in "<>|"},
    **{entry[0]: f"\\{entry[1:]}" for entry in _SYMBOLS.split()},
    **{chr(0x3B1 + index): f"\\{name}" if name[1:] else name for index, name in enumerate(_GREEK.split())},
    **{
        chr(0x391 + index): f"\\{name}" if name[1:] else rf"\mathrm{{{name}}}"
        for index, name in enumerate(_GREEK_CAPITALS.split())
    },
    "°": r"{}^\circ",
    "\N{PRIME}": "{}'",
    "\N{MINUS SIGN}": "-",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')")
"""Matches between two characters that TeX would join into a dash or a double quote."""
_OPENING_QUOTE = re.compile(r'(?<![^\s(\[=])"(?=[^\s)\]])')
_FORMULA_TOKEN = re.compile(r"[A-Za-z]{3,}(?: [A-Za-z]+)*|\bid\b|'+|.")
"""A run of words, a run of primes, or one character. Two letters together are taken for a product."""
_FORMULA_AS_TYPED = re.compile(r"[A-Za-z0-9 +\-=/*()\[\],.:;!?]|'+")
_SCRIPT = re.compile(r"\$([_^])\{(.*)\}\$")


def latex(lines: Sequence[str]) -> str:
    """The lines, joined by line breaks. They must have been through `layout.text.cleaned`."""
    first, *others = [_line(line) for line in lines] or [""]
    # After a line break, a bracket or a star would be read as its argument.
    return r"\\".join([first, *("{}" * line.startswith(("[", "*")) + line for line in others)])


def mathematics(lines: Sequence[str]) -> str:
    """The lines as one formula, with no dollars around it. Words, and whatever only text mode has, go in `\\text`."""
    pieces: list[str] = []
    for token in _FORMULA_TOKEN.findall(" ".join(lines)):
        written = _line(token)
        if script := _SCRIPT.fullmatch(written):
            mark, content = script.groups()
            if pieces and pieces[-1].removeprefix("{}").startswith(mark):
                pieces[-1] = f"{pieces[-1][:-1]}{content}}}"
            else:  # TeX refuses a second script of one kind on one base
                has_base = bool(pieces) and not re.search("[_^']|^ $", pieces[-1])
                pieces.append("{}" * (not has_base) + f"{mark}{{{content}}}")
        elif token in _MATH_MODE:
            pieces.append(_MATH_MODE[token] + " " * _MATH_MODE[token][-1].isalpha())
        elif _FORMULA_AS_TYPED.fullmatch(token):
            pieces.append("{}" * (token[0] == "'" and bool(pieces) and bool(re.search("[_^]| $", pieces[-1]))) + token)
        else:
            pieces.append(rf"\text{{{written}}}".replace(r"\&", r"\char38{}"))
    return " ".join("".join(pieces).split())


def _line(line: str) -> str:
    pieces = []
    for run in _LIGATURE.split(_OPENING_QUOTE.sub("“", line)):
        written = ""
        for is_known, characters in itertools.groupby(run, lambda character: _character(character) is not None):
            text = "".join(characters)
            written += "".join(filter(None, map(_character, text))) if is_known else rf"\foreign{{{text}}}"
        pieces.append(written)
    return "{}".join(pieces)


def _character(character: str) -> str | None:
    """The LaTeX for a character, or None if pdflatex cannot set it."""
    if character in _TEXT_MODE:
        return _TEXT_MODE[character]
    if character in _MATH_MODE:
        return f"${_MATH_MODE[character]}$"
    if character.isascii():
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and marks and all(mark in _ACCENTS for mark in marks):
        return character if character <= "ÿ" else f"\\{_ACCENTS[marks[0]]}{{{base}}}" if len(marks) == 1 else None
    plain, kind = unicodedata.normalize("NFKC", character), unicodedata.decomposition(character).partition(" ")[0]
    if kind in ("<sub>", "<super>") and plain.isascii():
        return f"${'_' if kind == '<sub>' else '^'}{{{plain}}}$"
    if plain != character and all(part.isascii() or part in _MATH_MODE for part in plain):
        return _line(plain)
    return None
