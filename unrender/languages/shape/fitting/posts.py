"""Makes each leg or post one solid, in however many pieces it was found, and parts it where it passes the seat."""

from collections.abc import Sequence

import numpy as np

from unrender.languages.shape.fitting.sections import Surface
from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.solids.contacts import gaps
from unrender.languages.shape.solids.solid import EXACT, Interval, Solid, middle

_MAX_GAP = 0.1
_MAX_PIECE_SIZE = 1.5
"""A piece of a post is at most this many times as thick as the post."""
_MIN_PAST_SEAT = 1.0


def whole_posts(solids: Sequence[Solid], surface: Surface) -> list[Solid]:
    """Posts and upright round solids get the section that the mesh has."""
    waiting, result = sorted(solids, key=lambda solid: -solid.volume), []
    while waiting:
        solid = waiting.pop(0)
        if _is_post(solid):
            solid = solid._replace(axis=X)
            solid = surface.measured(solid) or solid
            span, pieces = _in_line(solid, waiting)
            if pieces and (whole := surface.measured(solid.with_span(X, span))):
                solid, waiting = whole, [other for other in waiting if other not in pieces]
        elif (solid.form, solid.axis) == ("round", X) and (disc := surface.measured(solid)) and not any(disc.lean):
            solid = disc
        result.append(solid)
    return result


def parted_at_seat(solids: Sequence[Solid]) -> list[Solid]:
    """A post that runs past the seat becomes a leg like the others, and a post that stands on the seat."""
    slabs = [index for index, solid in enumerate(solids) if solid.is_thin(X) and not solid.lean[X]]
    slabs = [index for index in slabs if not solids[index].is_thin(Y) and not solids[index].is_thin(Z)]
    if not slabs:
        return list(solids)
    index = max(slabs, key=lambda index: (round(np.prod(solids[index].sizes[1:])), solids[index].spans[X]))
    (underside, face), result = solids[index].spans[X], []
    for solid, gap in zip(solids, gaps(solids)[index], strict=True):
        bottom, top = solid.spans[X]
        if _is_post(solid) and gap < 0 and bottom < underside - _MIN_PAST_SEAT and top > face + _MIN_PAST_SEAT:
            result += [_up_to(solid, solids[index]), solid.with_span(X, (face, top))]
        else:
            result.append(solid)
    return _meeting_at(result, solids[index])


def _meeting_at(solids: Sequence[Solid], seat: Solid) -> list[Solid]:
    """A leg and a post that meet end to end just above the seat's face meet at the seat."""
    result, face = list(solids), seat.spans[X][1]
    for lower, upper in np.argwhere(gaps(solids) < _MAX_GAP).tolist():
        (bottom, end), (start, top) = solids[lower].spans[X], solids[upper].spans[X]
        is_joint = abs(end - start) < _MAX_GAP and bottom < seat.spans[X][0] < face < end <= face + _MIN_PAST_SEAT < top
        if is_joint and _is_post(solids[lower]) and _is_post(solids[upper]):
            result[lower] = _up_to(solids[lower], seat)
            result[upper] = solids[upper].with_span(X, (face, top))
    return result


def _is_post(solid: Solid) -> bool:
    is_upright = solid.is_plain or (solid.axis == X and solid.form != "rod")
    return is_upright and max(solid.sizes[1:]) <= min(solid.sizes[X] / 2, 2.5 * min(solid.sizes[1:]))


def _in_line(post: Solid, others: Sequence[Solid]) -> tuple[Interval, list[Solid]]:
    """The solids that lie in the post or carry it on, and the heights that they reach together."""
    (bottom, top), pieces = post.spans[X], []
    for other in sorted(others, key=lambda other: abs(middle(other.bounds[X]) - middle(post.spans[X]))):
        low, high = other.bounds[X]
        beside = post.with_span(X, (low, high))
        slack = np.array(post.sizes[1:]) * (_MAX_PIECE_SIZE - 1) / 2
        is_in_line = (np.subtract(other.bounds, beside.bounds)[1:] * (-1, 1) <= slack[:, None]).all()
        if other.form != "rod" and is_in_line and low < top + _MAX_GAP and high > bottom - _MAX_GAP:
            bottom, top = min(bottom, low), max(top, high)
            pieces.append(other)
    return (bottom, top), pieces


def _up_to(post: Solid, seat: Solid) -> Solid:
    """The post as far as the seat's underside, or as its upper face if the post sticks out of its outline."""
    corners, (underside, face) = post.with_span(X, seat.spans[X]).corners(), seat.spans[X]
    offsets = (corners - seat.ends.mean(0))[:, 1:] / (np.array(seat.sizes[1:]) / 2 + 10 * EXACT)
    is_within = np.linalg.norm(offsets, np.inf if seat.form == "box" else 2, axis=1).max() <= 1
    return post.with_span(X, (post.spans[X][0], underside if is_within else face))
