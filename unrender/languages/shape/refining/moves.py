"""The tuner's random changes to one part, compiled. `dice` is an array that holds the state of a generator."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE
from unrender.languages.shape.refining.rows import ARMS, BEND, BLOCK, CROSS, DISC, FORM, HIGH, LINE, LOOPS, LOW
from unrender.languages.shape.refining.stamps import compiled

_MOST_REPEATS = 8


@compiled
def roll(dice: Array, sides: int) -> int:
    """From 0 to `sides` - 1, by Knuth's linear congruential generator."""
    dice[0] = dice[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(dice[0] >> np.uint64(33)) * sides >> 31  # type: ignore[return-value]


@compiled
def is_valid(row: Array) -> bool:
    for column in range(BEND):
        if not 0 <= row[column] <= SIZE:
            return False
    for loop in (LOOPS, LOOPS + 4):
        length = abs(row[loop + 1]) + abs(row[loop + 2]) + abs(row[loop + 3])
        if not 1 <= row[loop] <= _MOST_REPEATS or (row[loop] > 1 and not length):
            return False
    for axis in range(3):
        if abs((row[LOOPS] - 1) * row[LOOPS + 1 + axis]) + abs((row[LOOPS + 4] - 1) * row[LOOPS + 5 + axis]) >= SIZE:
            return False
    dx, dy, dz = row[HIGH] - row[LOW], row[HIGH + 1] - row[LOW + 1], row[HIGH + 2] - row[LOW + 2]
    if row[ARMS] > 1 and (row[LOOPS] * row[LOOPS + 4] > 1 or not (dy or dz)):
        return False
    if row[FORM] == LINE:
        return 1 <= row[BEND] <= 3 and 1 <= row[ARMS] <= 6 and dx * dx + dy * dy + dz * dz >= 9
    if row[FORM] != BLOCK and (dy != dz or dy % 2 or dy < 4):
        return False
    return min(dx, dy, dz) > 0 and abs(row[BEND]) <= 2 * dx


@compiled
def sow(row: Array, cell: int, dice: Array) -> None:
    """Makes the row a small part at that cell, often with its mirror image."""
    row[:] = 0
    row[FORM], row[ARMS], row[LOOPS], row[LOOPS + 4] = BLOCK, 1, 1, 1
    for axis in range(3):
        row[LOW + axis] = cell // SIZE ** (2 - axis) % SIZE
        row[HIGH + axis] = row[LOW + axis] + 1
    kind = roll(dice, 24)
    if kind < 4:
        row[FORM], row[BEND] = LINE, 1
        for axis in range(3):
            row[HIGH + axis] = row[LOW + axis] + roll(dice, 9) - 4
        if kind == 0:
            row[HIGH], row[HIGH + 1], row[HIGH + 2] = row[LOW], row[LOW + 1], row[LOW + 2]
            row[LOW + 1], row[LOW + 2], row[ARMS] = (
                SIZE // 2 - roll(dice, 3),
                SIZE // 2 - roll(dice, 2),
                3 + roll(dice, 4),
            )
            return
    if roll(dice, 5) < 3:
        _mirror(row, LOOPS + 4, 2)
    if roll(dice, 6) == 0:
        _mirror(row, LOOPS, 1)


@compiled
def nudge(row: Array, dice: Array) -> None:
    """One small change, which may leave the row invalid."""
    kind, axis, loop = roll(dice, 100), roll(dice, 3), LOOPS + 4 * roll(dice, 2)
    by = (2 * roll(dice, 2) - 1) * (1 if roll(dice, 4) else 2 + roll(dice, 3))
    if kind < 55:
        _resize(row, axis, by, roll(dice, 2), roll(dice, 2) == 0)
    elif kind < 67:
        row[LOW + axis] += by
        row[HIGH + axis] += by
        if roll(dice, 2):
            _keep_far_end(row, axis, by * (1 + roll(dice, 2)))
    elif kind < 77:
        _bend(row, by, dice)
    elif kind < 98 and row[loop] > 1:
        _change_loop(row, loop, axis, by, dice)
    elif kind < 84:
        _mirror(row, loop, axis)
        if axis < 2:
            row[loop + 1 + axis] += roll(dice, 7) - 3
    elif kind < 98:
        _split(row, loop, axis, dice)
    elif row[FORM] == LINE:
        row[ARMS] += by
    else:
        _change_form(row)


@compiled
def _resize(row: Array, axis: int, by: int, end: int, mirrored: bool) -> None:
    if axis and row[FORM] in (DISC, CROSS):
        for across in (1, 2):
            row[LOW + across] -= by
            row[HIGH + across] += by
        return
    row[(HIGH if end else LOW) + axis] += by
    if mirrored and row[FORM] != LINE and not _keep_far_end(row, axis, by):
        row[(LOW if end else HIGH) + axis] -= by


@compiled
def _keep_far_end(row: Array, axis: int, by: int) -> bool:
    """Shortens the step of a pair along the axis, if there is one, so that its two copies stay mirror images."""
    for loop in (LOOPS + 4, LOOPS):
        if row[loop] == 2 and row[loop + 1 + axis]:
            row[loop + 1 + axis] -= by
            return True
    return False


@compiled
def _bend(row: Array, by: int, dice: Array) -> None:
    if row[FORM] in (BLOCK, LINE):
        row[BEND] += by
    if row[FORM] == BLOCK and roll(dice, 2):  # about its top, not its foot
        row[LOW + 1] -= by
        row[HIGH + 1] -= by


@compiled
def _change_loop(row: Array, loop: int, axis: int, by: int, dice: Array) -> None:
    kind = roll(dice, 4)
    if kind < 2:
        row[loop + 1 + axis] += by
        return
    row[loop] += by
    if kind == 2:  # at the near end
        for each in range(3):
            row[LOW + each] -= by * row[loop + 1 + each]
            row[HIGH + each] -= by * row[loop + 1 + each]


@compiled
def _mirror(row: Array, loop: int, axis: int) -> None:
    row[loop : loop + 4] = 0
    row[loop], row[loop + 1 + axis] = 2, SIZE - row[LOW + axis] - row[HIGH + axis] - (row[FORM] == LINE)


@compiled
def _split(row: Array, loop: int, axis: int, dice: Array) -> None:
    """Cuts a block into copies: with gaps between them, as slats, or each a little aside, as a slope."""
    times, length = 2 + roll(dice, 3), row[HIGH + axis] - row[LOW + axis]
    row[loop : loop + 4] = 0
    if roll(dice, 2):
        own = 1 + roll(dice, max(length // times, 1))
        step = (length - own) // (times - 1)
    else:
        own = step = (length + roll(dice, times)) // times
        aside, by = (axis + 1 + roll(dice, 2)) % 3, 2 * roll(dice, 2) - 1
        back = by * roll(dice, times)
        row[loop + 1 + aside] = by
        row[LOW + aside] -= back
        row[HIGH + aside] -= back
    row[loop], row[loop + 1 + axis], row[HIGH + axis] = times, step, row[LOW + axis] + own


@compiled
def _change_form(row: Array) -> None:
    row[FORM], row[BEND], row[ARMS] = DISC if row[FORM] == BLOCK else BLOCK, 0, 1
    r = (row[HIGH + 1] - row[LOW + 1] + row[HIGH + 2] - row[LOW + 2] + 2) // 4
    for axis in (1, 2):
        centre = (row[LOW + axis] + row[HIGH + axis]) // 2
        row[LOW + axis], row[HIGH + axis] = centre - r, centre + r
