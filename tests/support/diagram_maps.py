"""Figures for the tests of the `diagram` network, with their perfect maps or their pictures."""

from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from tests.support.diagrams import A, B, C, figure
from unrender.languages.diagram import routes
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.picture import PictureCandidates
from unrender.models.diagram.end_patches import class_mask
from unrender.models.diagram.end_targets import true_ends
from unrender.models.diagram.map_targets import map_targets
from unrender.models.diagram.maps import Maps

SIDE = 384
RING = Node(4, "ellipse", Box(201, 201, 241, 241), "double")
PLATE = Node(5, "plate", Box(61, 21, 281, 131))
BUSY = figure(
    A,
    B,
    C,
    RING,
    PLATE,
    Edge(1, 2, points=(150 + 70j, 199 + 71j)),
    Edge(2, 3, arrow=False, solid=False, points=(251 + 71j, 299 + 69j)),
    Edge(1, 4, points=(125 + 91j, 125 + 221j, 197 + 221j)),
    Edge(2, 4, points=tuple(routes.bend(B, RING, 0.5).tolist())),
    Edge(4, 2, points=tuple(routes.bend(RING, B, 0.5).tolist())),
    Edge(4, 4, points=tuple(routes.loop(RING, 1j, 0.3, 30).tolist())),
    Edge(None, 3, points=(325 + 11j, 325 + 49j)),
)
"""It has an edge of every route, a dashed line, an arrow from nowhere, and a plate."""
FLOWCHART = figure(A, B, C, Edge(1, 2, points=(150 + 70j, 200 + 70j)), Edge(2, 3, points=(250 + 70j, 300 + 70j)))


def perfect_maps(drawn, side=SIDE):
    """The maps that the encoder is trained to give, with strong ink wherever a connector runs."""
    targets = map_targets(drawn, side)
    strokes = Image.new("1", (side, side))
    for edge in drawn.edges:
        ImageDraw.Draw(strokes).line([(point.real, point.imag) for point in edge.points], 1, 3)
    fine = np.dstack([targets.fine, targets.fine[..., channels.INK].max(2)])
    return Maps(fine, targets.coarse, 1, np.asarray(strokes), partial(_perfect_end_classes, drawn))


def _perfect_end_classes(drawn, points, outward):
    def classes_at(point):
        return next((end.classes for end in true_ends(drawn) if abs(end.point - point) < 5), ["no_end"])

    masks = np.array([class_mask(classes_at(point)) for point in points])
    return masks / masks.sum(1, keepdims=True)


def perfect_candidates(drawn):
    return PictureCandidates(perfect_maps(drawn))


def flowchart_picture():
    """`FLOWCHART`, drawn with a pen that the sampler does not have."""
    page = Image.new("L", (400, 140), 255)
    pen = ImageDraw.Draw(page)
    for node in (A, B, C):
        pen.rectangle(node.box, outline=0, width=2)
    for x in (150, 250):
        pen.line((x, 70, x + 48, 70), 0, 2)
        pen.polygon((x + 50, 70, x + 41, 66, x + 41, 74), 0)
    return page


class IndifferentInference:
    """A chooser without torch, to which all the allowed classes of a candidate are equally likely."""

    def node_probabilities(self, features):
        return np.full((len(features), 2), 0.5)

    def edge_probabilities(self, features, allowed):
        return allowed / allowed.sum(1, keepdims=True)

    def node_values(self, features):
        return np.full(len(features), np.log(0.5))
