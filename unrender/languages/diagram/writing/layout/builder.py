"""Turns a figure, in the pixels of its picture, into a layout in centimetres."""

from unrender.languages.diagram.detours import Detours, oriented
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.scale import usual_node_size
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.arranging import Draft
from unrender.languages.diagram.writing.layout.elbows import with_rounded_route
from unrender.languages.diagram.writing.layout.fitting import fitted
from unrender.languages.diagram.writing.layout.layers import with_ranks_in_order
from unrender.languages.diagram.writing.layout.paints import GREYS
from unrender.languages.diagram.writing.layout.reattaching import reattached
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode
from unrender.languages.diagram.writing.layout.sanitizing import in_black_ink, sanitized
from unrender.languages.diagram.writing.layout.scaling import Page, natural_scale
from unrender.languages.diagram.writing.layout.trunks import with_joins_completed

_ARTICLE = Page()


def layout_of(figure: Figure, align: bool = True, colour: bool = True, page: Page = _ARTICLE) -> FigureLayout:
    """With `align`, rows, columns and sizes that were drawn nearly equal are printed equal.

    Without `colour`, lines and text are black, and only black, grey and white fills are kept.
    """
    figure = sanitized(figure if colour else in_black_ink(figure))
    node_size = usual_node_size(figure)
    figure = figure._replace(edges=[oriented(edge, figure) for edge in figure.edges])
    figure = with_ranks_in_order(reattached(with_joins_completed(figure, node_size), node_size))
    scale = natural_scale(figure, node_size, page.font_size)
    if align:
        figure = alignment.deskewed(figure)
        nodes = {key: alignment.regularized(node) for key, node in figure.nodes.items()}
        figure = figure._replace(nodes=nodes, labels=alignment.aligned_labels(figure.labels))
    figure = figure._replace(edges=list(map(with_rounded_route, map(Detours(figure).completed, figure.edges))))
    centres = {key: node.box.centre for key, node in figure.nodes.items() if node.shape != "plate"}
    centres = alignment.aligned_centres(figure) if align else centres
    layout = fitted(Draft(figure, centres, node_size, scale, page.font_size, align), page)
    if colour:
        return layout
    return layout._replace(nodes={key: _without_coloured_fill(placed) for key, placed in layout.nodes.items()})


def _without_coloured_fill(placed: PlacedNode) -> PlacedNode:
    if placed.node.fill in (None, *GREYS):
        return placed
    return placed._replace(node=placed.node._replace(fill="black" if placed.is_dot else None))
