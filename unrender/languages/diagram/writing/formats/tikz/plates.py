"""Writes a plate as a `fit` around its members, so that it follows when the user moves or enlarges one."""

import math

from unrender.languages.diagram.figure import HEADINGS, Box, Node
from unrender.languages.diagram.outlines import border_point
from unrender.languages.diagram.writing.formats.tikz.syntax import number, shift_options
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode


def fit_options(plate: PlacedNode, layout: FigureLayout) -> list[str]:
    """There are none if no node is in it. Plates within it are left out, since they are drawn after it."""
    members = [node for key in plate.members if (node := layout.nodes[key].node).shape != "plate"]
    if not members:
        return []
    box, held = plate.node.box, Box.around(point for node in members for point in _compass_points(node))
    share = math.sqrt(0.5) if plate.node.oval else 1  # TikZ draws the ellipse around the padded box
    across, down = number((share * box.width - held.width) / 2), number((share * box.height - held.height) / 2)
    padding = [f"inner sep={across}cm"] if across == down else [f"inner xsep={across}cm", f"inner ysep={down}cm"]
    return [f"fit={' '.join(f'({node.id})' for node in members)}", *padding, *shift_options(box.centre - held.centre)]


def _compass_points(node: Node) -> list[complex]:
    """`fit` takes in these four anchors of a node, and not its corners."""
    return [border_point(node, node.box.centre + heading) for heading in HEADINGS.values()]
