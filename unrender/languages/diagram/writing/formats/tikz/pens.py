"""The options that say how a line or a text looks. Colours and arrow tips are declared once, by name."""

from unrender.languages.diagram.figure import Edge, Node
from unrender.languages.diagram.writing.layout.paints import SHADED, Paint
from unrender.languages.diagram.writing.marks import Heads, dash_of

_DASHES = {"dashed": "dashed", "dotted": "densely dotted"}
_TIPS = {
    "open": ("Barbs", "Straight Barb[length=4.5pt, width=5.5pt]"),
    "triangle": ("Hollow", "Triangle[fill=white, length=7pt, width=7.5pt]"),
    "diamond": ("Hollow Diamond", "Diamond[fill=white, length=10.5pt, width=6pt]"),
    "filled_diamond": ("Solid Diamond", "Diamond[length=10.5pt, width=6pt]"),
    "crow": ("Crow", "Straight Barb[reversed, length=6.5pt, width=7pt, sep=-6.5pt] Butt Cap[length=6.5pt]"),
}
"""The name and the definition of each kind of head but the usual one."""


class Pens:
    """Notes each tip that is asked for, and in `looks` each style."""

    def __init__(self) -> None:
        self.looks: dict[str, str] = {}
        self._tips: dict[str, str] = {}

    @property
    def tip_declarations(self) -> list[str]:
        return [f"{name}/.tip={{{tip}}}" for name, tip in self._tips.items()]

    def fill(self, paint: Paint | None) -> list[str]:
        return self._style(paint, "fill", "fill")

    def text(self, paint: Paint | None) -> list[str]:
        return self._style(paint, "text", "text")

    def line(self, part: Node | Edge, paint: Paint | None) -> list[str]:
        dash = dash_of(part)
        return ([_DASHES[dash]] if dash else []) + ["very thick"] * part.thick + self._style(paint, "line", "draw")

    def tips(self, heads: Heads) -> list[str]:
        """An option such as `->`, if there is any head."""
        if not any(heads):
            return []
        self._tips.update(_TIPS[kind] for kind in heads if kind in _TIPS)
        tail, head = (
            _TIPS[kind][0] if kind in _TIPS else usual * bool(kind) for kind, usual in zip(heads, "<>", strict=True)
        )
        return [f"{tail}-{head}"]

    def _style(self, paint: Paint | None, role: str, key: str) -> list[str]:
        if not paint:
            return []
        name = paint.name if paint == SHADED else f"{paint.name} {role}"
        self.looks[name] = f"{key}={paint.xcolor}"
        return [name]
