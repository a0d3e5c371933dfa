"""Finite automata: named states, some of them accepting, with a start arrow, transitions and loops."""

import cmath
import math

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import caption_edge
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, UP, Draft
from unrender.languages.diagram.sampling.edges import add_bent_edge, add_loop, add_loose_arrow, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import add_dot, node_box, node_centres, pairs_to_join


def lay_out(draft: Draft) -> None:
    random = draft.random
    size = random.uniform(32, 46)
    states = _add_states(draft, size)
    if random.chance(0.8):
        side = cmath.rect(1, random.choice(math.pi, math.pi, random.uniform(0, math.tau)))
        add_loose_arrow(draft, states[0], side)
    bent_share = random.choice(0.1, 0.3, 0.9)
    for source, target in pairs_to_join(draft, states, random.uniform(1, 1.9)):
        angle = random.uniform(0.2, 0.75) * random.choice(1, -1)
        if random.chance(0.3):
            _add_both_ways(draft, source, target, angle, size)
        elif random.chance(bent_share) or not add_straight_edge(draft, source, target):
            for attempt in (angle, -1.6 * angle, 1.6 * angle):
                if add_bent_edge(draft, source, target, attempt):
                    break
    for state in states:
        for _ in range(random.choice(1, 1, 1, 2, 3) * random.chance(0.45) * bool(state.text)):
            _add_loop_on_a_free_side(draft, state)
    has_words = random.chance(0.25)
    draft.text_height *= 0.7 if has_words else 1
    for index, edge in enumerate(draft.figure.edges):
        if random.chance(0.15 if edge.source is None else 0.92):
            caption_edge(draft, index, wording.name(random, 2) if has_words else wording.transition_symbols(random))


def _add_states(draft: Draft, size: float) -> list[Node]:
    random = draft.random
    count = random.choice(2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 9, 12)
    draft.text_height = size * random.uniform(0.24, 0.45 + 0.15 * draft.by_hand)
    draft.dashed_share /= 4
    spacing, aspect = size * random.uniform(1.8, 3.8), random.choice(1, 1, 1, random.uniform(1, 1.7))
    shape, name_of = random.choice(*["ellipse"] * 9, "box"), wording.naming_scheme(random)
    filled_share = random.choice(0, 0, 0, 0.3, 1) * (not draft.by_hand)
    dot_share, states = random.choice(*[0] * 4, 0.4), []
    for index, centre in enumerate(node_centres(draft, count, spacing * aspect**0.7)):
        style = "double" if random.chance(0.28) else "filled" if random.chance(filled_share) else "plain"
        if index and random.chance(dot_share):  # a choice, or a random outcome
            states.append(add_dot(draft, centre))
        else:
            box = node_box(draft, centre, size, aspect)
            states.append(draft.add_node(shape, box, style, name_of(index), rounded=shape == "box"))
    return states


def _add_both_ways(draft: Draft, first: Node, second: Node, angle: float, size: float) -> None:
    """Two parallel straight edges, or two bent ones, or one of each."""
    if draft.random.chance(0.2):
        add_straight_edge(draft, first, second, offset=0.15 * size)
        add_straight_edge(draft, second, first, offset=0.15 * size)
        return
    add_bent_edge(draft, second, first, angle)
    if draft.random.chance(0.7):
        add_bent_edge(draft, first, second, angle)
    else:
        add_straight_edge(draft, first, second)


def _add_loop_on_a_free_side(draft: Draft, state: Node) -> None:
    random = draft.random
    for _ in range(3):
        if add_loop(draft, state, random.choice(UP, UP, DOWN, RIGHT, cmath.rect(1, random.uniform(0, math.tau)))):
            return
