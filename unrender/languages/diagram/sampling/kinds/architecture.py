"""Diagrams of systems and ideas, as on slides and whiteboards: icons, bare words and boxes of any size, in groups."""

from collections.abc import Callable

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import caption_icon
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import SIDES, Draft
from unrender.languages.diagram.sampling.edges import add_aligned_edge, add_loop, add_loose_arrow
from unrender.languages.diagram.sampling.kinds.shared import (
    MANNERS,
    add_branches,
    caption_edges,
    cell_centre,
    join,
    node_centres,
    pairs_to_join,
)

_MIXES: tuple[dict[str, float], ...] = (
    {"icon": 1},
    {"icon": 4, "box": 4, "cylinder": 1, "text": 1},
    {"text": 1},
    {"text": 8, "box": 1},
    {"text": 4, "box": 3, "ellipse": 1.5},
    {"box": 8, "cylinder": 1, "ellipse": 1, "text": 0.7, "icon": 0.5},
    {"box": 2, "ellipse": 5, "diamond": 1.5},
    {"ellipse": 1},
)
"""How often the nodes of one figure have each shape."""


def lay_out(draft: Draft) -> None:
    random = draft.random
    draft.by_hand, mix = random.chance(0.55), random.choice(*_MIXES)
    draft.has_arrows = random.chance(0.3 if "diamond" in mix else 0.72)  # entities and relations have plain lines
    draft.two_way_share *= 2
    room, gap = complex(random.uniform(50, 100), random.uniform(32, 70)), random.uniform(28, 70)
    if "box" in mix and random.chance(0.2):  # roomy boxes, close together
        room, gap = complex(random.uniform(70, 130), random.uniform(65, 100)), random.uniform(22, 45)
    text_of = wording.text_node_scheme(random)
    filled_share, rounded = random.choice(0, 0.5, 1) * (not draft.by_hand), random.chance(0.4)
    nodes = []
    for cell in node_centres(draft, random.integer(3, 12), 1, random.choice("grid", "grid", "scattered")):
        centre, shape = cell_centre(cell, room + gap * (1 + 1j)), random.weighted(mix)
        style = "filled" if random.chance(filled_share) else "plain"
        nodes.append(_add_part(draft, shape, Box.at(centre, room.real, room.imag), style, rounded, text_of))
    plates = add_plates(draft, random.choice(0, 0, 1, 2, 3, 5), has_titles=True)
    if random.chance(0.15):
        _add_bar(draft, nodes, rounded, text_of())
    manner = random.choice(*MANNERS, "straight")
    for source, target in pairs_to_join(draft, nodes, random.uniform(0.8, 1.3)):
        join(draft, source, target, manner)
    for plate in plates:
        outside = [node for node in (*nodes, *plates) if node.box.gap(plate.box) > 14]
        for _ in range(random.choice(0, 1, 1, 2) * bool(outside)):
            nearest = min(outside, key=lambda node: node.box.gap(plate.box) * random.uniform(1, 2))
            source, target = (plate, nearest)[:: random.choice(1, -1)]
            join(draft, source, target, "elbowed")
    add_branches(draft, nodes, random.choice(0, 0, 1, 3))
    for node in nodes:
        if random.chance(0.04):
            add_loose_arrow(draft, node, random.choice(*SIDES), leaves=random.chance(0.5))
        if random.chance(0.03):
            add_loop(draft, node, random.choice(*SIDES))
    caption_edges(draft, random.choice(0, 0.3, 0.8), lambda: wording.name(random, 2))


def _add_bar(draft: Draft, nodes: list[Node], rounded: bool, text: str) -> None:
    """A long box along one side of the figure, such as a bus or a server, with edges to the nodes that face it."""
    random, bounds = draft.random, draft.figure.bounds
    gap, thickness = random.uniform(22, 60), random.uniform(22, 70)
    if random.chance(0.5):
        box = bounds._replace(x1=bounds.x2 + gap, x2=bounds.x2 + gap + thickness, y2=min(bounds.y2, bounds.y1 + 260))
    else:
        box = bounds._replace(y1=bounds.y2 + gap, y2=bounds.y2 + gap + thickness, x2=min(bounds.x2, bounds.x1 + 260))
    bar = draft.add_node("box", box, "plain", text, rounded)
    for node in nodes:
        add_aligned_edge(draft, *(node, bar)[:: random.choice(1, -1)])


def _add_part(draft: Draft, shape: str, room: Box, style: str, rounded: bool, text_of: Callable[[], str]) -> Node:
    """Adds a node that takes some of the `room`. Some boxes hold a picture besides their text."""
    random, centre = draft.random, room.centre
    if shape == "text":
        return draft.add_text_node(text_of(), centre, room.width)
    if shape == "icon":
        size = min(room.height * random.uniform(0.6, 0.9), 46)
        icon = draft.add_node(shape, Box.at(centre - 4j, size * random.log_uniform(0.7, 1.4), size))
        return caption_icon(draft, icon, wording.name(random)[:14].strip()) if random.chance(0.8) else icon
    box = Box.at(centre, room.width * random.uniform(0.55, 1.1), room.height * random.uniform(0.5, 1.15))
    lines = int(box.height / draft.text_height / (1.4 if shape == "box" else 2))
    text = "\n".join(
        wording.phrase(random, 0.7 * box.width / draft.text_height, 1) for _ in range(random.integer(1, lines))
    )
    node = draft.add_node(shape, box, style, text, rounded and shape == "box")
    if shape == "box" and box.height > 36 and random.chance(0.3):
        size, text = min(0.5 * box.height, 0.6 * box.width), text.partition("\n")[0]
        up = random.choice(1j, -1j) * box.height
        draft.clutter_icons.append(Box.at(centre + 0.17 * up, size * random.uniform(0.8, 1.3), size))
        text_box = Box.at(centre - 0.3 * up, 0.85 * box.width, min(draft.text_height, 0.25 * box.height))
        node = draft.figure.nodes[node.id] = node._replace(text=text, text_box=text_box)
    return node
