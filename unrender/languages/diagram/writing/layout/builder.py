"""Runs the steps that turn a figure, in the pixels of its picture, into a layout in centimetres."""

from typing import NamedTuple

from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.scale import usual_node_size
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.captions import Caption, CaptionPlacer
from unrender.languages.diagram.writing.layout.compartments import with_dividers_placed
from unrender.languages.diagram.writing.layout.edge_path import EdgePath
from unrender.languages.diagram.writing.layout.forks import cut_at_forks
from unrender.languages.diagram.writing.layout.layers import with_ranks_in_order
from unrender.languages.diagram.writing.layout.paints import GREYS, ink
from unrender.languages.diagram.writing.layout.placement import crowded_pairs, parent_plates, placed_nodes
from unrender.languages.diagram.writing.layout.reattaching import reattached
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.routing import EdgeRouter
from unrender.languages.diagram.writing.layout.sanitizing import in_black_ink, sanitized
from unrender.languages.diagram.writing.layout.scaling import PrintScale, candidate_scales, has_text_inside, wrap_to_fit
from unrender.languages.diagram.writing.layout.text import Lines
from unrender.languages.diagram.writing.layout.trunks import with_joins_completed
from unrender.languages.diagram.writing.marks import heads_of

_MAX_ATTEMPTS = 3
_MAX_SHRINK = 1.25
"""A layout that is more than this many times too large is left as it is, rather than shrunk."""
_WIDE_HEAD_LENGTH = 0.25
"""Centimetres that the text at an edge's end leaves free for any head but the usual one."""


class _PartialLayout(NamedTuple):
    """A layout whose nodes are placed, and whose edges and captions are not."""

    drawn: Figure
    """The figure as it was drawn, scaled to centimetres."""
    nodes: dict[Id, Node]
    lines: dict[Id, Lines]
    grid_step: float
    """Centres and sizes are multiples of this."""


def layout_of(figure: Figure, align: bool = True, colour: bool = True) -> FigureLayout:
    """With `align`, rows, columns and sizes that were drawn nearly equal are printed equal.

    Without `colour`, lines and text are black, and only black, grey and white fills are kept.
    """
    figure = sanitized(figure if colour else in_black_ink(figure))
    node_size = usual_node_size(figure)
    figure = with_ranks_in_order(reattached(with_joins_completed(figure, node_size), node_size))
    if align:
        figure = alignment.deskewed(figure)
        figure = figure._replace(nodes={key: alignment.regularized(node) for key, node in figure.nodes.items()})
    scale, font_size, max_size = _least_crowded_scale(figure, node_size, align)
    for _ in range(_MAX_ATTEMPTS):  # captions, and nodes that grew for their text, may reach past the limit
        layout = _finished(_with_nodes_placed(figure, scale, node_size, font_size, align), font_size, align)
        # TikZ counts a curve's control points in the size of a picture.
        path_points = (point for routed in layout.edges for point in routed.path.points)
        extent = Box.around([*layout.bounds.corners, *path_points])
        excess = max((extent.width + 0.1) / max_size.real, extent.height / max_size.imag)
        if not 1 < excess < _MAX_SHRINK:
            break
        scale /= excess + 0.01
    if colour:
        return layout
    return layout._replace(nodes={key: _without_coloured_fill(placed) for key, placed in layout.nodes.items()})


def _without_coloured_fill(placed: PlacedNode) -> PlacedNode:
    if placed.node.fill in (None, *GREYS):
        return placed
    return placed._replace(node=placed.node._replace(fill="black" if placed.is_dot else None))


def _least_crowded_scale(figure: Figure, node_size: float, align: bool) -> PrintScale:
    """The first scale at which nodes that grew for their text crowd no others, or else crowd the fewest."""
    crowding = {}
    for scale in candidate_scales(figure, node_size):
        partial = _with_nodes_placed(figure, scale.centimetres_per_pixel, node_size, scale.font_size, align)
        crowding[scale] = len(crowded_pairs(partial.drawn.nodes, partial.nodes))
        if not crowding[scale]:
            break
    return min(crowding, key=crowding.__getitem__)


def _with_nodes_placed(figure: Figure, scale: float, node_size: float, font_size: int, align: bool) -> _PartialLayout:
    """`scale` is in centimetres to a pixel, and `node_size` in pixels."""
    grid_step = 0.01 if not align else 0.1 if node_size * scale > 0.6 else 0.05
    centres = Box.around([node.box.centre for node in figure.nodes.values()] or [figure.bounds.centre])
    figure = figure.moved(lambda point: (point - complex(centres.x1, centres.y2)) * scale)
    lines, min_sizes = {}, {}
    for key, node in figure.nodes.items():
        lines[key], min_sizes[key] = wrap_to_fit(node, font_size) if has_text_inside(node) else ((), 0j)
    nodes = placed_nodes(figure, min_sizes, grid_step, align)
    nodes |= {key: with_dividers_placed(node, font_size) for key, node in nodes.items() if node.dividers}
    return _PartialLayout(figure, nodes, lines, grid_step)


def _finished(partial: _PartialLayout, font_size: int, align: bool) -> FigureLayout:
    """Routes the edges and places the captions."""
    drawn, nodes = partial.drawn, partial.nodes
    paths = EdgeRouter(drawn, nodes, align).paths()
    placer, parents = CaptionPlacer(nodes.values(), paths, font_size), parent_plates(drawn)

    def moved_with(box: Box, *keys: Id | None) -> Box:
        """The box, moved as far as those nodes were moved on average."""
        shifts = [nodes[key].box.centre - drawn.nodes[key].box.centre for key in keys if key is not None]
        return Box.at(box.centre + sum(shifts) / len(shifts), box.width, box.height)

    def node_caption(node: Node) -> Caption | None:
        if not (node.text or node.text_box) or has_text_inside(drawn.nodes[node.id]):
            return None
        if node.shape == "plate":
            return placer.place_on_plate(node, node.text_box)
        if node.text_box and not (node.shape == "icon" and drawn.nodes[node.id].box.contains(node.text_box.centre)):
            return placer.place_beside_node(node, moved_with(node.text_box, node.id))
        below = node.box._replace(y1=node.box.y2, y2=node.box.y2 + 0.4)
        return placer.place_beside_node(node, below)

    def edge_captions(edge: Edge, path: EdgePath) -> list[Caption | None]:
        """Those of its middle, its tail and its head."""
        text_box = edge.text_box and moved_with(edge.text_box, *edge.ends)
        captions = [placer.place_beside_edge(edge.text, path, text_box) if edge.text or text_box else None]
        ends = (False, edge.tail_text, edge.tail_text_box), (True, edge.head_text, edge.head_text_box)
        for at_head, text, box in ends:
            box = box and moved_with(box, edge.ends[at_head] or edge.ends[not at_head])
            head_length = _WIDE_HEAD_LENGTH * (heads_of(edge)[at_head] not in (None, "filled"))
            captions.append(placer.place_at_end(text, path, at_head, head_length, box) if text or box else None)
        return [_inked(caption, edge.text_colour) for caption in captions]

    labels = [
        placer.place_label(label.text, label.box, partial.grid_step)._replace(paint=ink(label.text_colour))
        for label in drawn.labels
    ]
    placed = {
        key: PlacedNode(node, partial.lines[key], _inked(node_caption(node), node.text_colour), parents[key])
        for key, node in nodes.items()
    }
    routed = [
        RoutedEdge(edge, path, whole_path, fork, *edge_captions(edge, path))
        for edge, whole_path, (path, fork) in zip(drawn.edges, paths, cut_at_forks(drawn.edges, paths), strict=True)
    ]
    return FigureLayout(placed, routed, labels, font_size)


def _inked(caption: Caption | None, colour: str | None) -> Caption | None:
    return caption and caption._replace(paint=ink(colour))
