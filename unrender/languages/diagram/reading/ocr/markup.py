"""Writes glyphs as a label, with its mathematics as LaTeX between dollars."""
# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from unrender.languages.diagram.mathematics import spans
from unrender.languages.diagram.mathematics.commands import NAMES, SYMBOLS
from unrender.languages.diagram.reading.ocr import glyphs as marks
from unrender.languages.diagram.reading.ocr.glyphs import Glyph

_COMMANDS = {
    **dict(zip(marks.ACCENTS, (r"\hat", r"\tilde", r"\bar", r"\dot", r"\vec"), strict=True)),
    **dict(zip(marks.TYPEFACES, (r"\mathbf", r"\mathcal", r"\mathbb"), strict=True)),
}
_SPELLINGS = {"'": "'", "\\": r"\backslash", "~": r"\sim", **{sign: f"\\{sign}" for sign in "{}$%&#_"}}
_GREEK = "\u0391-\u03c9"
_LETTERS = re.compile(f"[^\\W\\d_{_GREEK}]{{3,}}|[{_GREEK}]{{4,}}")
"""A word, unless it names a function."""
_MATHEMATICAL = re.compile(f"[{_GREEK}∂∇∀∃∫∏√ℓ∞∈⊂⊆∘⊗⊕]|^[A-Za-z]'*\\([A-Za-z][^()]*\\)$|^[A-Za-z]'+$")
_STEREOTYPE = re.compile(r"(?:<<|<?«<?) ?(\w+) ?(?:>>|>?»>?)")
_COMPOSITION = re.compile(f"[fghFGH{_GREEK}](?: o ?|o )[fghFGH{_GREEK}]")
_TYPED_SIGN = re.compile(r"\|-|->|<-|=>")
"""TeX would set its two halves apart."""
_LEFT_TO_RIGHT = re.compile(r"[A-Za-z\d](?:[A-Za-z\d]|[.,:/-](?=[A-Za-z\d])|(?<=[A-Za-z]) (?=[A-Za-z]))*")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_OPERATORS = set("+-=<>|/*:×÷±·∘⊗⊕⊙∧∨∩∪≤≥≠≈≡≅∝∈∉⊂⊆⊢→←↔⇒⇔↦~")


def label_of(glyphs: Sequence[Glyph]) -> str:
    """A token with a script, an accent or a Greek letter is mathematics, with the signs and variables around it."""
    glyphs = _with_composition(_in_reading_order(glyphs))
    tokens = [_tidied(list(run)) for is_space, run in groupby(glyphs, lambda g: g.character == " ") if not is_space]
    is_formula = [_is_mathematics(token) for token in tokens]
    for order in (range(1, len(tokens)), range(len(tokens) - 1, 0, -1)):
        for index in order:
            left, right = tokens[index - 1], tokens[index]
            is_linked = left[-1].character in _OPERATORS | {",", ";"} or right[0].character in _OPERATORS
            could_join = all(is_formula[at] or not _is_text(tokens[at]) for at in (index - 1, index))
            if is_linked and could_join and (is_formula[index - 1] or is_formula[index]):
                is_formula[index - 1] = is_formula[index] = True
    parts: list[spans.Span] = []
    for is_latex, pairs in groupby(zip(is_formula, tokens, strict=True), lambda pair: pair[0]):
        run = [token for _, token in pairs]
        latex = " ".join(map(latex_of, run))
        text = _STEREOTYPE.sub(r"«\1»", " ".join("".join(glyph.character for glyph in token) for token in run))
        parts += [spans.Span(" ")] if parts else []
        parts.append(spans.Span(latex, True) if is_latex and not spans.fault_of(latex) else spans.Span(text))
    return spans.joined(parts)


def latex_of(glyphs: Sequence[Glyph]) -> str:
    """Without dollars. It may hold characters that a formula does not allow."""
    latex = ""
    for level, group in groupby(glyphs, lambda glyph: glyph.level):
        run = list(group)
        source = _run_as_latex(run, is_script=level != "base")
        if level != "base":
            source = ("_" if level == "sub" else "^") + (source if len(source) == 1 else f"{{{source}}}")
        latex += source
    return latex


def _base_text(token: Sequence[Glyph]) -> str:
    return "".join(glyph.character if glyph.level == "base" else "_" for glyph in token)


def has_word(token: Sequence[Glyph]) -> bool:
    return any(f"\\{word}" not in NAMES for word in _LETTERS.findall(_base_text(token)))


def _in_reading_order(glyphs: Sequence[Glyph]) -> Sequence[Glyph]:
    """A recogniser reads from the left, so Arabic and Hebrew come reversed, but not the Latin and numbers in them."""
    if not any(unicodedata.bidirectional(glyph.character[0]) in ("R", "AL") for glyph in glyphs):
        return glyphs
    text = "".join(glyph.character for glyph in reversed(glyphs)).translate(_MIRRORED)
    return marks.plain(_LEFT_TO_RIGHT.sub(lambda found: found[0][::-1], text))


def _is_text(token: Sequence[Glyph]) -> bool:
    return has_word(token) or bool(_TYPED_SIGN.search(_base_text(token)))


def _with_composition(glyphs: Sequence[Glyph]) -> Sequence[Glyph]:
    """An o with a space beside it, between two usual names of functions, is the ring of g ∘ f."""
    if not _COMPOSITION.fullmatch("".join(glyph.character for glyph in glyphs)):
        return glyphs
    return [glyphs[0], *marks.plain(" ∘ "), glyphs[-1]._replace(level="base")]


def _tidied(token: list[Glyph]) -> list[Glyph]:
    """Undoes what uneven writing suggests: marks and lettered scripts in a word, and scripts that follow nothing."""
    tidy: list[Glyph] = []
    token = _with_scripts_closed(token)
    in_word = {index for found in _LETTERS.finditer(_base_text(token)) for index in range(*found.span())}
    is_prose = has_word(token)
    for level, group in groupby(enumerate(token), lambda pair: pair[1].level):
        indices, run = zip(*group, strict=True)
        if level == "base":
            tidy += [Glyph(g.character) if at in in_word else g for at, g in zip(indices, run, strict=True)]
            continue
        text = "".join(glyph.character for glyph in run)
        has_base = bool(tidy) and (tidy[-1].level != "base" or tidy[-1].character not in "/([{,.:;=<>-$#")
        has_base &= any(glyph.character not in "'\"" for glyph in tidy)
        ends_word = is_prose and indices[0] - 1 in in_word
        goes_on = indices[-1] + 1 < len(token) and token[indices[-1] + 1].character.isalpha()
        rest = token[indices[-1] + 1 :]
        if level == "super" and len(rest) > 1 and rest[0].character == "/" and rest[1].level == "sub":  # as in ⁶/₁₀
            tidy += marks.plain(f" {text}" if tidy else text)
        elif has_base and any(character.isalnum() or character in "*+-⊤†∞" for character in text):
            is_uneven = is_prose and text.isalpha() and (goes_on or (ends_word and level == "super"))
            tidy += marks.plain(text) if is_uneven else run
        else:
            tidy += marks.plain(text)
    return tidy


def _with_scripts_closed(token: list[Glyph]) -> list[Glyph]:
    """A comma between two subscripts is in them, and a raised minus or opening bracket does not end its script."""
    closed, opened = list(token), []
    for index, glyph in enumerate(token):
        if glyph.character in "([":
            opened.append(glyph.level)
        elif glyph.character in ")]" and opened and opened.pop() == "super" == closed[index - 1].level:
            closed[index] = glyph._replace(level="super")
        elif glyph.character == "," and index and [g.level for g in token[index - 1 : index + 2 : 2]] == ["sub"] * 2:
            closed[index] = glyph._replace(level="sub")
        elif index and glyph.character.isalnum() and token[index - 1][:2] == ("-", "super"):
            closed[index] = glyph._replace(level="super")
    return closed


def _is_mathematics(token: Sequence[Glyph]) -> bool:
    if any(glyph.level != "base" or glyph.accent or glyph.typeface for glyph in token):
        return True
    return not has_word(token) and bool(_MATHEMATICAL.search(_base_text(token)))


def _run_as_latex(run: Sequence[Glyph], *, is_script: bool) -> str:
    """Words are upright. In a script, indices such as ijk are no word."""
    text, pieces = "".join(glyph.character for glyph in run), list(map(_glyph_as_latex, run))
    for found in reversed(list(re.finditer("[A-Za-z]{3,}", text))):
        word = found[0]
        if f"\\{word}" in SYMBOLS and SYMBOLS[f"\\{word}"].kind == "function":
            pieces[found.start() : found.end()] = [f"\\{word}"]
        elif not is_script or re.search("[aeouAEOU]", word):
            pieces[found.start() : found.end()] = [f"\\mathrm{{{word}}}"]
    latex = ""
    for piece in pieces:
        latex += " " + piece if piece[:1].isalnum() and re.search(r"\\[A-Za-z]+$", latex) else piece
    return latex


def _glyph_as_latex(glyph: Glyph) -> str:
    character = glyph.character
    latex = _SPELLINGS.get(character) or (SYMBOLS[character].latex if character in SYMBOLS else character)
    letter, *accent = list(unicodedata.normalize("NFD", character))
    if accent and accent[0] in _COMMANDS:  # ŷ in a formula is y with a hat
        latex, glyph = letter, glyph._replace(accent=accent[0])
    if glyph.typeface == marks.BOLD and not letter.isascii():
        latex = f"\\boldsymbol{{{latex}}}"
    elif glyph.typeface == marks.BOLD or (glyph.typeface and letter.isascii() and letter.isupper()):
        latex = f"{_COMMANDS[glyph.typeface]}{{{latex}}}"
    return f"{_COMMANDS[glyph.accent]}{{{latex}}}" if glyph.accent else latex
