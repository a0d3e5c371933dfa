"""Adds text to a draft outside its nodes. A text for which no free place is found is left out."""

import cmath
import math

import numpy as np

from unrender.languages.diagram.figure import Box, Label, Node
from unrender.languages.diagram.outlines import border_point, resampled
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.lettering import text_size


def caption_edge(draft: Draft, index: int, text: str) -> None:
    """Puts the text beside the edge with that index, or on it if that is the author's habit."""
    random, edge = draft.random, draft.figure.edges[index]
    points = resampled(np.array(edge.points), 2)
    if draft.writes_on_edges and len(points) > 30 and len(text) < 5 and edge.route == "straight":
        on_edge = Box.at(points[len(points) // 2], *text_size(text, min(draft.text_height, 11)))
        draft.figure.edges[index] = edge._replace(text=text, text_box=on_edge)
        return
    for _ in range(3):
        along = int(len(points) * (0.5 if edge.route == "loop" else random.choice(0.5, random.uniform(0.2, 0.7))))
        normal = 1j * (points[along] - points[along - 1]) * random.choice(1, -1)
        if box := reserve_text_box(draft, text, points[along], normal / max(abs(normal), 1e-9)):
            draft.figure.edges[index] = edge._replace(text=text, text_box=box)
            return


def caption_node(draft: Draft, node: Node, text: str) -> None:
    """Puts the text just outside the node, in one of eight directions."""
    for _ in range(4):
        side = cmath.rect(1, draft.random.integer(0, 7) * math.pi / 4)
        if box := reserve_text_box(draft, text, border_point(node, node.box.centre + side) + 3 * side, side):
            draft.figure.nodes[node.id] = node._replace(text=text, text_box=box)
            return


def caption_plate(draft: Draft, plate: Node, text: str) -> None:
    """Puts the text inside a corner of the plate, more often a lower one."""
    for _ in range(4):
        x, y = draft.random.choice(1, -1), draft.random.choice(1, 1, -1)
        corner = plate.box.centre + complex(x * plate.box.width, y * plate.box.height) / 2
        if box := reserve_text_box(draft, text, corner - y * 1j * (draft.text_height / 2 + 6), -x):
            draft.figure.nodes[plate.id] = plate._replace(text=text, text_box=box)
            return


def add_label(draft: Draft, text: str, centre: complex) -> Box | None:
    """Adds a text that belongs to no node or edge, and returns its box."""
    if box := reserve_text_box(draft, text, centre):
        draft.figure.labels.append(Label(box, text))
    return box


def reserve_text_box(draft: Draft, text: str, point: complex, side: complex = 0) -> Box | None:
    """Takes the room for a text on that side of a point, or centred on it. Returns None if the room is not free."""
    width, height = text_size(text, draft.text_height)
    distance = abs(side.real) * width / 2 + abs(side.imag) * height / 2 + draft.random.uniform(3.5, 7)
    box = Box.at(point + side * distance, width, height)
    return box if draft.occupancy.add_text_if_free(box) else None
