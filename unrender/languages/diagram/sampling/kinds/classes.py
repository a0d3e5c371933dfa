"""Class diagrams and database schemas: boxes with compartments, and edges whose two ends say what they mean."""

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.grammar import ARROWHEADS
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.branches import add_bus
from unrender.languages.diagram.sampling.captions import caption_end
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import DOWN, Draft
from unrender.languages.diagram.sampling.kinds.shared import MANNERS, caption_edges, join, pairs_to_join
from unrender.languages.diagram.sampling.lettering import text_size

_Ends = dict[tuple[str | None, str | None], float]
"""How often an edge has each pair of a tail and a head."""
_RELATIONS: _Ends = {
    (None, None): 2,
    (None, "open"): 2.5,
    (None, "filled"): 0.5,
    (None, "triangle"): 4,
    ("diamond", None): 2,
    ("filled_diamond", None): 2,
    ("diamond", "open"): 1.2,
    ("filled_diamond", "open"): 1.2,
}
_CARDINALITIES: _Ends = {(None, "crow"): 5, ("crow", "crow"): 1, (None, None): 1, (None, "open"): 0.5}


def lay_out(draft: Draft) -> None:
    random = draft.random
    draft.by_hand, draft.text_height = random.chance(0.45), random.uniform(6.5, 10)
    draft.dashed_share = random.choice(0, 0.25)
    is_schema = random.chance(0.25)
    rows = _add_rows(draft, is_schema)
    nodes = [node for row in rows for node in row]
    if not is_schema and len(rows) > 1 and len(rows[1]) > 1 and random.chance(0.5):
        add_bus(draft, random.choice(*rows[0]), rows[1], DOWN, inward=True)
    edges, manner = draft.figure.edges, random.choice(*MANNERS, "aligned", "elbowed")
    edges[:] = [edge._replace(head="triangle") for edge in edges]
    for source, target in pairs_to_join(draft, nodes, random.uniform(0.7, 1.3)):
        is_new = all({source.id, target.id} != set(edge.ends) for edge in edges)
        if is_new and join(draft, source, target, manner):
            tail, head = random.weighted(_CARDINALITIES if is_schema else _RELATIONS)
            edges[-1] = edges[-1]._replace(tail=tail, head=head, arrow=head in ARROWHEADS, two_way=False)
    draft.junctions.clear()
    captioned_share = random.choice(0, 0.4, 0.8)
    for index, edge in enumerate(edges):
        for is_head in (False, True):
            if edge.head != "triangle" and random.chance(captioned_share):
                caption_end(draft, index, wording.multiplicity(random), is_head)
    if random.chance(0.1):
        add_plates(draft, 1, has_titles=True)
    caption_edges(draft, random.choice(0, 0.4), lambda: wording.name(random))


def _add_rows(draft: Draft, is_schema: bool) -> list[list[Node]]:
    random = draft.random
    longest, gap = random.choice(0, 1, 2, 3, 4, 7), complex(random.uniform(14, 80), random.uniform(30, 75))
    style = random.choice("plain", "plain" if draft.by_hand else "filled")
    draft.text_height *= 1 if longest else 1.5  # boxes that hold only a name are small, so all else is large
    rounded, is_ruled, has_badges = random.chance(0.25), is_schema and random.chance(0.5), random.chance(0.12)
    line_height, padding = draft.text_height * random.uniform(1.15, 1.5), random.uniform(2, 5)
    rows, top = [], 0.0
    for index in range(random.choice(1, 2, 2, 2, 3)):
        row, left = [], random.uniform(0, 90)
        for _ in range(random.integer(1 + (index == 1), 4 if index else 3)):
            parts = _compartments(draft, longest, is_schema, is_ruled)
            heights = np.cumsum([line_height * len(part) + 2 * padding for part in parts])
            widest = max(text_size(line, draft.text_height)[0] for part in parts for line in part)
            width, y = (
                max(widest + 2 * padding, 36) + random.uniform(2, 16),
                top + random.choice(0, random.uniform(0, 20)),
            )
            box = Box(left, y, left + width + 14 * has_badges, y + heights[-1] + 10 * (len(parts) == 1))
            text, dividers = "\n\n".join(map("\n".join, parts)), tuple((y + heights[:-1]).tolist())
            row.append(draft.add_node("box", box, style, text, rounded, dividers=dividers))
            if has_badges and dividers:
                draft.clutter_icons.append(Box.at(complex(left + 8, y + heights[0] / 2), 9, 9))
            left = box.x2 + gap.real * random.uniform(0.8, 1.5)
        rows.append(row)
        top = max(node.box.y2 for node in row) + gap.imag
    return rows


def _compartments(draft: Draft, longest: int, is_schema: bool, is_ruled: bool) -> list[list[str]]:
    """The lines of each. The first holds the title. In a table that `is_ruled`, each row is a compartment."""
    random = draft.random
    title = [wording.word(random, random.integer(4, 10)) for _ in range(random.choice(1, 1, 1, 1, 2))]
    if not longest:
        return [title]
    counts = [random.integer(int(is_schema), longest) for _ in range(1 if is_schema else random.choice(0, 1, 2, 2, 2))]
    parts = [[wording.member(random) for _ in range(count)] for count in counts]
    return [title, *([[line] for line in parts[0]] if is_ruled else parts)]
