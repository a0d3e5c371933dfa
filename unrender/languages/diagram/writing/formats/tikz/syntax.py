"""How TikZ writes numbers, points, directions and options. A layout's y runs downward, and TikZ's upward."""

from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.text import POINT, strut_height

TEXT_HINT = " % type its text between the empty braces"
"""The comment that follows an empty slot."""
_LATEX_SIZES: dict[float, float] = {11: 10.95, 14: 14.4, 17: 17.28, 20: 20.74, 25: 24.88}
"""What LaTeX's classes mean by those sizes. Its usual fonts come in no others near them."""


def doubt_remark(part: str, is_doubtful: bool, is_text_doubtful: bool) -> str:
    """The comment that follows a part which the user should check."""
    what = [f"this {part}"] * is_doubtful + ["its text"] * is_text_doubtful
    return f" % doubtful: check {' and '.join(what)}" * bool(what)


def source_remark(name: str) -> str:
    """A line that names the picture, if there is one. Whatever the file is called, it stays one comment."""
    return f"% Read by Unrender from {name if name.isprintable() else ascii(name)}\n" * bool(name)


def font_command(size: float) -> str:
    """Sets that size in points, whatever the document's own."""
    skip = number(strut_height(1, size) / POINT)
    return rf"\fontsize{{{number(_LATEX_SIZES.get(size, size))}}}{{{skip}}}\selectfont"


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
