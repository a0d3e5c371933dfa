"""Commutative diagrams: formulas on a grid, with named arrows between neighbours."""

from itertools import combinations, product

from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.edges import add_bent_edge, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import caption_edges, cell_centre


def lay_out(draft: Draft) -> None:
    random = draft.random
    draft.by_hand, draft.text_height = random.chance(0.35), random.uniform(10, 15)
    draft.has_arrows, draft.dashed_share = random.chance(0.92), random.choice(0, 0.2)
    spacing = complex(random.uniform(50, 120), random.uniform(42, 90))
    cells = [complex(*cell) for cell in product(range(random.choice(2, 2, 3, 3, 4, 5)), range(random.choice(2, 2, 3)))]
    for _ in range(random.choice(0, 0, 1, len(cells) // 3)):
        cells.pop(random.integer(0, len(cells) - 1))
    nodes = {}
    for cell in cells:
        centre = cell_centre(cell, spacing) + random.normal_point(2 * draft.by_hand)
        nodes[cell] = draft.add_text_node(wording.formula(random), centre, max_width=0.55 * spacing.real)
    diagonal_share = random.choice(0, 0.15, 0.4) + 0.6 * (len(cells) == 3)
    for first, second in combinations(cells, 2):
        source, target = (nodes[first], nodes[second])[:: random.choice(1, 1, 1, -1)]
        distance = abs(first - second)
        if distance == 1 and random.chance(0.08):
            add_straight_edge(draft, source, target, offset=3)
            add_straight_edge(draft, target, source, offset=3)
        elif random.chance(0.88 if distance == 1 else diagonal_share if distance < 1.5 else 0):
            add_straight_edge(draft, source, target)
        elif distance < 2.5 and random.chance(0.07):
            add_bent_edge(draft, source, target, random.uniform(0.3, 0.7) * random.choice(1, -1))
    caption_edges(draft, random.choice(0.3, 0.9, 1), lambda: wording.formula(random))
    if random.chance(0.15):
        add_plates(draft, 2, has_titles=True)
