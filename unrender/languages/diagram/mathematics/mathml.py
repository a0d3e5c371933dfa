"""A formula as MathML for ziamath. Spaces are spelt out, so that they are TeX's, and rows are flat, which is faster."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from unrender.languages.diagram.mathematics import commands
from unrender.languages.diagram.mathematics.commands import Symbol
from unrender.languages.diagram.mathematics.formula import Command, Fenced, Formula, Group, Item, Scripted, Words
from unrender.languages.diagram.mathematics.measuring import bracket_height, extent_of
from unrender.languages.diagram.mathematics.plain import is_slanted
from unrender.languages.diagram.mathematics.spacing import spaced

_VARIANTS = {"double-struck": "double", "sans-serif": "sans", "monospace": "mono"}
"""ziamath's own names."""
_EM = 1.333
"""What ziamath takes "1em" for, in ems."""
_BAR = "\N{HORIZONTAL BAR}"
_ACCENTS = {**commands.ACCENTS, r"\overline": _BAR, r"\underline": _BAR, r"\overrightarrow": "→"}
_STRETCHED = (r"\widehat", r"\widetilde", r"\overline", r"\underline", r"\overrightarrow")
_HEIGHTS = {r"\big": 1.2, r"\Big": 1.8, r"\bigg": 2.4, r"\Bigg": 3.0}
"""In ems."""


def mathml(items: Formula) -> Element:
    return _element("math", *(list(_row(items, None, False)) or [_text(" ")]), display="inline")


def _element(tag: str, *children: Element, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend(children)
    return element


def _leaf(tag: str, text: str, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.text = text
    return element


def _text(text: str, font: str = "normal") -> Element:
    """ziamath would draw a hyphen-minus as a rule."""
    return _leaf("mtext", text.replace("-", "\N{HYPHEN}"), mathvariant=_VARIANTS.get(font, font))


def _space(ems: float) -> Element:
    return _element("mspace", width=f"{ems / _EM:.3f}em")


def _operator(text: str, **attributes: str) -> Element:
    return _leaf("mo", text, **{"lspace": "0", "rspace": "0", "stretchy": "false", **attributes})


def _bracket(text: str, ems: float) -> Element:
    return _text("\N{HAIR SPACE}") if text == "." else _operator(text, minsize=f"{max(ems, 0.5) / _EM:.3f}em")


def _row(items: Formula, font: str | None, in_script: bool) -> Iterator[Element]:
    for gap, item in spaced(items, in_script):
        yield from [_space(gap)] * (gap > 0)
        yield from _item(item, font, in_script)


def _one(item: Item, font: str | None, in_script: bool) -> Element:
    """An empty element would have no size, which ziamath cannot take."""
    children = list(_item(item, font, in_script))
    if all(child.tag == "mspace" for child in children):
        children.append(_text("\N{HAIR SPACE}"))
    return children[0] if len(children) == 1 else _element("row", *children)


def _item(item: Item, font: str | None, in_script: bool) -> Iterator[Element]:
    match item:
        case Symbol(latex, _, "space"):
            yield _space(commands.SPACES[latex])
        case Symbol(_, text) if len(text) > 1:
            yield _text(text)
        case Symbol(_, text, "ordinary"):
            yield _ordinary(text, font)
        case Symbol(_, text):
            yield _operator(text)
        case Words(command, text):
            yield from [_text(text, commands.WORDS[command])] * bool(text)
        case Group(items):
            yield from _row(items, font, in_script)
        case Fenced(left, items, right):
            height = bracket_height(extent_of(items, 10), 10) / 10
            yield _element(
                "row", _bracket(left.text, height), *_row(items, font, in_script), _bracket(right.text, height)
            )
        case Scripted():
            yield _scripted(item, font, in_script)
        case Command(name, (argument,)) if name in commands.FONTS:
            yield from _item(argument, commands.FONTS[name], in_script)
        case Command():
            yield _command(item, font, in_script)


def _ordinary(character: str, font: str | None) -> Element:
    """ziamath slants a letter or a digit unless it is "normal", which it can combine only with "bold"."""
    if is_slanted(character, font):
        return _leaf("mi", character, mathvariant="bold italic" if font == "bold-italic" else "italic")
    if font in _VARIANTS or font in ("script", "fraktur"):
        return _text(character, font)
    return _leaf("mn", character, mathvariant="bold normal" if font in ("bold", "bold-italic") else "normal")


def _scripted(item: Scripted, font: str | None, in_script: bool) -> Element:
    scripts = dict(item.scripts)
    if item.primes:
        primes = (commands.SYMBOLS[r"\prime"],) * item.primes
        scripts["^"] = Group((*primes, *([scripts["^"]] if "^" in scripts else [])))
    tag = "m" + "sub" * ("_" in scripts) + "sup" * ("^" in scripts)
    parts = [_one(scripts[mark], font, in_script=True) for mark in "_^" if mark in scripts]
    return _element(tag, _one(item.base, font, in_script), *parts)


def _command(command: Command, font: str | None, in_script: bool) -> Element:
    name, first = command.name, command.arguments[0]
    if isinstance(first, Symbol) and name in commands.SIZES:
        return _bracket(first.text, _HEIGHTS[name.rstrip("lr")])
    if name == r"\not":
        return _element("row", _space(0.15), _operator("/"), _space(-0.65), _one(first, font, in_script))
    is_small = name in (r"\frac", r"\tfrac", r"\binom")
    parts = [_one(argument, font, in_script or is_small) for argument in command.arguments]
    if name in _ACCENTS:
        mark = _operator(_ACCENTS[name]) if name in _STRETCHED else _text(_ACCENTS[name])
        is_arrow = name == r"\overrightarrow"
        return _element("munder" if name == r"\underline" else "mover", *parts, mark, accent=str(not is_arrow).lower())
    if name in commands.FRACTIONS:
        return _element("mfrac", *parts, displaystyle=str(name == r"\dfrac").lower())
    if name == r"\binom":
        stack = _element("mfrac", *parts, linethickness="0")
        height = bracket_height(extent_of((command,), 10), 10) / 10
        return _element("row", _bracket("(", height), stack, _bracket(")", height))
    if name == r"\sqrt":
        return _element("msqrt" if len(parts) == 1 else "mroot", *parts)
    return _element("mover" if name == r"\overset" else "munder", *reversed(parts))
