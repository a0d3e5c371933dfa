"""Simulated annealing over rows, compiled. It maximises IoU less the prices of what makes a program hard to read.

It takes one part at a time. With the others held still, a trial costs one stamp and two counts.
"""

import math
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE
from unrender.languages.shape.refining.moves import is_valid, nudge, roll, sow
from unrender.languages.shape.refining.rows import (
    ABSENT,
    BEND,
    BLOCK,
    COLUMNS,
    DISTINCT,
    EVEN,
    FORM,
    HIGH,
    LINE,
    LOOPS,
    LOW,
    NAMED,
)
from unrender.languages.shape.refining.stamps import compiled, layer_of, shared, stamp

_WALK, _GROWTH = 40, 120
"""Trials in a turn: for a part that is there, and for a new one."""
_BULK = 1e-6
"""The price of a cell of length. It trims the ends that lie hidden in other parts."""
_POST, _SEAT = 4, 5
"""The width of a stout leg, and the thickness of a deep seat."""


class Prices(NamedTuple):
    """In IoU."""

    distinct: float
    """A part of the search's program that stands out from the others, where the search put it."""
    named: float
    """One that only lines another."""
    made: float
    """A part that the tuner made, or that has strayed far."""
    straying: float
    """Each cell by which a named part's numbers have changed."""
    renaming: float
    """An odd side that costs a part its name, or a change that costs it its control."""
    loop: float
    """A new loop. A mirrored pair costs a fifth of it."""
    smear: float
    """A loop that runs along no axis, or whose copies touch."""
    slender: float
    """Not a price: how much more a cell of a leg or a rod counts, since the eye misses those first."""


class _Bench(NamedTuple):
    """What a turn works with. `wanted` and `unwanted` are the free cells inside and outside the target."""

    target: Array
    slender: Array
    wanted: Array
    wanted_slender: Array
    unwanted: Array
    scratch: Array
    trial: Array
    dice: Array
    prices: Prices
    deck: int


def annealed(
    target: Array, slender: Array, deck: int, prices: Prices, rows: Array, turns: int = 0, heat: float = 0.0
) -> Array:
    """The best rows that it found. Absent rows are room for new parts. With no turns, it only polishes those given.

    `deck` is the height of the seat or top. `heat` is the first temperature, in IoU.
    """
    layers = np.zeros((len(rows) + 4, SIZE * SIZE), np.uint32)
    wanted, wanted_slender, unwanted, scratch = layers[:4]
    (trial, rival), dice = np.zeros((2, COLUMNS), np.int64), np.zeros(1, np.uint64)
    bench = _Bench(
        layer_of(target), layer_of(slender), wanted, wanted_slender, unwanted, scratch, trial, dice, prices, deck
    )
    best = rows.copy()
    _anneal(bench, rows, rows.copy(), best, layers[4:], rival, turns, heat)
    return best


@compiled
def _anneal(
    bench: _Bench, origins: Array, rows: Array, best: Array, layers: Array, rival: Array, turns: int, heat: float
) -> None:
    paid = 0.0
    for index in range(len(rows)):
        stamp(rows[index], layers[index])
        paid += _price(bench, rows[index], origins[index])
    record, last_turns = -math.inf, 12 * len(rows)
    for turn in range(turns + last_turns):
        if turn == turns:  # the best so far is polished with no heat
            paid = 0.0
            for index in range(len(rows)):
                _copy(best[index], rows[index])
                layers[index] = 0
                stamp(rows[index], layers[index])
                paid += _price(bench, rows[index], origins[index])
        temperature = heat * 0.03 ** (turn / turns) if turn < turns else 0.0
        index = turn % len(rows)
        row, origin = rows[index], origins[index]
        base = _free_cells(bench, layers, index)
        paid -= _price(bench, row, origin)
        worth = _take_turn(bench, base, row, origin, rival, temperature)
        if worth - paid >= record:
            record = worth - paid
            for each in range(len(rows)):
                _copy(rows[each], best[each])
        paid += _price(bench, row, origin)
        layers[index] = 0
        stamp(row, layers[index])


@compiled
def _take_turn(
    bench: _Bench, base: tuple[float, int], row: Array, origin: Array, rival: Array, temperature: float
) -> float:
    """Walks the part, or tries a new one in its place, or none. Gives the IoU less the price of this part."""
    worth = _worth(bench, base, row, origin)
    if row[FORM] != ABSENT and (not temperature or roll(bench.dice, 8)):
        worth = _walk(bench, base, row, origin, worth, _WALK, temperature)
    elif temperature:
        cell = _wanted_cell(bench)
        if cell < 0 or (origin[FORM] != ABSENT and roll(bench.dice, 4) == 0):
            _copy(origin, rival)
        else:
            sow(rival, cell, bench.dice)
        if is_valid(rival):
            grown = _walk(bench, base, rival, origin, _worth(bench, base, rival, origin), _GROWTH, 0.0)
            if _accepts(bench, grown - worth, temperature):
                _copy(rival, row)
                worth = grown
    # A new part is given time to grow into its price.
    without = base[0] / base[1]
    if without - worth > 4 * temperature and base[0]:
        row[FORM], worth = ABSENT, without
    return worth


@compiled
def _walk(
    bench: _Bench, base: tuple[float, int], row: Array, origin: Array, worth: float, trials: int, temperature: float
) -> float:
    trial = bench.trial
    for _ in range(trials):
        _copy(row, trial)
        nudge(trial, bench.dice)
        while roll(bench.dice, 4) == 0:
            nudge(trial, bench.dice)
        tried = _worth(bench, base, trial, origin) if is_valid(trial) else -math.inf
        if _accepts(bench, tried - worth, temperature):
            _copy(trial, row)
            worth = tried
    return worth


@compiled
def _accepts(bench: _Bench, gain: float, temperature: float) -> bool:
    return gain >= 0 or (
        gain > -14 * temperature and roll(bench.dice, 1 << 20) < math.exp(gain / temperature) * (1 << 20)
    )


@compiled
def _worth(bench: _Bench, base: tuple[float, int], row: Array, origin: Array) -> float:
    low, high = stamp(row, bench.scratch)
    common = base[0] + shared(bench.scratch, bench.wanted, low, high)
    if bench.prices.slender:
        common += bench.prices.slender * shared(bench.scratch, bench.wanted_slender, low, high)
    union = base[1] + shared(bench.scratch, bench.unwanted, low, high)
    bench.scratch[low * SIZE : high * SIZE] = 0
    return common / union - _price(bench, row, origin)


@compiled
def _price(bench: _Bench, row: Array, origin: Array) -> float:
    if row[FORM] == ABSENT:
        return 0.0
    prices, price = bench.prices, bench.prices.made
    if row[NAMED]:
        strayed = 0
        for column in range(EVEN):
            strayed += abs(row[column] - origin[column])
        price = min(price, (prices.distinct if row[NAMED] == DISTINCT else prices.named) + prices.straying * strayed)
    for axis in range(3):
        length = abs(row[HIGH + axis] - row[LOW + axis])
        price += _BULK * length + (prices.renaming if length % 2 and row[EVEN] >> axis & 1 else 0)
    for loop in (LOOPS, LOOPS + 4):
        if row[loop] > 1:
            price += _loop_price(prices, row, loop, row[NAMED] > 0 and row[loop] == origin[loop])
    if row[NAMED] and (row[LOOPS] * row[LOOPS + 4] > 1) != (origin[LOOPS] * origin[LOOPS + 4] > 1):
        price += prices.renaming
    if row[FORM] == BLOCK and row[BEND]:
        # Only `back` can tilt, so any other part with a tilt would be misnamed.
        is_upright = row[HIGH] - row[LOW] > row[HIGH + 1] - row[LOW + 1]
        is_behind = row[LOW + 1] + row[HIGH + 1] + row[BEND] > SIZE and row[HIGH] > bench.deck + 1
        is_leg = row[HIGH + 2] - row[LOW + 2] <= _POST and row[LOW] < bench.deck - _SEAT
        price += _BULK if is_upright and is_behind and not is_leg else 1
    return price + _BULK * (row[FORM] == LINE)


@compiled
def _loop_price(prices: Prices, row: Array, loop: int, is_named: bool) -> float:
    axes, apart = 0, False
    for axis in range(3):
        step = abs(row[loop + 1 + axis])
        axes += step > 0
        apart |= step > (2 * row[BEND] if row[FORM] == LINE else row[HIGH + axis] - row[LOW + axis])
    if axes > 1 or not apart:
        return prices.loop + prices.smear
    is_pair = row[loop] == 2 and row[loop + 3] != 0 and abs(row[LOW + 2] + row[HIGH + 2] + row[loop + 3] - SIZE) < 3
    return 0 if is_named else prices.loop / 5 if is_pair else prices.loop


@compiled
def _free_cells(bench: _Bench, layers: Array, index: int) -> tuple[float, int]:
    """Sets the bench for that part. Gives the intersection and the union of the target with the other parts."""
    others, target = bench.scratch, bench.target
    for each in range(len(layers)):
        if each != index:
            layer = layers[each]
            for cell in range(len(others)):
                others[cell] |= layer[cell]
    for cell in range(len(others)):
        bench.wanted[cell] = target[cell] & ~others[cell]
        bench.wanted_slender[cell] = bench.slender[cell] & ~others[cell]
        bench.unwanted[cell] = ~target[cell] & ~others[cell]
    common = shared(others, target, 0, SIZE) + bench.prices.slender * shared(others, bench.slender, 0, SIZE)
    union = shared(others, others, 0, SIZE) + shared(bench.wanted, target, 0, SIZE)
    others[:] = 0
    return common, union


@compiled
def _wanted_cell(bench: _Bench) -> int:
    """A cell of the target that the other parts miss, or -1."""
    start, stride, first = roll(bench.dice, SIZE * SIZE), 2 * roll(bench.dice, SIZE * SIZE) + 1, roll(bench.dice, SIZE)
    for step in range(SIZE * SIZE):
        place = (start + step * stride) % (SIZE * SIZE)
        if bench.wanted[place]:
            for turn in range(SIZE):
                z = (first + turn * 13) % SIZE
                if bench.wanted[place] >> z & 1:
                    return place * SIZE + z
    return -1


@compiled
def _copy(source: Array, row: Array) -> None:
    for column in range(COLUMNS):
        row[column] = source[column]
