"""Attaches each label to the node or the edge that it belongs to, and detaches it again."""

from collections.abc import Iterable
from typing import Any

from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.grammar import ARROWHEADS
from unrender.languages.diagram.outlines import inside, resampled
from unrender.languages.diagram.refining.inner_labels import joined, with_inner_labels_attached
from unrender.languages.diagram.refining.label_places import Place, Places
from unrender.languages.diagram.routes import stroke_of

_MAX_LINE_GAP = 1.0
"""In lines of text."""
_NO_EDGE_TEXTS: dict[str, Any] = {"head_text": "", "head_text_box": None, "tail_text": "", "tail_text_box": None}


def text_slots(part: Node | Edge) -> dict[str, Box]:
    """The part's text fields that have a box, each with that box. Bare text is its own box."""
    fields = ("text", "tail_text", "head_text") if isinstance(part, Edge) else ("text",)
    slots = {field: box for field in fields if (box := getattr(part, f"{field}_box"))}
    return slots or ({"text": part.box} if isinstance(part, Node) and part.shape == "text" else {})


def with_labels_detached(figure: Figure) -> Figure:
    """The figure with every text as a label of its own, as the search writes it."""
    detached = [
        Label(box, getattr(owner, field), owner.text_colour)
        for owner in figure.nodes_and_edges
        for field, box in text_slots(owner).items()
        if getattr(owner, field) or getattr(owner, f"{field}_box")
    ]
    nodes = {key: node._replace(text="", text_box=None, text_colour=None) for key, node in figure.nodes.items()}
    edges = [edge._replace(text="", text_box=None, text_colour=None, **_NO_EDGE_TEXTS) for edge in figure.edges]
    return Figure(nodes, edges, detached + figure.labels)


def with_labels_attached(figure: Figure) -> Figure:
    """The figure with each label as the text of the node that it lies in, or else of a node or an edge nearby.

    A field takes one label, and the nearest pairs are joined first. Titles, and signs by circled crosses, are given
    out first. In a class diagram the ends of edges come next. In any other, an end has a text only if its edge has a
    second one.
    """
    figure = with_inner_labels_attached(figure)
    if not figure.labels:
        return figure
    places = Places(figure)
    ends = places.ends
    if not _is_class_diagram(figure):
        crowded = _crowded_edges(figure, places)
        ends = [place for place in places.close_ends if place.label_index in crowded.get(place.edge_index, ())]
    attempt = _Attaching(figure, [*places.titles, *places.signs, *ends, *places.nearby], places.line_height)
    return Figure(attempt.nodes, attempt.edges, list(attempt.free.values()))


def with_further_lines_joined(figure: Figure) -> Figure:
    """The figure with each label that stands right above or below an edge's text as a further line of that text."""
    edges, labels = list(figure.edges), []
    for label in sorted(figure.labels, key=lambda label: -label.box.width):
        texts = {at: Label(edge.text_box, edge.text) for at, edge in enumerate(edges) if edge.text and edge.text_box}
        near = [at for at, text in texts.items() if label.text and _are_stacked(label, text)]
        if (index := min(near, key=lambda at: texts[at].box.gap(label.box), default=None)) is None:
            labels.append(label)
            continue
        edge, own = edges[index], texts[index].box
        whole = joined([label, texts[index]])
        is_crossed = inside(resampled(stroke_of(edge, figure), 2), whole.box).any()
        is_doubtful = edge.text_doubtful or label.text_doubtful
        # A text stays on one side of its edge, so its box then grows away from the label.
        grown = (
            own._replace(y1=own.y1 - label.box.height)
            if own.y1 < label.box.y1
            else own._replace(y2=own.y2 + label.box.height)
        )
        edges[index] = edge._replace(
            text=whole.text, text_box=grown if is_crossed else whole.box, text_doubtful=is_doubtful
        )
    return Figure(figure.nodes, edges, [label for label in figure.labels if label in labels])


def as_title_and_edge_text(figure: Figure, owner: Node | Edge, pieces: list[Label]) -> Figure | None:
    """The figure with the two pieces of the owner's text given out anew, if a plate gets one and an edge the other."""
    emptied = owner._replace(text="", text_box=None, text_doubtful=False)
    nodes = {
        key: emptied if node == owner and isinstance(emptied, Node) else node for key, node in figure.nodes.items()
    }
    edges = [emptied if edge == owner and isinstance(emptied, Edge) else edge for edge in figure.edges]
    trial = with_labels_attached(Figure(nodes, edges, pieces))
    boxes = {piece.box for piece in pieces}
    has_title = any(node.shape == "plate" and node.text_box in boxes for node in trial.nodes.values())
    is_parted = has_title and any(edge.text_box in boxes for edge in trial.edges)
    return trial._replace(labels=figure.labels) if is_parted else None


def _are_stacked(first: Label, second: Label) -> bool:
    line = min(label.box.height / (1 + label.text.count("\n")) for label in (first, second))
    offset = abs(first.box.centre.real - second.box.centre.real)
    return first.box.gap(second.box) < _MAX_LINE_GAP * line and offset < 0.25 * max(first.box.width, second.box.width)


def _is_class_diagram(figure: Figure) -> bool:
    """Whether it has compartments, diamonds or crow's feet. A hollow triangle is also how some draw any arrow."""
    kinds = {kind for edge in figure.edges for kind in edge.drawn_heads()}
    return bool(kinds - {None, *ARROWHEADS}) or any(node.dividers for node in figure.nodes.values())


class _Attaching:
    """Gives out the places in order, each if its label and its field are still free."""

    def __init__(self, figure: Figure, places: Iterable[Place], line_height: float) -> None:
        self.nodes, self.edges, self.free = dict(figure.nodes), list(figure.edges), dict(enumerate(figure.labels))
        self.taken: list[Place] = []
        for place in places:
            owner = self.edges[place.edge_index] if place.node_id is None else self.nodes[place.node_id]
            if place.label_index not in self.free or getattr(owner, place.field) or place.field in text_slots(owner):
                continue
            label = self.free.pop(place.label_index)
            if isinstance(owner, Node) and owner.shape == "icon":
                label = self._with_further_lines(label, line_height)
            changes: dict[str, Any] = {place.field: label.text, f"{place.field}_box": label.box}
            changes["text_colour"] = owner.text_colour or label.text_colour
            changes["text_doubtful"] = owner.text_doubtful or label.text_doubtful
            if isinstance(owner, Edge):
                self.edges[place.edge_index] = owner._replace(**changes)
            else:
                self.nodes[owner.id] = owner._replace(**changes)
            self.taken.append(place)

    def _with_further_lines(self, caption: Label, line_height: float) -> Label:
        for index, label in sorted(self.free.items(), key=lambda item: item[1].box.y1):
            box = caption.box
            if box.gap(label.box) < 0.6 * line_height and box.x1 < label.box.centre.real < box.x2:
                caption = joined([caption, self.free.pop(index)])
        return caption


def _crowded_edges(figure: Figure, places: Places) -> dict[int, set[int]]:
    """The edges beside which a label was left over, at some distance from their own, each with all those labels."""
    attempt = _Attaching(figure, [*places.titles, *places.signs, *places.nearby], places.line_height)
    own = {
        place.edge_index: place.label_index
        for place in attempt.taken
        if place.node_id is None and place.field == "text"
    }
    crowded: dict[int, set[int]] = {}
    seen: set[int] = set()
    for place in places.nearby:
        if place.label_index in attempt.free and place.edge_index in own and place.label_index not in seen:
            seen.add(place.label_index)
            first, second = (figure.labels[index].box for index in (own[place.edge_index], place.label_index))
            if place.cost < places.line_height and first.gap(second) > places.line_height:
                crowded.setdefault(place.edge_index, {own[place.edge_index]}).add(place.label_index)
    return crowded
