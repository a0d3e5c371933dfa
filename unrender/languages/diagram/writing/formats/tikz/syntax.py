"""How TikZ writes numbers, points, directions and options. A layout's y runs downward, and TikZ's upward."""

from unrender.languages.diagram.writing.layout.captions import Caption

TEXT_HINT = " % type its text between the empty braces"
"""The comment that follows an empty slot."""


def number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"  # -0.0 + 0 is 0.0


def coordinate(point: complex) -> str:
    return f"({number(point.real)}, {number(-point.imag)})"


def bracketed(options: list[str]) -> str:
    return f"[{', '.join(options)}]" if options else ""


def anchor_name(side: complex) -> str:
    """A point of the compass as an anchor, such as "north west"."""
    return _direction_words(side, "north", "south", "west", "east") or "center"


def placement(side: complex) -> str:
    """A point of the compass as a placement option, such as "above left"."""
    return _direction_words(side, "above", "below", "left", "right")


def anchor_options(caption: Caption) -> list[str]:
    """The options that put a caption on its side of the point that it is attached to."""
    if caption.rotated:
        return ["rotate=90", f"anchor={anchor_name(-caption.side * 1j)}"]
    return [f"anchor={anchor_name(-caption.side)}"]


def shift_options(offset: complex) -> list[str]:
    lengths = {"xshift": number(offset.real), "yshift": number(-offset.imag)}
    return [f"{name}={length}cm" for name, length in lengths.items() if length != "0"]


def _direction_words(side: complex, up: str, down: str, left: str, right: str) -> str:
    return " ".join(
        [up] * (side.imag < 0) + [down] * (side.imag > 0) + [left] * (side.real < 0) + [right] * (side.real > 0)
    )
