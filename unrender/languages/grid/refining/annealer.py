"""Shortens an exact program by simulated annealing. A move disturbs the plan, which is then repaired and pruned."""

import math
import random

from unrender.languages.grid.board import Board, Stroke, pruned
from unrender.languages.grid.grammar import Box

_TEMPERATURES = 0.3, 0.12
_MOVES_PER_STROKE = 1200
_MOST_WORK = 2_000_000
"""Moves times strokes. Effort is counted and not timed, so that an answer is the same on any machine."""


def shortened(board: Board, plan: list[Stroke], effort: float = 1.0) -> list[Stroke]:
    """An exact plan that is no longer than `plan`, which need not be exact."""
    rng = random.Random(0)
    best = plan = pruned(board.wrong, board.repaired(board.wrong, plan, rng))
    moves = int(effort * min(_MOVES_PER_STROKE * len(plan), _MOST_WORK / (len(plan) + 20)))
    fewest, (hot, cold) = board.colors_in(board.wrong), _TEMPERATURES
    for move in range(moves):
        if len(best) == fewest:
            break
        trial = pruned(board.wrong, board.repaired(board.wrong, _disturbed(board, plan, rng), rng))
        if rng.random() < math.exp(min(0, len(plan) - len(trial)) / (hot + (cold - hot) * move / moves)):
            plan = trial
            best = min(best, plan, key=len)
    return board.tightened(best)


def _disturbed(board: Board, plan: list[Stroke], rng: random.Random) -> list[Stroke]:
    plan, kind = list(plan), rng.random()
    box = plan.pop(place := rng.randrange(len(plan))).box
    if kind < 0.2:
        return plan
    if kind < 0.35:
        return [stroke for stroke in plan if not _touch(stroke.box, box) or rng.random() < 0.5]
    if kind < 0.5:
        plan.insert(rng.randrange(len(plan) + 1), board.stroke(box))
        return plan
    alike = [stroke.box for stroke in plan if stroke.box.color == box.color]
    if kind < 0.85 and alike:
        for _ in range(rng.choice((1, 1, 1, 2, 3))):
            box = _around(
                box, min(rng.choices(alike, k=rng.choice((1, 4))), key=lambda each: _span(_around(box, each)))
            )
        box = box._replace(hollow=rng.random() < 0.3)
    else:
        row, column = rng.choice(((rng.randrange(board.rows), box.left), (box.top, rng.randrange(board.columns))))
        box = _around(box, Box(row, column, row, column, False, 0))._replace(hollow=box.hollow ^ (rng.random() < 0.2))
    plan.insert(rng.choice((0, place, rng.randrange(place + 1))), board.stroke(box))
    return plan


def _around(a: Box, b: Box) -> Box:
    return Box(min(a.top, b.top), min(a.left, b.left), max(a.bottom, b.bottom), max(a.right, b.right), *a[4:])


def _span(box: Box) -> int:
    return (box.bottom - box.top + 1) * (box.right - box.left + 1)


def _touch(a: Box, b: Box) -> bool:
    return a.top <= b.bottom + 1 and b.top <= a.bottom + 1 and a.left <= b.right + 1 and b.left <= a.right + 1
