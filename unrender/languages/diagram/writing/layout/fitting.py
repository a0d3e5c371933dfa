"""Tries plans for a figure until it fits its page and nothing collides. Lengths are in centimetres.

The first plan depends on the nodes alone. Each later one mends a fault of the one before, in the way that moves least.
"""

from collections.abc import Iterator
from itertools import islice

from unrender.languages.diagram.writing.layout.arranging import Arrangement, Draft, Placement, Plan, arranged, placed
from unrender.languages.diagram.writing.layout.records import FigureLayout
from unrender.languages.diagram.writing.layout.scaling import PAGE_MARGIN, Page, page_scale, roomy_scale

_MIN_ATTEMPTS, _MAX_ATTEMPTS, _MAX_PARTS = 2, 14, 450
"""How many plans to try, and about the most nodes, edges and labels to lay out in all of them together."""
_MAX_SHORT_TEXT, _CHARACTERS_TO_A_PART = 200, 4
"""A longer text is as much work as many parts."""
_PATIENCE, _HOPELESS_SIZE = 4, 2
"""The search ends after so many plans that gain nothing, or at a layout so many times as large as its page."""
_MAX_TIGHTNESS = 3
_LARGE_SLACK = 1.4
"""A large figure that cannot fit gets so many times the room that its nodes need."""
_STRETCH, _MAX_STRETCHES = 1.25, 5
_MAX_ASPECT_CHANGE = 2.2
_COVERING_COST, _MASK_COST, _UNCLEAR_COST, _OVERFLOW_COST = 4, 1.2, 0.25, 2.5
_PUSH_COST = 0.5
"""For each centimetre that a caption was pushed."""
_ROOM_STEP = 0.2
"""Room is taken away in such steps, so that a small edit seldom changes it."""


def fitted(draft: Draft, page: Page) -> FigureLayout:
    """The first layout with no fault, or else the one with the least."""
    limit = complex(page.width, page.height) - PAGE_MARGIN * (1 + 1j)
    parts = len(draft.figure.nodes) + len(draft.figure.edges) + len(draft.figure.labels)
    parts += sum(len(text) // _CHARACTERS_TO_A_PART for text in draft.figure.texts if len(text) > _MAX_SHORT_TEXT)
    count = min(max(_MAX_PARTS // max(parts, 1), _MIN_ATTEMPTS), _MAX_ATTEMPTS)
    draft = _with_room_for_text(draft, limit)
    costs: list[float] = []
    for plan, attempt in islice(_attempts(draft, limit, is_large=count == _MIN_ATTEMPTS), count):
        costs.append(_cost(plan, attempt, limit))
        if costs.index(min(costs)) == len(costs) - 1:
            best = attempt
        is_hopeless = abs(attempt.layout.size) > _HOPELESS_SIZE * abs(limit)
        if is_hopeless or len(costs) - costs.index(min(costs)) > _PATIENCE:
            break
    return best.layout._replace(collisions=best.covering + best.blocked)


def _with_room_for_text(draft: Draft, limit: complex) -> Draft:
    """If most nodes are too small for their text, they grow where they stand, or else the whole figure does."""
    scale = roomy_scale(draft.figure, draft.natural_scale, draft.node_size, draft.font_size)
    if scale == draft.natural_scale:
        return draft
    larger, plan = draft._replace(natural_scale=scale), _loosest(draft, limit)
    in_place = draft._replace(growth=_loosest(larger, limit).scale.real / plan.scale.real)
    return larger if placed(in_place, plan).spacing.warp.moves_anything else in_place


def _loosest(draft: Draft, limit: complex) -> Plan:
    return Plan(page_scale(draft.figure, draft.natural_scale, limit.real, limit.imag), limit)


def _cost(plan: Plan, attempt: Arrangement, limit: complex) -> float:
    size = attempt.layout.size
    excess = max(size.real / limit.real, size.imag / limit.imag) - 1
    faults = _COVERING_COST * (attempt.covering + attempt.blocked) + _MASK_COST * attempt.masked
    faults += _UNCLEAR_COST * len(attempt.unclear) + _PUSH_COST * attempt.pushed
    return faults + (_OVERFLOW_COST + 3 * excess + 0.2 * plan.tightness) * (excess > 0)


def _attempts(draft: Draft, limit: complex, is_large: bool) -> Iterator[tuple[Plan, Arrangement]]:
    plan, places = _first(draft, limit, is_large)
    stretches, last_that_fit = 0, None
    while True:
        yield plan, (attempt := arranged(draft, plan, places))
        fits = attempt.layout.size.real <= limit.real
        last_that_fit = plan if fits else last_that_fit
        if smaller := _smaller(plan, attempt, limit):
            plan = smaller
        elif is_large and not attempt.covering:
            return
        elif needy := [key for key in attempt.unclear if key[0] != "label" and plan.reserved.count(key) < 2]:
            plan = plan._replace(reserved=(*plan.reserved, *needy))
        elif (attempt.unclear or attempt.blocked) and stretches < _MAX_STRETCHES:
            plan, stretches = _looser(plan, attempt, limit, stretches), stretches + 1
        else:
            break
        places = placed(draft, plan)
    if last_that_fit and not fits:  # making room cost too much width, so height is tried in its place
        for factor in (_STRETCH, _STRETCH**2):
            plan = last_that_fit._replace(scale=complex(last_that_fit.scale.real, factor * last_that_fit.scale.imag))
            yield plan, arranged(draft, plan, placed(draft, plan))


def _first(draft: Draft, limit: complex, is_large: bool) -> tuple[Plan, Placement]:
    """The least tight plan whose nodes fit. A large figure gets few plans, so if none does, it gets room at once."""
    plan = _loosest(draft, limit)
    widest = (places := placed(draft, plan)).spacing.min_size
    while places.spacing.min_size.real > limit.real and plan.tightness < _MAX_TIGHTNESS - 1:
        plan = plan._replace(tightness=_MAX_TIGHTNESS - 1 if is_large else plan.tightness + 1)
        places = placed(draft, plan)
    if is_large and places.spacing.min_size.real > limit.real:
        room = complex(_LARGE_SLACK * widest.real, max(_LARGE_SLACK * widest.imag, limit.imag))
        plan = Plan(page_scale(draft.figure, draft.natural_scale, room.real, room.imag), 2 * room)
        places = placed(draft, plan)
    return plan, places


def _smaller(plan: Plan, attempt: Arrangement, limit: complex) -> Plan | None:
    """A plan that may bring a layout within the limit, if it is not and there is one."""
    if plan.room.real > limit.real:  # the limit was given up
        return None
    size, spacing, room = attempt.layout.size, attempt.spacing, plan.room
    overhang = size - spacing.size
    width, height = limit.real - overhang.real - 0.03, limit.imag - overhang.imag - 0.03
    if size.real > limit.real:
        width = min(width, room.real - 0.05)
        narrower = complex(width // _ROOM_STEP * _ROOM_STEP, room.imag)
        if spacing.min_size.real < width - 0.05:
            room = narrower
        elif plan.tightness < _MAX_TIGHTNESS - 1:
            return plan._replace(tightness=plan.tightness + 1, room=narrower)
        elif plan.tightness < _MAX_TIGHTNESS and size.real < _STRETCH * limit.real:
            return plan._replace(tightness=_MAX_TIGHTNESS, room=narrower, scale=plan.scale / _STRETCH)
    if size.imag > limit.imag and spacing.min_size.imag < height:
        room = complex(room.real, min(height, room.imag - 0.05))
    return plan._replace(room=room) if room != plan.room else None


def _looser(plan: Plan, attempt: Arrangement, limit: complex, stretches: int) -> Plan:
    """Spreads the figure out: both ways if there is room, else downward, and at last past the limit."""
    size, (across, down) = attempt.layout.size, (plan.scale.real, plan.scale.imag)
    if (factor := min(_STRETCH, limit.real / max(size.real, 1), limit.imag / max(size.imag, 1))) > 1.08:
        return plan._replace(scale=factor * plan.scale)
    if _STRETCH * size.imag < limit.imag and _STRETCH * down < _MAX_ASPECT_CHANGE * across and stretches < 3:
        return plan._replace(scale=complex(across, _STRETCH * down))
    width = _STRETCH * max(size.real, plan.room.real)
    return plan._replace(scale=complex(_STRETCH * across, down), room=complex(width, plan.room.imag))
