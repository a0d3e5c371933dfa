"""Lays a figure out once, by one plan. `fitting` tries plans until one is good."""

from typing import NamedTuple

from unrender.languages.diagram.figure import Box, Figure, Id
from unrender.languages.diagram.writing.layout import compartments, placement
from unrender.languages.diagram.writing.layout.captioning import Captioning, CaptionKey, reservations
from unrender.languages.diagram.writing.layout.collisions import Obstacles
from unrender.languages.diagram.writing.layout.forks import cut_at_forks
from unrender.languages.diagram.writing.layout.items import items_of, warped
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.routing import EdgeRouter
from unrender.languages.diagram.writing.layout.scaling import has_text_inside, wrap_to_fit
from unrender.languages.diagram.writing.layout.spacing import Spacing, spaced
from unrender.languages.diagram.writing.layout.text import Lines

_SIZE_SHARES = (1, 0.85, 0.7, 0.7)
"""By tightness: the share of its drawn size that a node keeps, if its text allows."""
_ORIGIN_STEP = 20
"""Centimetres. The origin is the picture's own, unless the figure lies far from that."""


class Draft(NamedTuple):
    """What no plan changes. Lengths are in pixels."""

    figure: Figure
    centres: dict[Id, complex]
    """Those of all nodes but plates, aligned if `align`."""
    node_size: float
    natural_scale: float
    font_size: float
    align: bool
    growth: float = 1
    """Text is wrapped as for nodes that are so many times as large."""


class Plan(NamedTuple):
    scale: complex
    """The centimetres to a pixel across, plus 1j times those down."""
    room: complex
    """The size for nodes, tracks and reserved text. Curves and other text may reach past it."""
    tightness: int = 0
    """From 0 to 3: how hard text is wrapped. Above 0, nodes are as wide as their own text needs."""
    reserved: tuple[CaptionKey, ...] = ()
    """The captions that found no clear place, so that nodes must make room for them. One may be there twice."""


class Placement(NamedTuple):
    """Where a plan puts the nodes. It is quick to make, and may already show that the plan is too wide."""

    drawn: Figure
    """The figure as it was drawn, in centimetres."""
    boxes: dict[Id, Box]
    lines: dict[Id, Lines]
    compartments: dict[Id, tuple[Lines, ...]]
    grid_step: float
    spacing: Spacing


class Arrangement(NamedTuple):
    layout: FigureLayout
    spacing: Spacing
    unclear: tuple[CaptionKey, ...]
    """The captions that found no clear place."""
    covering: int
    """How many of those lie on a node or on other text."""
    masked: int
    """How many hide a line."""
    pushed: float
    """How far they were pushed from their proper places, in all."""
    blocked: int
    """How many edges run through a node."""


def placed(draft: Draft, plan: Plan) -> Placement:
    across, down, font_size = plan.scale.real, plan.scale.imag, draft.font_size
    grid_step = 0.01 if not draft.align else 0.1 if draft.node_size * min(across, down) > 0.45 else 0.05
    corner = Box.around(draft.centres.values() or [draft.figure.bounds.centre]).corners[0]
    origin = placement.snapped(complex(corner.real * across, corner.imag * down), _ORIGIN_STEP)

    def scaled(point: complex) -> complex:
        return complex(point.real * across, point.imag * down) - origin

    drawn = draft.figure.moved(scaled)
    centres = {key: scaled(centre) for key, centre in draft.centres.items()}
    unstretched = placement.unstretched(draft.figure, plan.scale * _SIZE_SHARES[plan.tightness])
    lines: dict[Id, Lines] = dict.fromkeys(drawn.nodes, ())
    min_sizes = dict.fromkeys(drawn.nodes, 0j)
    parts = compartments.wrapped_to_fit(drawn.nodes.values(), max(plan.room.real, 1), font_size, plan.tightness)
    for key, node in drawn.nodes.items():
        if node.dividers:
            lines[key], min_sizes[key] = sum(parts[key], ()), compartments.min_size(parts[key], font_size)
        elif has_text_inside(node):
            lines[key], min_sizes[key] = wrap_to_fit(unstretched[key], draft.growth, font_size, plan.tightness)
    sizes = placement.node_sizes(unstretched, min_sizes, grid_step, draft.align, shares_widths=not plan.tightness)
    boxes = placement.aligned_boxes(drawn, centres, sizes, grid_step, draft.align)
    drawn = placement.with_labels_in_columns(drawn, boxes) if draft.align else drawn

    texts = reservations(drawn, plan.reserved, font_size, plan.tightness)
    to_natural = complex(draft.natural_scale / across, draft.natural_scale / down)
    spacing = spaced(items_of(drawn, boxes, texts, to_natural), plan.room, plan.tightness)
    return Placement(drawn, boxes, lines, parts, grid_step, spacing)


def arranged(draft: Draft, plan: Plan, places: Placement) -> Arrangement:
    """Routes the edges and places the captions."""
    (drawn, boxes, lines, parts, grid_step, spacing), font_size = places, draft.font_size
    members = placement.plate_members(drawn)
    drawn, boxes = warped(drawn, boxes, spacing.warp)
    nodes = placement.placed_nodes(drawn, boxes, members, grid_step)
    if draft.align:
        nodes |= compartments.with_tops_level(draft.figure.nodes, nodes)
    nodes |= {key: compartments.with_dividers_placed(nodes[key], parts[key], font_size) for key in parts}

    obstacles = Obstacles(nodes)
    paths = list(map(obstacles.cleared, drawn.edges, EdgeRouter(drawn, nodes, draft.align).paths()))
    captioning, parents = Captioning(drawn, nodes, paths, font_size, plan.tightness), placement.parents_of(members)
    labels = [captioning.of_label(index, grid_step) for index in range(len(drawn.labels))]
    placed_nodes = {
        key: PlacedNode(
            node, lines[key], captioning.of_node(key), parents.get(key), tuple(members.get(key, ())), parts.get(key, ())
        )
        for key, node in nodes.items()
    }
    routed = [
        RoutedEdge(drawn.edges[index], path, paths[index], fork, *captioning.of_edge(index, path))
        for index, (path, fork) in enumerate(cut_at_forks(drawn.edges, paths))
    ]
    return Arrangement(
        FigureLayout(placed_nodes, routed, labels, font_size),
        spacing,
        unclear=tuple(key for key, found in captioning.placed.items() if not found.is_clear),
        covering=sum(found.covers for found in captioning.placed.values()),
        masked=sum(found.caption.is_masked for found in captioning.placed.values()),
        pushed=sum(found.pushed for found in captioning.placed.values()),
        blocked=sum(obstacles.blocks(edge, path) for edge, path in zip(drawn.edges, paths, strict=True) if edge.points),
    )
