"""Adds text to a draft outside its nodes. A text for which no free place is found is left out."""

import cmath
import math

import numpy as np

from unrender.languages.diagram.figure import Box, Label, Node
from unrender.languages.diagram.outlines import border_point, outline, resampled
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.lettering import text_size


def caption_edge(draft: Draft, index: int, text: str) -> None:
    """Puts the text beside the edge with that index, or on it if that is the author's habit."""
    random, edge = draft.random, draft.figure.edges[index]
    points = resampled(np.array(edge.points), 2)
    on_edge = Box.at(points[len(points) // 2], *text_size(text, min(draft.text_height, 11)))
    if draft.writes_on_edges and on_edge.width + on_edge.height < 2 * len(points) - 28 and edge.route != "loop":
        draft.figure.edges[index] = edge._replace(text=text, text_box=on_edge)
        return
    for _ in range(3):
        along = int(len(points) * (0.5 if edge.route == "loop" else random.choice(0.5, random.uniform(0.2, 0.7))))
        normal = 1j * (points[along] - points[along - 1]) * random.choice(1, -1)
        if box := reserve_text_box(draft, text, points[along], normal / max(abs(normal), 1e-9)):
            draft.figure.edges[index] = edge._replace(text=text, text_box=box)
            return


def caption_end(draft: Draft, index: int, text: str, is_head: bool) -> None:
    """Puts the text beside one end of the edge with that index."""
    edge = draft.figure.edges[index]
    points = resampled(np.array(edge.points), 2)[:: -1 if is_head else 1]
    along = min(draft.random.integer(5, 9), len(points) // 2)
    normal = 1j * (points[along] - points[along - 1]) * draft.random.choice(1, -1)
    if box := reserve_text_box(draft, text, points[along], normal / max(abs(normal), 1e-9)):
        head, tail = edge._replace(head_text=text, head_text_box=box), edge._replace(tail_text=text, tail_text_box=box)
        draft.figure.edges[index] = head if is_head else tail


def caption_icon(draft: Draft, icon: Node, text: str) -> Node:
    """Puts the text under the icon, and returns the icon with it. The caller has left room there."""
    width, height = text_size(text, draft.text_height)
    box = Box.at(complex(icon.box.centre.real, icon.box.y2 + draft.random.uniform(2, 5) + height / 2), width, height)
    draft.occupancy.add_node(outline(Node(0, "box", box)), int(icon.id))
    captioned = draft.figure.nodes[icon.id] = icon._replace(text=text, text_box=box)
    return captioned


def title_plate(draft: Draft, plate: Node, text: str) -> None:
    """Puts the text at the top of the plate, inside or outside, or less often at its foot."""
    random, box = draft.random, plate.box
    for _ in range(4):
        slack = max(box.width - text_size(text, draft.text_height)[0] - 12, 0) / 2 * (not plate.oval)
        x = box.centre.real + slack * random.choice(0, 0, -1, -1, 1)
        y, side = random.weighted({(box.y1, 1j): 6, (box.y1, -1j): 2, (box.y2, -1j): 1, (box.y2, 1j): 1})
        if text_box := reserve_text_box(draft, text, complex(x, y), side):
            draft.figure.nodes[plate.id] = plate._replace(text=text, text_box=text_box)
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
