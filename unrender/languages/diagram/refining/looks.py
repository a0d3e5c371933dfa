"""Gives each part of a figure the colours and the kind of line that it has in the picture."""

from typing import Any

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.refining.colour_names import degrees_between
from unrender.languages.diagram.refining.fills import Fill, fill_names, fill_of
from unrender.languages.diagram.refining.inks import (
    MIN_VIVID_PURITY,
    Ink,
    ink_names,
    is_same_pen,
    line_ink,
    text_ink,
    usual_pen,
)
from unrender.languages.diagram.refining.lines import line_styles
from unrender.languages.diagram.refining.picture import Picture
from unrender.languages.diagram.refining.tracing import Trace, is_by_hand, traces_of

_MIN_OUTLINE_STRENGTH = 0.12
"""Against the fill. A fainter outline is only the fill's border."""
_MIN_COVER_BY_HAND = 0.25
"""With less ink along it, a line has strayed out of reach, and what was found is ruling or other lines."""
_SAME_HUE_DEGREES = 20
"""An outline this near to the hue of its fill takes the fill's name."""


def with_looks(figure: Figure, greys: Array, colours: Array | None) -> Figure:
    """`colours` is uint8 [row, column, RGB], in line with `greys`, or None. Labels should be attached first."""
    picture = Picture(greys, colours, figure)
    traces = traces_of(picture)
    by_hand = is_by_hand(picture, traces)
    if by_hand:
        traces = list(map(_unless_lost, figure.nodes_and_edges, traces))
    fills = [fill_of(node, picture, by_hand) for node in picture.figure.nodes.values()]
    for index, fill in enumerate(fills):
        if _is_only_a_border(traces[index], fill, picture):
            traces[index] = None
    changes = line_styles(figure.nodes_and_edges, traces, by_hand) + [{} for _ in figure.labels]

    inks = _inks_of(picture, traces)
    pen = usual_pen(list(inks.values()), picture, by_hand)
    for (index, field), name in zip(inks, ink_names(list(inks.values()), pen, by_hand), strict=True):
        changes[index][field] = name

    names = fill_names(fills, picture, by_hand)
    for index, (node, fill, name) in enumerate(zip(figure.nodes.values(), fills, names, strict=True)):
        if fill:
            is_usual = _is_in_usual_ink(node, fill, name, pen, by_hand)
            changes[index] |= {"fill": None if is_usual else name, "style": _style(node, fill, name)}
            changes[index] |= _matching_fill(fill, changes[index], inks.get((index, "colour")))
            text = inks.get((index, "text_colour"))
            if changes[index]["fill"] and text and text.is_lighter and not picture.is_dark:
                changes[index]["text_colour"] = changes[index]["text_colour"] or "white"

    remaining = iter(changes)
    return Figure(
        {node_id: node._replace(**next(remaining)) for node_id, node in figure.nodes.items()},
        [edge._replace(**next(remaining)) for edge in figure.edges],
        [label._replace(**next(remaining)) for label in figure.labels],
    )


def _inks_of(picture: Picture, traces: list[Trace | None]) -> dict[tuple[int, str], Ink]:
    """By the part's place among the nodes, edges and labels, and by the field that names the ink."""
    inks = {(index, "colour"): line_ink(trace, picture) for index, trace in enumerate(traces) if trace}
    parts: list[Node | Edge | Label] = [*picture.figure.nodes_and_edges, *picture.figure.labels]
    for index, part in enumerate(parts):
        if (box := _text_box(part)) and (ink := text_ink(box, picture)):
            inks[index, "text_colour"] = ink
    return inks


def _text_box(part: Node | Edge | Label) -> Box | None:
    if isinstance(part, Edge):
        return part.text_box or part.head_text_box or part.tail_text_box
    return part.box if isinstance(part, Label) else part.text_box


def _unless_lost(part: Node | Edge, trace: Trace | None) -> Trace | None:
    return None if trace and part.solid and trace.cover < _MIN_COVER_BY_HAND else trace


def _is_only_a_border(trace: Trace | None, fill: Fill | None, picture: Picture) -> bool:
    """Between the paper and a light text, a strip of a dark fill looks like a line."""
    if not (trace and fill and fill.tint):
        return False
    is_darker = (trace.ink.sum() < fill.colour.sum()) != picture.is_dark
    return not is_darker or abs(trace.ink - fill.colour).max() < 255 * _MIN_OUTLINE_STRENGTH


def _is_in_usual_ink(node: Node, fill: Fill, name: str | None, pen: complex, by_hand: bool) -> bool:
    """Whether the node is shaded with the pen that drew the figure, or is a solid dot. Its style says that already."""
    if by_hand and (tint := fill.tint):
        is_dense = tint.strength > 0.5
        if name in ("grey", "black") or (is_dense and tint.purity < MIN_VIVID_PURITY):
            return True
        if pen and is_same_pen(tint.chroma, pen):
            return is_dense or node.style == "filled"
    return name == "black" and not node.text_box


def _style(node: Node, fill: Fill, name: str | None) -> str:
    if node.style == "double":
        return node.style
    return "plain" if name == "white" or fill.is_bare else "filled" if name else node.style


def _matching_fill(fill: Fill, changes: dict[str, Any], outline: Ink | None) -> dict[str, Any]:
    """Gives the fill's name to an outline of nearly its hue."""
    tint = fill.tint
    if not (tint and outline) or {changes["fill"], changes["colour"]} & {None, "black", "grey", "white"}:
        return {}
    return {"colour": changes["fill"]} if degrees_between(tint.chroma, outline.tint.chroma) < _SAME_HUE_DEGREES else {}
