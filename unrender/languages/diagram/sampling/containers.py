"""Adds plates: containers that each hold some of a draft's nodes whole, and keep their borders clear of the rest."""

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import outline, resampled
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import caption_plate, title_plate
from unrender.languages.diagram.sampling.draft import Draft


def add_plates(draft: Draft, count: int, has_titles: bool = False) -> list[Node]:
    """Adds at most `count`. One that has no title has an index in a corner, as in a graphical model."""
    random, nodes = draft.random, [node for node in draft.figure.nodes.values() if node.shape != "plate"]
    rounded, oval = random.chance(0.45), random.chance(0.3 if has_titles else 0.04)
    plates: list[Node] = []
    for _ in range(5 * count):
        first = random.choice(*nodes)
        second = random.choice(*nodes) if has_titles else random.choice(first, *nodes)
        contents = Box.around(corner for node in (first, second) for corner in draft.as_met(node).box.corners)
        box = contents.grown(random.uniform(7, 22))
        room = random.uniform(0, 16)
        box = box._replace(y1=box.y1 - room) if has_titles else box._replace(y2=box.y2 + room)
        if oval:
            box = Box.at(box.centre, box.width * random.uniform(1.15, 1.35), box.height * random.uniform(1.15, 1.35))
        border = resampled(outline(Node(0, "plate", box, oval=oval)), 3)
        is_clear = not np.any(draft.occupancy.areas_at(border)) and not any(_grazes(box, other.box) for other in plates)
        if len(plates) < count and is_clear and contents.area > 500:
            plates.append(plate := draft.add_node("plate", box, rounded=rounded, oval=oval))
            if has_titles and random.chance(0.8):
                title_plate(draft, plate, wording.name(random))
            elif not has_titles and random.chance(0.85):
                caption_plate(draft, plate, wording.index_range(random))
    return plates


def _grazes(plate: Box, other: Box) -> bool:
    """Whether two plates overlap, with a side of one close to the same side of the other, or nearly touch."""
    if not plate.overlap(other):
        return plate.gap(other) < 4
    return min(abs(a - b) for a, b in zip(plate, other, strict=True)) < 7
