"""Carries a user's changes to the calls over to the model that was fitted for them.

A call that is as it was keeps its solids. One that has changed moves their faces by as many cells as its own moved.
A new call is drawn as it is typed, flush with the fitted faces that it is flush with on the grid. Solids that stand
for no call follow those that they touch, and go when nothing holds them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.fitting.model import Model, plain_call
from unrender.languages.shape.parts import LineSegment
from unrender.languages.shape.solids.contacts import MAX_SOLIDS, are_too_many, components, contacts
from unrender.languages.shape.solids.joining import joined
from unrender.languages.shape.solids.solid import AXES, Interval, Solid, around, middle, replaced
from unrender.program.statements import Call

_RENAMING_COST, _MAX_RENAMED_COST = 2, 8
"""A call of another function is still the same part if its faces have moved by a few cells in all."""
_MAX_FLUSH_DISTANCE = 1.5


def edited(model: Model, calls: Sequence[Call]) -> Model:
    """The model for `calls`, from one that was fitted for others."""
    calls = list(map(plain_call, calls))
    origins = _unchanged(model.calls, calls)
    if len(origins) == len(calls) == len(model.calls):
        places: dict[int | None, int] = {old: new for new, old in origins.items()}
        return model._replace(calls=calls, solids=[s._replace(call=places.get(s.call)) for s in model.solids])
    owned: dict[int | None, list[int]] = defaultdict(list)
    for number, solid in enumerate(model.solids):
        owned[solid.call].append(number)
    origins |= _changed(model, calls, origins, owned)
    kept: dict[int, Solid] = {}
    added = []
    for index, call in enumerate(calls):
        if (origin := origins.get(index)) is not None:
            changed = _carried([model.solids[number] for number in owned[origin]], model.calls[origin], call)
            kept |= {number: solid._replace(call=index) for number, solid in zip(owned[origin], changed, strict=True)}
        else:
            added += [solid._replace(call=index) for solid in _new(model, call, owned)]
    return model._replace(calls=calls, solids=_assembled(model.solids, kept, added, calls))


def _unchanged(before: Sequence[Call], after: Sequence[Call]) -> dict[int, int]:
    """For each call that is as it was, its earlier index."""
    indices: dict[Call, list[int]] = defaultdict(list)
    for index, call in enumerate(before):
        indices[call].append(index)
    return {index: indices[call].pop(0) for index, call in enumerate(after) if indices[call]}


def _changed(
    model: Model, calls: Sequence[Call], unchanged: Mapping[int, int], owned: Mapping[int | None, list[int]]
) -> dict[int, int]:
    """Pairs the calls that have come with those that have gone, the most alike first."""
    gone = sorted(set(range(len(model.calls))) - set(unchanged.values()))
    olds = {index: Solid.of(model.calls[index]) for index in gone[:MAX_SOLIDS] if owned.get(index)}
    come = [index for index in range(len(calls)) if index not in unchanged]
    pairs = []
    for index, new in ((index, Solid.of(calls[index])) for index in come[:MAX_SOLIDS]):
        for origin, old in olds.items():
            moves = (abs(p - q) for a, b in zip(old.spans, new.spans, strict=True) for p, q in zip(a, b, strict=True))
            cost = sum(moves) + _RENAMING_COST * (old.name != new.name)
            if old.form == new.form and (old.name == new.name or cost <= _MAX_RENAMED_COST):
                pairs.append((cost, index, origin))
    origins: dict[int, int] = {}
    for _, index, origin in sorted(pairs):
        if index not in origins and origin in olds:
            del olds[origin]
            origins[index] = origin
    return origins


def _carried(solids: Sequence[Solid], before: Call, after: Call) -> list[Solid]:
    """A call's solids, changed as the call has."""
    if before == after:
        return list(solids)
    if after.function == "line":
        return [_along_line(solid, before, after) for solid in solids]
    old, new = Solid.of(before), Solid.of(after)
    result = [solid._replace(name=new.name if solid.name == old.name else solid.name) for solid in solids]
    for axis in AXES:
        whole = min(solid.spans[axis][0] for solid in solids), max(solid.spans[axis][1] for solid in solids)
        goal = _resized(whole, old.spans[axis], new.spans[axis])
        spans = [(low, high) for low, high in np.interp([s.spans[axis] for s in result], whole, goal).tolist()]
        result = [s._replace(spans=replaced(s.spans, axis, span)) for s, span in zip(result, spans, strict=True)]
    tilt = np.subtract(new.lean, old.lean)
    bottom, top = min(solid.spans[new.axis][0] for solid in result), max(solid.spans[new.axis][1] for solid in result)
    for index, solid in enumerate(result):
        start, end = (np.array(solid.spans[new.axis]) - bottom) / (top - bottom)
        lean = np.add(solid.lean, tilt * (end - start) * (solid.axis == new.axis))
        result[index] = solid.moved((tilt * start).tolist())._replace(lean=tuple(lean.tolist()))
    return result


def _resized(span: Interval, old: Interval, new: Interval) -> Interval:
    """Its faces move as far as the call's. If that would leave next to nothing, it shrinks in proportion."""
    low, high = span[0] + new[0] - old[0], span[1] + new[1] - old[1]
    size = (span[1] - span[0]) * (new[1] - new[0]) / (old[1] - old[0])
    if high - low >= size / 2:
        return low, high
    if new[0] == old[0] or new[1] == old[1]:
        return (low, low + size) if new[0] == old[0] else (high - size, high)
    return around(middle((low, high)), size)


def _along_line(solid: Solid, before: Call, after: Call) -> Solid:
    old, new = (np.array([line.start, line.end], float) for line in map(LineSegment.of, (before, after)))
    shares = ((solid.ends - 0.5 - old[0]) @ (old[1] - old[0]) / np.sum((old[1] - old[0]) ** 2))[:, None].clip(0, 1)
    shares = shares.round() if np.ptp(shares) > 0.5 else shares
    start, end = solid.ends + (new - old)[0] * (1 - shares) + (new - old)[1] * shares
    if np.abs(end - start).max() < 0.5:
        return Solid.of(after)
    diameters = [(0.0, rod.diameter) for rod in map(Solid.of, (before, after))]
    sizes = {side: _resized((0, solid.sizes[side]), *diameters)[1] for side in solid.sides}
    if solid.form == "rod" or (end - start)[solid.axis] < np.abs(end - start).max() / 2:
        return Solid.rod(solid.name, start, end, sum(sizes.values()) / 2)
    spans = (around(start[axis], sizes[axis]) if axis in sizes else (start[axis], end[axis]) for axis in AXES)
    return solid._replace(spans=tuple(spans), lean=replaced((end - start).tolist(), solid.axis, 0.0))


def _new(model: Model, call: Call, owned: Mapping[int | None, list[int]]) -> list[Solid]:
    """A copy of another call gets copies of its solids."""
    solid = Solid.of(call)
    fitted = [(model.calls[index], numbers) for index, numbers in owned.items() if index is not None and numbers]
    grid = [(other, Solid.of(other), [model.solids[n] for n in numbers]) for other, numbers in fitted[:MAX_SOLIDS]]
    grid.sort(key=lambda entry: np.abs(np.subtract(entry[1].spans, solid.spans)).sum())
    for other, typed, solids in grid:
        if (typed.name, typed.sizes, typed.lean) == (solid.name, solid.sizes, solid.lean):
            return _carried(solids, other, call)
    for axis in AXES:
        faces = {
            on_grid: face
            for _, typed, (first, *_) in reversed(grid)
            for on_grid, face in zip(typed.spans[axis], first.spans[axis], strict=True)
            if abs(face - on_grid) <= _MAX_FLUSH_DISTANCE and not first.lean[axis]
        }
        low, high = solid.spans[axis]
        if solid.is_thin(axis) or (solid.form != "box" and axis != solid.axis):  # it keeps its thickness
            shift = next((faces[face] - face for face in (low, high) if face in faces), 0)
            solid = solid.with_span(axis, (low + shift, high + shift))
        elif faces.get(high, high) - faces.get(low, low) > (high - low) / 2:
            solid = solid.with_span(axis, (faces.get(low, low), faces.get(high, high)))
    return [solid]


def _assembled(
    before: Sequence[Solid], kept: Mapping[int, Solid], added: Sequence[Solid], calls: Sequence[Call]
) -> list[Solid]:
    """Adds the solids that stand for no call, and joins what touched before or touches on the grid."""
    touching = [pair for i, j in contacts(before) for pair in ((i, j), (j, i))]
    placed, touched = dict(kept), {i for i, _ in touching}
    loose = [number for number, solid in enumerate(before) if solid.call is None]
    placed |= {number: before[number] for number in loose if number not in touched}
    while ready := {
        number: neighbours
        for number in loose
        if number not in placed and (neighbours := [j for i, j in touching if i == number and j in placed])
    }:
        placed |= {i: _following(before[i], [(before[j], placed[j]) for j in near]) for i, near in ready.items()}
    solids = [*placed.values(), *added]
    if are_too_many(solids):
        return solids
    places = {number: len(calls) + index for index, number in enumerate(placed)}
    steady = {n for n, solid in placed.items() if solid.call is None or solid.spans == before[n].spans}
    links = [
        *contacts([Solid.of(call) for call in calls]),
        *((solid.call, len(calls) + index) for index, solid in enumerate(solids) if solid.call is not None),
        *(
            (places[i], places[j])
            for i, j in touching
            if j in placed and ({i, j} <= steady or i in set(loose) & steady)
        ),
    ]
    return joined(solids, components(len(calls) + len(solids), links)[len(calls) :].tolist())


def _following(solid: Solid, neighbours: Sequence[tuple[Solid, Solid]]) -> Solid:
    """`neighbours` are the solids that it touches, each as it was and as it is."""
    old, new = np.array([[pair[0].bounds, pair[1].bounds] for pair in neighbours]).transpose(1, 0, 2, 3)

    def shift(axis: int, place: float) -> float:
        distances: Array = np.maximum(old[:, axis, 0] - place, place - old[:, axis, 1]).clip(0)
        nearest = np.flatnonzero(distances <= distances.min() + 0.01)
        return float(np.mean([np.interp(place, old[n, axis], new[n, axis] - old[n, axis]) for n in nearest]))

    for axis, (low, high) in enumerate(solid.spans):
        span = low + shift(axis, low), high + shift(axis, high)
        if solid.is_thin(axis) or span[1] - span[0] < 0.1 or (solid.form != "box" and axis != solid.axis):
            span = around(middle((low, high)) + shift(axis, middle((low, high))), high - low)
        solid = solid._replace(spans=replaced(solid.spans, axis, span))
    return solid
