"""The styles of a TikZ picture: one for each kind of node in it, and one for each size that nodes share."""

from collections import Counter
from collections.abc import Iterable

from unrender.languages.diagram.writing.layout.alignment import is_regular
from unrender.languages.diagram.writing.layout.builder import Layout, Part
from unrender.languages.diagram.writing.layout.text import PADDING, size_of

_KINDS = {
    "round": ("circle", None),
    "dot": ("circle, fill, inner sep=0pt", None),
    "oval": ("ellipse", "shapes.geometric"),
    "box": ("rectangle", None),
    "rounded box": ("rectangle, rounded corners", None),
    "decision": ("diamond", "shapes.geometric"),
    "data": (
        "trapezium, trapezium left angle=60, trapezium right angle=120, trapezium stretches body, inner ysep=4pt",
        "shapes.geometric",
    ),
    "hexagon": ("signal, signal to=east and west, signal pointer angle=120", "shapes.symbols"),
    "document": ("tape, tape bend top=none, tape bend height=1.5mm", "shapes.symbols"),
    "store": ("cylinder, shape border rotate=90", "shapes.geometric"),
    "note": (
        "chamfered rectangle, chamfered rectangle corners=north east, chamfered rectangle sep=2.5pt, inner sep=2.5pt",
        "shapes.misc",
    ),
    "plate": ("rectangle", None),
}
_NAMES = {"diamond": "decision", "parallelogram": "data", "cylinder": "store"}
_MARKS = {"filled": ("shaded", "fill=black!20"), "double": ("doubled", "double, double distance=1.2pt")}
_ORDINALS = ("", *"BCDEFGHIJKLMNOPQRSTUVWXYZ")


def number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"


class Styles:
    """`declared` are the styles that the layout uses, by name."""

    def __init__(self, layout: Layout) -> None:
        self._font = layout.font
        self.declared: dict[str, str] = {}
        self.libraries: set[str] = set()
        self._names: dict[tuple[str, str], str] = {}
        parts = layout.parts.values()
        for kind in dict.fromkeys(map(_kind, parts)):
            self._declare(kind, [part for part in parts if _kind(part) == kind])
        self.declared |= dict(_MARKS[part.node.style] for part in parts if _is_marked(part))

    def _declare(self, kind: str, parts: Iterable[Part]) -> None:
        shape, library = _KINDS[kind]
        self.libraries |= {library} if library else set()
        self.declared[kind] = f"draw, {shape}"
        sizes = Counter(map(_size, parts)).most_common()
        shared = [size for size, count in sizes if count > 1 or len(sizes) == 1]
        for size, ordinal in zip(shared, _ORDINALS, strict=False):
            name = self._names[kind, size] = f"{kind} {ordinal}".strip()
            self.declared[name] = f"{kind if ordinal else self.declared[kind]}, {size}"

    def options(self, part: Part) -> list[str]:
        kind, size, node = _kind(part), _size(part), part.node
        options = [self._names[kind, size]] if (kind, size) in self._names else [kind, size]
        if node.shape == "cylinder":  # TikZ measures the lid against the text
            text = max(size_of(part.lines, self._font).real, 2 * PADDING)
            options.append(f"aspect={number(max(0.28 * min(node.box.width, node.box.height) / text, 0.01))}")
        if node.shape == "plate" and node.rounded:
            options.append("rounded corners")
        if part.is_dot and kind != "dot":
            options.append("fill")
        return options + ([_MARKS[node.style][0]] if _is_marked(part) else [])


def _is_marked(part: Part) -> bool:
    return part.node.style != "plain" and not part.is_dot


def _kind(part: Part) -> str:
    node = part.node
    if node.shape == "ellipse":
        return "oval" if not is_regular(node.box) else "dot" if part.is_dot else "round"
    return "rounded box" if node.shape == "box" and node.rounded else _NAMES.get(node.shape, node.shape)


def _size(part: Part) -> str:
    box = part.node.box
    size = f"minimum width={number(box.width)}cm, minimum height={number(box.height)}cm"
    if is_regular(box):
        size = f"minimum size={number(box.width)}cm"
    if part.node.shape == "diamond" and not is_regular(box):
        return f"{size}, aspect={number(min(max(box.width / box.height, 0.1), 10))}"
    return size
