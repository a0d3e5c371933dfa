"""Arithmetic as OpenSCAD text, kept as short as it can be."""

import re

from unrender.languages.shape.solids.solid import EXACT

_SIMPLE = re.compile(r"-?[\w.]+( / 2)?")


def is_simple(text: str) -> bool:
    """Whether it is a number, a name or half of one."""
    return bool(_SIMPLE.fullmatch(text))


def number(value: float, digits: int) -> str:
    text = f"{round(value, digits) + 0.0:.{max(digits, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def times(factor: float, name: str) -> str:
    text = number(factor, 3 if abs(factor) > 0.9 else 4)
    usual = {"0": "0", "1": name, "-1": f"-{name}", "0.5": f"{name} / 2", "-0.5": f"-{name} / 2"}
    return usual.get(text, f"{text} * {name}")


def between(low: str, high: str, share: float, length: float = 1.0) -> str:
    """The place that share of the way from `low` to `high`, which are `length` cells apart."""
    if min(abs(share), abs(1 - share)) * length < EXACT or low == high:
        return high if share > 0.5 else low
    share = 0.5 if abs(share - 0.5) * length < EXACT / 2 else share
    if is_simple(high) and (low == "0" or low == negated(high)):
        factor = share if low == "0" else (2 * share - 1) * (abs(share - 0.5) * length > 2 * EXACT)
        return times(factor / (2 if high.endswith("/ 2") else 1), high.removesuffix(" / 2")).replace("--", "")
    return f"between({low}, {high}, {number(share, 4)})"


def negated(text: str) -> str:
    if not is_simple(text):
        return f"-({text})"
    return text if text == "0" else text[1:] if text.startswith("-") else f"-{text}"


def plus(text: str, sign: int, amount: str) -> str:
    if text == "0":
        return amount if sign > 0 else f"-{amount}"
    return f"{text} {'+' if sign > 0 else '-'} {amount}"
