"""Inks a draft, as a hand or as a drawing program would."""

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure, Label
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.inking.edges import ink_edge
from unrender.languages.diagram.sampling.inking.heads import ink_head
from unrender.languages.diagram.sampling.inking.icons import ink_icon
from unrender.languages.diagram.sampling.inking.nodes import ink_node
from unrender.languages.diagram.sampling.inking.pen import Pen
from unrender.languages.diagram.sampling.inking.style import random_pen_style
from unrender.languages.diagram.sampling.inking.text import ink_text


def inked(draft: Draft, scale: float) -> tuple[Array, Figure]:
    """Returns the amount of ink in each pixel, uint8 [row, column], and the figure as it came out in those pixels.

    The picture has `scale` pixels for each unit of length in the draft.
    """
    figure = draft.figure
    clutter = [point for stroke in draft.clutter_strokes for point in stroke[[0, -1]].tolist()]
    pen = Pen(random_pen_style(draft), draft.random, Box.around([*figure.bounds.corners, *clutter]), scale)
    largest_first = sorted(figure.nodes.values(), key=lambda node: -node.box.area)
    nodes = {node.id: ink_node(pen, node) for node in largest_first}
    edges = [ink_edge(pen, edge) for edge in figure.edges]
    for junction in draft.junctions:
        ink_head(pen, pen.style.usual_head, junction.tip, junction.heading, shaft_length=30)
    for box in draft.clutter_icons:
        ink_icon(pen, box)
    pen.stroke([resampled(stroke, 2) for stroke in draft.clutter_strokes])
    labels = [Label(ink_text(pen, label.text, label.box), label.text) for label in figure.labels]
    return pen.page.picture(), Figure({node_id: nodes[node_id] for node_id in figure.nodes}, edges, labels)
