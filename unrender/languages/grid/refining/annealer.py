"""Shortens an exact program by simulated annealing. A move perturbs the plan, which is then repaired and pruned."""

import math
from random import Random

from unrender.cancellation import raise_if_cancelled
from unrender.contracts.problem import Problem
from unrender.languages.grid.bitboard import Bitboard, Plan, calls_of, pruned
from unrender.languages.grid.grammar import GRAMMAR, PaintBox
from unrender.program.statements import Program

_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 0.3, 0.12
_MOVES_PER_STEP = 1200
_MAX_WORK = 2_000_000
"""The limit on moves times steps. Effort is counted and not timed, so that an answer is the same on any machine."""


def exact_program(problem: Problem, program: Program, effort: float) -> Program:
    """Turns any program into one that reaches the target and has no spare call. `effort` is as for `annealed`."""
    bitboard = Bitboard(problem)
    plan = annealed(bitboard, bitboard.plan_of(GRAMMAR.unroll(program)), effort)
    while len(shorter := bitboard.tightened(plan)) < len(plan):  # shrinking one step can make another spare
        plan = shorter
    return calls_of(plan)


def annealed(bitboard: Bitboard, plan: Plan, effort: float) -> Plan:
    """Repairs the plan until it is exact, and returns the shortest exact plan that annealing finds from there.

    `effort` is the share of the usual number of moves to make. With 0, the plan is only repaired and tightened.
    """
    random, wrong = Random(0), bitboard.wrong_at_start
    best = plan = pruned(wrong, bitboard.repaired(wrong, plan, random))
    moves = int(effort * min(_MOVES_PER_STEP * len(plan), _MAX_WORK / (len(plan) + 20)))
    min_length = bitboard.count_colors(wrong)
    for move in range(moves):
        if len(best) == min_length:
            break
        raise_if_cancelled()
        trial = pruned(wrong, bitboard.repaired(wrong, _perturbed(bitboard, plan, random), random))
        temperature = _FIRST_TEMPERATURE + (_LAST_TEMPERATURE - _FIRST_TEMPERATURE) * move / moves
        if random.random() < math.exp(min(0, len(plan) - len(trial)) / temperature):
            plan = trial
            best = min(best, plan, key=len)
    return bitboard.tightened(best)


def _perturbed(bitboard: Bitboard, plan: Plan, random: Random) -> Plan:
    """Takes out one step, and then does one of five things at random."""
    plan, kind = list(plan), random.random()
    box = plan.pop(index := random.randrange(len(plan))).box
    if kind < 0.2:  # leave it out
        return plan
    if kind < 0.35:  # also leave out half of the steps that touch it
        return [step for step in plan if not _touch(step.box, box) or random.random() < 0.5]
    if kind < 0.5:  # put it back anywhere in the order
        plan.insert(random.randrange(len(plan) + 1), bitboard.step_of(box))
        return plan
    same_color = [step.box for step in plan if step.box.color == box.color]
    if kind < 0.85 and same_color:  # grow it around near boxes of its colour
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            merges = (_grown_around(box, other) for other in random.choices(same_color, k=random.choice((1, 4))))
            box = min(merges, key=_area)
        box = box._replace(hollow=random.random() < 0.3)
    else:  # stretch it to a random row or column
        cells = (random.randrange(bitboard.rows), box.left), (box.top, random.randrange(bitboard.columns))
        row, column = random.choice(cells)
        box = _grown_around(box, PaintBox(row, column, row, column, False, box.color))
        box = box._replace(hollow=box.hollow ^ (random.random() < 0.2))
    plan.insert(random.choice((0, index, random.randrange(index + 1))), bitboard.step_of(box))
    return plan


def _grown_around(box: PaintBox, other: PaintBox) -> PaintBox:
    top, left = min(box.top, other.top), min(box.left, other.left)
    return PaintBox(top, left, max(box.bottom, other.bottom), max(box.right, other.right), box.hollow, box.color)


def _area(box: PaintBox) -> int:
    return (box.bottom - box.top + 1) * (box.right - box.left + 1)


def _touch(a: PaintBox, b: PaintBox) -> bool:
    """Whether two boxes overlap or are next to each other."""
    return a.top <= b.bottom + 1 and b.top <= a.bottom + 1 and a.left <= b.right + 1 and b.left <= a.right + 1
