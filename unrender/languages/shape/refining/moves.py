"""The annealer's moves: random changes to one part, and random new parts. `rng` comes from `compiling.new_rng`."""

from unrender.arrays import Array
from unrender.languages.shape.grammar import CENTRE, SIZE, X, Y, Z
from unrender.languages.shape.refining.compiling import clear_record, compiled, random_below
from unrender.languages.shape.refining.records import BLOCK, CROSS, DISC, INNER, LINE, OUTER, LoopRecord, PartRecord

_MAX_REPEATS = 8


@compiled
def side_of(part: PartRecord, axis: int) -> int:
    """The length of one copy along an axis. For a line it may be negative."""
    return part.high[axis] - part.low[axis]


@compiled
def has_translation(part: PartRecord) -> bool:
    return part.loops[OUTER].times * part.loops[INNER].times > 1


@compiled
def is_valid(part: PartRecord) -> bool:
    """Whether the part can be written as a statement, and is within the tuner's own limits of size and repeats."""
    for axis in range(3):
        if not (0 <= part.low[axis] <= SIZE and 0 <= part.high[axis] <= SIZE):
            return False
    outer, inner = part.loops[OUTER], part.loops[INNER]
    if not (_is_valid_loop(outer) and _is_valid_loop(inner)):
        return False
    for axis in range(3):
        if abs((outer.times - 1) * outer.step[axis]) + abs((inner.times - 1) * inner.step[axis]) >= SIZE:
            return False
    dx, dy, dz = side_of(part, X), side_of(part, Y), side_of(part, Z)
    if part.arms > 1 and (has_translation(part) or not (dy or dz)):
        return False
    if part.form == LINE:
        return 1 <= part.radius <= 3 and 1 <= part.arms <= 6 and dx * dx + dy * dy + dz * dz >= 9
    if part.form != BLOCK and (dy != dz or dy % 2 or dy < 4):
        return False
    return min(dx, dy, dz) > 0 and abs(part.tilt) <= 2 * dx


@compiled
def _is_valid_loop(loop: LoopRecord) -> bool:
    distance = abs(loop.step[X]) + abs(loop.step[Y]) + abs(loop.step[Z])
    return 1 <= loop.times <= _MAX_REPEATS and (loop.times == 1 or distance > 0)


@compiled
def seed_part(part: PartRecord, cell: int, rng: Array) -> None:
    """Overwrites the record with a small part at a cell, often with its mirror image. `cell` is a flat grid index."""
    clear_record(part)
    part.form, part.arms, part.loops[OUTER].times, part.loops[INNER].times = BLOCK, 1, 1, 1
    for axis in range(3):
        part.low[axis] = cell // SIZE ** (2 - axis) % SIZE
        part.high[axis] = part.low[axis] + 1
    kind = random_below(rng, 24)
    if kind < 4:
        part.form, part.radius = LINE, 1
        for axis in range(3):
            part.high[axis] = part.low[axis] + random_below(rng, 9) - 4
        if kind == 0:  # a star of lines, which reach out to the cell from near the grid's upright axis
            for axis in range(3):
                part.high[axis] = part.low[axis]
            part.low[Y] = CENTRE - random_below(rng, 3)
            part.low[Z] = CENTRE - random_below(rng, 2)
            part.arms = 3 + random_below(rng, 4)
            return
    if random_below(rng, 5) < 3:
        _mirror(part, part.loops[INNER], Z)
    if random_below(rng, 6) == 0:
        _mirror(part, part.loops[OUTER], Y)


@compiled
def perturb(part: PartRecord, rng: Array) -> None:
    """Makes one small random change, which may leave the part invalid."""
    percentile, axis, loop = random_below(rng, 100), random_below(rng, 3), part.loops[random_below(rng, 2)]
    by = _random_sign(rng) * (1 if random_below(rng, 4) else 2 + random_below(rng, 3))
    if percentile < 55:
        _resize(part, axis, by, random_below(rng, 2) == 1, random_below(rng, 2) == 0)
    elif percentile < 67:
        _shift(part, axis, by)
        if random_below(rng, 2):
            _shorten_pair_step(part, axis, by * (1 + random_below(rng, 2)))
    elif percentile < 77:
        _change_tilt_or_radius(part, by, rng)
    elif percentile < 98 and loop.times > 1:
        _change_loop(part, loop, axis, by, rng)
    elif percentile < 84:
        _mirror(part, loop, axis)
        if axis != Z:  # furniture is symmetric only from left to right
            loop.step[axis] += random_below(rng, 7) - 3
    elif percentile < 98:
        _split(part, loop, axis, rng)
    elif part.form == LINE:
        part.arms += by
    else:
        _change_form(part)


@compiled
def _random_sign(rng: Array) -> int:
    return 2 * random_below(rng, 2) - 1


@compiled
def _shift(part: PartRecord, axis: int, by: int) -> None:
    part.low[axis] += by
    part.high[axis] += by


@compiled
def _resize(part: PartRecord, axis: int, by: int, at_high_end: bool, symmetric: bool) -> None:
    """Moves one face. If `symmetric`, the opposite face, or the other copy of a pair, moves the opposite way."""
    if axis != X and part.form in (DISC, CROSS):
        for across in (Y, Z):
            part.low[across] -= by
            part.high[across] += by
        return
    if at_high_end:
        part.high[axis] += by
    else:
        part.low[axis] += by
    if symmetric and part.form != LINE and not _shorten_pair_step(part, axis, by):
        if at_high_end:
            part.low[axis] -= by
        else:
            part.high[axis] -= by


@compiled
def _shorten_pair_step(part: PartRecord, axis: int, by: int) -> bool:
    """Shortens the step of a pair along the axis, so that its copies stay mirror images. False if there is no pair."""
    for level in (INNER, OUTER):
        loop = part.loops[level]
        if loop.times == 2 and loop.step[axis]:
            loop.step[axis] -= by
            return True
    return False


@compiled
def _change_tilt_or_radius(part: PartRecord, by: int, rng: Array) -> None:
    if part.form == LINE:
        part.radius += by
    elif part.form == BLOCK:
        part.tilt += by
        if random_below(rng, 2):  # about its top, not its foot
            _shift(part, Y, -by)


@compiled
def _change_loop(part: PartRecord, loop: LoopRecord, axis: int, by: int, rng: Array) -> None:
    """Changes the step, or else adds or removes copies at either end."""
    kind = random_below(rng, 4)
    if kind < 2:
        loop.step[axis] += by
        return
    loop.times += by
    if kind == 2:  # at the end where the loop starts
        for along in range(3):
            _shift(part, along, -by * loop.step[along])


@compiled
def _mirror(part: PartRecord, loop: LoopRecord, axis: int) -> None:
    """Makes the loop a pair, whose second copy lies opposite the first across the grid's middle."""
    clear_record(loop)
    loop.times, loop.step[axis] = 2, SIZE - part.low[axis] - part.high[axis] - (part.form == LINE)


@compiled
def _split(part: PartRecord, loop: LoopRecord, axis: int, rng: Array) -> None:
    """Cuts a part into copies: with gaps between them, as slats, or each a little to one side, as a slope."""
    times, length = 2 + random_below(rng, 3), side_of(part, axis)
    clear_record(loop)
    if random_below(rng, 2):
        copy_length = 1 + random_below(rng, max(length // times, 1))
        step = (length - copy_length) // (times - 1)
    else:
        copy_length = step = (length + random_below(rng, times)) // times
        other_axis, by = (axis + 1 + random_below(rng, 2)) % 3, _random_sign(rng)
        loop.step[other_axis] = by
        _shift(part, other_axis, -by * random_below(rng, times))
    loop.times, loop.step[axis], part.high[axis] = times, step, part.low[axis] + copy_length


@compiled
def _change_form(part: PartRecord) -> None:
    """Turns a block into a disc, and a disc or a cross into a block, with about the same bounds."""
    part.form, part.tilt, part.arms = DISC if part.form == BLOCK else BLOCK, 0, 1
    r = (side_of(part, Y) + side_of(part, Z) + 2) // 4
    for axis in (Y, Z):
        centre = (part.low[axis] + part.high[axis]) // 2
        part.low[axis], part.high[axis] = centre - r, centre + r
