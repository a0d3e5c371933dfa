"""The colours in which a figure is printed on a white page, for each of the grammar's named colours."""

from typing import NamedTuple

from unrender.languages.diagram.figure import Node


class Paint(NamedTuple):
    name: str
    """What styles that use it are called after, such as "light red"."""
    xcolor: str
    """How LaTeX mixes it."""
    rgb: tuple[int, ...]

    @property
    def hex(self) -> str:
        return "#" + bytes(self.rgb).hex()


class NodePaints(NamedTuple):
    """None stands for no fill, and for a black line or text."""

    fill: Paint | None
    line: Paint | None
    text: Paint | None


class _Hue(NamedTuple):
    xcolor: str
    rgb: tuple[int, int, int]
    strong: int
    """The percentage that is mixed with black, for a line or a text to be legible."""
    light: int
    """The percentage that is mixed with white, for black text to be legible on it."""


BLACK, WHITE = Paint("black", "black", (0, 0, 0)), Paint("white", "white", (255, 255, 255))
GREY = Paint("grey", "black!55", (115, 115, 115))
SHADED = Paint("shaded", "black!20", (204, 204, 204))
"""The fill of a node that is filled with no colour named."""
PLACEHOLDER_FILL = Paint("icon", "black!5", (242, 242, 242))
PLACEHOLDER_LINE = Paint("icon", "black!30", (179, 179, 179))
GREYS = ("black", "grey", "white")
CROSSED_SHAPES = ("circled_plus", "circled_times")
_HUES = {
    "grey": _Hue("black", (0, 0, 0), 100, 14),
    "red": _Hue("red", (255, 0, 0), 80, 20),
    "orange": _Hue("orange", (255, 128, 0), 90, 30),
    "yellow": _Hue("yellow", (255, 242, 0), 70, 40),
    "green": _Hue("green", (0, 255, 0), 50, 20),
    "teal": _Hue("teal", (0, 128, 128), 100, 24),
    "blue": _Hue("blue", (0, 0, 255), 80, 16),
    "purple": _Hue("violet", (128, 0, 128), 100, 20),
    "pink": _Hue("magenta", (236, 0, 140), 100, 20),
    "brown": _Hue("brown", (191, 128, 64), 70, 36),
}


def ink(colour: str | None) -> Paint | None:
    """The paint for a line or a text on the page, or None for black. White would not show there, so it is black."""
    return None if colour in (None, "black", "white") else _strong(str(colour))


def node_paints(node: Node, is_dot: bool, holds_text: bool) -> NodePaints:
    """A fill is a tint, unless it is black, a dot's, or under white text. Only on such a fill is text white."""
    line, text = ink(node.colour), ink(node.text_colour)
    if node.shape == "icon":
        is_tinted = node.fill not in (None, *GREYS)
        return NodePaints(_tint(str(node.fill), False) if is_tinted else PLACEHOLDER_FILL, PLACEHOLDER_LINE, text)
    if is_dot:
        fill = _strong(node.fill) if node.fill else line or BLACK
        return NodePaints(fill, line or ink(node.fill), text)
    if node.fill is None:
        return NodePaints(SHADED if node.style == "filled" else None, line, text)
    if node.fill == "white":
        return NodePaints(WHITE, line, text)
    line = WHITE if node.colour == "white" else line
    is_drawn_on = node.shape in ("plate", *CROSSED_SHAPES)
    if not is_drawn_on and (node.fill == "black" or (holds_text and node.text_colour == "white")):
        return NodePaints(_strong(node.fill), line, WHITE if holds_text else text)
    return NodePaints(_tint("grey" if node.fill == "black" else node.fill, node.shape == "plate"), line, text)


def _strong(colour: str) -> Paint:
    if colour in GREYS:
        return {"black": BLACK, "grey": GREY, "white": WHITE}[colour]
    hue = _HUES[colour]
    mix = hue.xcolor + f"!{hue.strong}!black" * (hue.strong < 100)
    return Paint(colour, mix, tuple(round(level * hue.strong / 100) for level in hue.rgb))


def _tint(colour: str, is_pale: bool) -> Paint:
    """A plate's tint is paler than a node's, so that nodes of its own colour stand out on it."""
    hue = _HUES[colour]
    percent = hue.light // 2 if is_pale else hue.light
    rgb = tuple(round(255 + (level - 255) * percent / 100) for level in hue.rgb)
    return Paint(f"{'pale' if is_pale else 'light'} {colour}", f"{hue.xcolor}!{percent}", rgb)
