"""A figure as it is printed, which is what every writer starts from. Lengths are in centimetres, with y downward."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Label, Node
from unrender.languages.diagram.reading.ink import unit_of
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.captions import Caption, Captioner
from unrender.languages.diagram.writing.layout.edge_path import Course
from unrender.languages.diagram.writing.layout.node_names import names_of
from unrender.languages.diagram.writing.layout.placement import crowded, parents_of, placed
from unrender.languages.diagram.writing.layout.reattaching import followed
from unrender.languages.diagram.writing.layout.routing import Router
from unrender.languages.diagram.writing.layout.scaling import Scale, fitted, holds_its_text, scales_of
from unrender.languages.diagram.writing.layout.text import Lines, cleaned

_DOT = 0.45


class Part(NamedTuple):
    """A node, whose id is its name. It has `lines` in it or a `label` by it, and may lie in the plate `parent`."""

    node: Node
    lines: Lines
    label: Caption | None
    parent: Id | None

    @property
    def inside(self) -> Box:
        """Its text is centred on this: above a document's wave, or below a cylinder's lid."""
        box = self.node.box
        lid, wave = (0.2 * min(box.width, box.height) * (self.node.shape == each) for each in ("cylinder", "document"))
        return box._replace(y1=box.y1 + lid, y2=box.y2 - wave)

    @property
    def is_slot(self) -> bool:
        return bool(self.node.text_box) and not self.node.text

    @property
    def is_dot(self) -> bool:
        """It is filled with black, where a larger node is shaded."""
        is_empty = not self.lines and (bool(self.label) or not self.is_slot)
        return self.node.style == "filled" and is_empty and max(self.node.box.width, self.node.box.height) <= _DOT


class Link(NamedTuple):
    edge: Edge
    course: Course
    label: Caption | None


class Layout(NamedTuple):
    """Plates come first, and the larger before the smaller. `font` is in points."""

    parts: dict[Id, Part]
    links: list[Link]
    labels: list[Caption]
    font: int

    @property
    def captions(self) -> list[Caption]:
        """All text, and all empty slots."""
        inner = [
            Caption(part.lines, part.inside)
            for part in self.parts.values()
            if part.lines or (part.is_slot and not part.label)
        ]
        labels = [part.label for part in self.parts.values()] + [link.label for link in self.links]
        return [*inner, *filter(None, labels), *self.labels]

    @property
    def bounds(self) -> Box:
        boxes = [part.node.box for part in self.parts.values()] + [each.box for each in self.captions]
        points = [point for box in boxes for point in box.corners]
        points += [point for link in self.links for point in link.course.line.tolist()]
        return Box.around(points or [0j])

    @property
    def runs_across(self) -> bool:
        """Whether its edges lead more to the side than up or down."""
        steps = [link.course.points[-1] - link.course.points[0] for link in self.links]
        return abs(sum(steps).real) > abs(sum(steps).imag)

    def nested(self) -> Iterator[tuple[int, Part | None]]:
        """Each part with its depth in plates. A plate is followed by its members, and then by None."""
        members = defaultdict(list)
        for part in reversed(self.parts.values()):
            members[part.parent].append(part)
        waiting: list[tuple[int, Part | None]] = [(0, part) for part in members[None]]
        while waiting:
            depth, next_part = waiting.pop()
            yield depth, next_part
            if next_part and next_part.node.shape == "plate":
                waiting += [(depth, None), *((depth + 1, each) for each in members[next_part.node.id])]


def layout_of(figure: Figure, align: bool = True) -> Layout:
    figure = _prepared(figure)
    unit = unit_of(figure)
    figure = followed(figure, unit)
    if align:
        figure = alignment.upright(figure)
        figure = figure._replace(nodes={key: alignment.rounded_off(node) for key, node in figure.nodes.items()})
    scale, font, limit = _roomiest(figure, unit, align)
    for _ in range(3):  # labels and nodes that grew may reach past the limit
        layout = _laid_out(_draft(figure, scale, unit, font, align), font, align)
        # TikZ counts a curve's control points in the size of a picture.
        extent = Box.around([*layout.bounds.corners, *(point for link in layout.links for point in link.course.points)])
        excess = max((extent.width + 0.1) / limit.real, extent.height / limit.imag)
        if not 1 < excess < 1.25:
            break
        scale /= excess + 0.01
    return layout


def _prepared(figure: Figure) -> Figure:
    """With clean text, names for ids, and no box too thin to have proportions."""
    least = max(figure.bounds.width, figure.bounds.height, 1) / 5000

    def solid(box: Box) -> Box:
        return Box.at(box.centre, max(box.width, least), max(box.height, least))

    plates_first = sorted(figure.nodes.values(), key=lambda node: -node.box.area if node.shape == "plate" else 1)
    names = names_of(figure.nodes.values())
    nodes = [
        node._replace(
            id=names[node.id],
            box=solid(node.box),
            text=cleaned(node.text),
            text_box=node.text_box and solid(node.text_box),
        )
        for node in plates_first
    ]
    edges = [
        edge._replace(
            source=None if edge.source is None else names[edge.source],
            target=names[edge.target],
            text=cleaned(edge.text),
            text_box=edge.text_box and solid(edge.text_box),
        )
        for edge in figure.edges
    ]
    labels = [Label(solid(label.box), cleaned(label.text)) for label in figure.labels]
    return Figure({node.id: node for node in nodes}, edges, labels)


def _roomiest(figure: Figure, unit: float, align: bool) -> Scale:
    """The first scale at which nodes that grew for their text crowd no others, or else the fewest."""
    crowds = {}
    for scale in scales_of(figure, unit):
        draft = _draft(figure, scale.centimetres, unit, scale.font, align)
        crowds[scale] = len(crowded(draft.drawn.nodes, draft.nodes))
        if not crowds[scale]:
            break
    return min(crowds, key=crowds.__getitem__)


class _Draft(NamedTuple):
    drawn: Figure
    nodes: dict[Id, Node]
    lines: dict[Id, Lines]
    step: float


def _draft(figure: Figure, scale: float, unit: float, font: int, align: bool) -> _Draft:
    step = 0.01 if not align else 0.1 if unit * scale > 0.6 else 0.05
    centres = Box.around([node.box.centre for node in figure.nodes.values()] or [figure.bounds.centre])
    figure = figure.moved(lambda point: (point - complex(centres.x1, centres.y2)) * scale)
    contents = {key: fitted(node, font) if holds_its_text(node) else ((), 0j) for key, node in figure.nodes.items()}
    nodes = placed(figure, {key: need for key, (_, need) in contents.items()}, step, align)
    return _Draft(figure, nodes, {key: lines for key, (lines, _) in contents.items()}, step)


def _laid_out(draft: _Draft, font: int, align: bool) -> Layout:
    figure, nodes, lines, step = draft
    courses = Router(figure, nodes, align).courses()
    captioner, parents = Captioner(nodes.values(), courses, font), parents_of(figure)

    def carried(box: Box, *keys: Id | None) -> Box:
        shifts = [nodes[key].box.centre - figure.nodes[key].box.centre for key in keys if key is not None]
        return Box.at(box.centre + sum(shifts) / len(shifts), box.width, box.height)

    labels = [captioner.free(label.text, label.box, step) for label in figure.labels]
    parts = {}
    for key, node in nodes.items():
        label = None
        if node.shape == "plate" and (node.text or node.text_box):
            label = captioner.on_plate(node, node.text_box)
        elif node.text_box and not holds_its_text(figure.nodes[key]):
            label = captioner.beside(node, carried(node.text_box, key))
        parts[key] = Part(node, lines[key], label, parents[key])
    links = []
    for edge, course in zip(figure.edges, courses, strict=True):
        drawn = edge.text_box and carried(edge.text_box, edge.source, edge.target)
        links.append(Link(edge, course, captioner.on_edge(edge.text, course, drawn) if edge.text or drawn else None))
    return Layout(parts, links, labels, font)
