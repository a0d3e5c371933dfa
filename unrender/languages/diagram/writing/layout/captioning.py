"""Gives the nodes, edges and labels of a figure their captions. Lengths are in centimetres."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.writing.layout.caption_placer import CaptionPlacer, Placed
from unrender.languages.diagram.writing.layout.captions import Caption, unplaced
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.items import Reservation
from unrender.languages.diagram.writing.layout.paints import ink
from unrender.languages.diagram.writing.layout.scaling import box_size, has_text_inside
from unrender.languages.diagram.writing.marks import heads_of

CaptionKey: TypeAlias = tuple[str, Id]
""""label" or the name of an edge's text, with an index, or else "node" with an id."""

_WRAP_COLUMNS = (60, 30, 18, 10)
"""Each step of tightness starts one later."""
_WIDE_HEAD_LENGTH = 0.25
"""Centimetres that the text at an edge's end leaves free for any head but the usual one."""
_EDGE_TEXTS = ("text", "tail_text", "head_text")
_SPECK_DISTANCE = 0.07
_WIDTH_STEP = 0.4
"""An edge's text gets room in such steps, so that a letter more or less seldom changes it."""
_EDGE_MARGIN = 0.1 + 0.05j
"""What an edge's text needs besides its own size, for the arrowhead."""


def wrappings_of(text: str, drawn: Box | None, font_size: float, tightness: int) -> list[Caption]:
    return list(dict.fromkeys(unplaced(text, drawn, font_size, columns) for columns in _WRAP_COLUMNS[tightness:]))


def has_caption(node: Node) -> bool:
    return bool(node.text or node.text_box) and not has_text_inside(node)


def reservations(drawn: Figure, wanted: Sequence[CaptionKey], font_size: float, tightness: int) -> list[Reservation]:
    """Room for free labels, the titles of plates, and the captions whose keys in `Captioning.placed` are `wanted`.

    An edge's text that is wanted twice gets room on both sides of the edge.
    """
    counts = Counter(wanted)

    def size_of(text: str, box: Box | None) -> complex:
        return box_size(unplaced(text, box, font_size, _WRAP_COLUMNS[tightness]).box)

    found = [Reservation(label.box, size_of(label.text, label.box)) for label in drawn.labels]
    for key, node in drawn.nodes.items():
        if node.shape == "plate" and has_caption(node):
            top = Box.at(complex(node.box.centre.real, node.box.y1 + _SPECK_DISTANCE), 0.9 * node.box.width, 0.02)
            found.append(Reservation(node.text_box or top, size_of(node.text, node.text_box)))
        elif counts["node", key]:
            found.append(Reservation(_drawn_beside(node), size_of(node.text, None)))
    for index, edge in enumerate(drawn.edges):
        for name in (name for name in _EDGE_TEXTS if counts[name, index]):
            box = getattr(edge, f"{name}_box")
            size = size_of(getattr(edge, name), box if name == "text" else None) + _EDGE_MARGIN
            size = counts[name, index] * complex(_WIDTH_STEP * math.ceil(size.real / _WIDTH_STEP), size.imag)
            found.append(Reservation(box if box and name != "text" else _at_stroke(edge, drawn, box), size))
    return found


def _at_stroke(edge: Edge, figure: Figure, drawn: Box | None) -> Box:
    """A speck beside the edge, where its text will be attached. In the picture, the text may have stood far off."""
    line = resampled(stroke_of(edge, figure), 0.05)
    inner = line[len(line) // 3 : len(line) - len(line) // 3]
    point = complex(inner[abs(inner - drawn.centre).argmin()] if drawn else line[len(line) // 2])
    return Box.at(point + _SPECK_DISTANCE * direction(drawn.centre - point if drawn else 1 - 1j), 0.02, 0.02)


def _drawn_beside(node: Node) -> Box:
    """Where a node's caption was drawn, or else below it."""
    if node.text_box and not (node.shape == "icon" and node.box.contains(node.text_box.centre)):
        return node.text_box
    return node.box._replace(y1=node.box.y2 + 0.05, y2=node.box.y2 + 0.35)


class Captioning:
    """`drawn` is the figure as it was drawn, and `nodes` and `paths` are as they are printed.

    `placed` has the captions so far.
    """

    def __init__(
        self, drawn: Figure, nodes: Mapping[Id, Node], paths: Sequence[EdgePath], font_size: float, tightness: int
    ) -> None:
        self._drawn, self._nodes, self._paths = drawn, nodes, paths
        self._font_size, self._tightness = font_size, tightness
        self.placed: dict[CaptionKey, Placed] = {}

    @cached_property
    def _placer(self) -> CaptionPlacer:
        return CaptionPlacer(self._nodes.values(), zip(self._paths, map(heads_of, self._drawn.edges), strict=True))

    def of_label(self, index: int, grid_step: float) -> Caption:
        label = self._drawn.labels[index]
        placed = self._placer.place_label(self._ways(label.text, label.box), label.box, grid_step)
        return self._noted(("label", index), placed, label.text_colour)._replace(is_doubtful=label.text_doubtful)

    def of_node(self, key: Id) -> Caption | None:
        drawn, node = self._drawn.nodes[key], self._nodes[key]
        if not has_caption(drawn):
            return None
        if node.shape == "plate":
            placed = self._placer.place_on_plate(self._ways(node.text, node.text_box), node, node.text_box)
        else:
            box = self._moved_with(_drawn_beside(drawn), key)
            placed = self._placer.place_beside_node(self._ways(node.text, None), node, box)
        return self._noted(("node", key), placed, node.text_colour)

    def of_edge(self, index: int, path: EdgePath) -> list[Caption | None]:
        """Those of its middle, its tail and its head. `path` is what is drawn of it."""
        edge = self._drawn.edges[index]
        found = ((name, self._at_edge(edge, name, path)) for name in _EDGE_TEXTS)
        return [placed and self._noted((name, index), placed, edge.text_colour) for name, placed in found]

    def _at_edge(self, edge: Edge, name: str, path: EdgePath) -> Placed | None:
        text, box = getattr(edge, name), getattr(edge, f"{name}_box")
        if not (text or box):
            return None
        if name == "text":
            box = box and self._moved_with(box, *edge.ends)
            return self._placer.place_beside_edge(self._ways(text, box), path, box, edge.source == edge.target)
        at_head = name == "head_text"
        box = box and self._moved_with(box, edge.ends[at_head] or edge.ends[not at_head])
        head_length = _WIDE_HEAD_LENGTH * (heads_of(edge)[at_head] not in (None, "filled"))
        return self._placer.place_at_end(self._ways(text, None), path, at_head, head_length, box)

    def _ways(self, text: str, drawn: Box | None) -> list[Caption]:
        return wrappings_of(text, drawn, self._font_size, self._tightness)

    def _moved_with(self, box: Box, *keys: Id | None) -> Box:
        """The box, moved as far as those nodes were moved on average."""
        shifts = [self._nodes[key].box.centre - self._drawn.nodes[key].box.centre for key in keys if key is not None]
        return Box.at(box.centre + sum(shifts) / len(shifts), box.width, box.height)

    def _noted(self, key: CaptionKey, placed: Placed, colour: str | None) -> Caption:
        self.placed[key] = placed
        return placed.caption._replace(paint=ink(colour))
