"""Runs the steps that turn a figure, in the pixels of its picture, into a layout in centimetres."""

from typing import NamedTuple

from unrender.languages.diagram.figure import Box, Figure, Id, Label, Node
from unrender.languages.diagram.scale import usual_node_size
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.captions import CaptionPlacer
from unrender.languages.diagram.writing.layout.node_names import node_names
from unrender.languages.diagram.writing.layout.placement import crowded_pairs, parent_plates, placed_nodes
from unrender.languages.diagram.writing.layout.reattaching import reattached
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.layout.routing import EdgeRouter
from unrender.languages.diagram.writing.layout.scaling import PrintScale, candidate_scales, has_text_inside, wrap_to_fit
from unrender.languages.diagram.writing.layout.text import Lines, cleaned

_MAX_ATTEMPTS = 3
_MAX_SHRINK = 1.25
"""A layout that is more than this many times too large is left as it is, rather than shrunk."""


class _PartialLayout(NamedTuple):
    """A layout whose nodes are placed, and whose edges and captions are not."""

    drawn: Figure
    """The figure as it was drawn, scaled to centimetres."""
    nodes: dict[Id, Node]
    lines: dict[Id, Lines]
    grid_step: float
    """Centres and sizes are multiples of this."""


def layout_of(figure: Figure, align: bool = True) -> FigureLayout:
    """With `align`, rows, columns and sizes that were drawn nearly equal are printed equal."""
    figure = _sanitized(figure)
    node_size = usual_node_size(figure)
    figure = reattached(figure, node_size)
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
    return layout


def _sanitized(figure: Figure) -> Figure:
    """The figure with clean text, names in place of ids, plates first, and no box too thin to have proportions."""
    min_side = max(figure.bounds.width, figure.bounds.height, 1) / 5000

    def thickened(box: Box) -> Box:
        return Box.at(box.centre, max(box.width, min_side), max(box.height, min_side))

    plates_first = sorted(figure.nodes.values(), key=lambda node: -node.box.area if node.shape == "plate" else 1)
    names = node_names(figure.nodes.values())
    nodes = [
        node._replace(
            id=names[node.id],
            box=thickened(node.box),
            text=cleaned(node.text),
            text_box=node.text_box and thickened(node.text_box),
        )
        for node in plates_first
    ]
    edges = [
        edge._replace(
            source=None if edge.source is None else names[edge.source],
            target=names[edge.target],
            text=cleaned(edge.text),
            text_box=edge.text_box and thickened(edge.text_box),
        )
        for edge in figure.edges
    ]
    labels = [Label(thickened(label.box), cleaned(label.text)) for label in figure.labels]
    return Figure({node.id: node for node in nodes}, edges, labels)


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
    return _PartialLayout(figure, placed_nodes(figure, min_sizes, grid_step, align), lines, grid_step)


def _finished(partial: _PartialLayout, font_size: int, align: bool) -> FigureLayout:
    """Routes the edges and places the captions."""
    drawn, nodes = partial.drawn, partial.nodes
    paths = EdgeRouter(drawn, nodes, align).paths()
    placer, parents = CaptionPlacer(nodes.values(), paths, font_size), parent_plates(drawn)

    def moved_with(box: Box, *keys: Id | None) -> Box:
        """The box, moved as far as those nodes were moved on average."""
        shifts = [nodes[key].box.centre - drawn.nodes[key].box.centre for key in keys if key is not None]
        return Box.at(box.centre + sum(shifts) / len(shifts), box.width, box.height)

    labels = [placer.place_label(label.text, label.box, partial.grid_step) for label in drawn.labels]
    placed = {}
    for key, node in nodes.items():
        caption = None
        if node.shape == "plate" and (node.text or node.text_box):
            caption = placer.place_on_plate(node, node.text_box)
        elif node.text_box and not has_text_inside(drawn.nodes[key]):
            caption = placer.place_beside_node(node, moved_with(node.text_box, key))
        placed[key] = PlacedNode(node, partial.lines[key], caption, parents[key])
    routed = []
    for edge, path in zip(drawn.edges, paths, strict=True):
        text_box = edge.text_box and moved_with(edge.text_box, edge.source, edge.target)
        caption = placer.place_beside_edge(edge.text, path, text_box) if edge.text or text_box else None
        routed.append(RoutedEdge(edge, path, caption))
    return FigureLayout(placed, routed, labels, font_size)
