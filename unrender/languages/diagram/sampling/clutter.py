"""What shares a page with a diagram and is no part of it: notes, headings, tables, and what was struck out."""

import cmath
import math

import numpy as np

from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.board import SIDES, Board


def add_clutter(board: Board) -> None:
    for _ in range(board.choice(0, 0, 0, 1, 1, 3)):
        board.remark(wording.phrase(board, board.uniform(1, 12), board.choice(1, 1, 3)), _within(board))
    for add, chance in ((_heading, 0.15), (_prose, 0.1), (_table, 0.04), (_struck_out, 0.15 * board.by_hand)):
        if board.chance(chance):
            add(board)


def _heading(board: Board) -> None:
    """Its letters may be as large as a node."""
    board.letter *= board.log_uniform(1, 3)
    text = wording.phrase(board, board.uniform(2, 200 / board.letter + 2), 1)
    box = board.remark(text, _beside(board, board.choice(-1j, -1j, 1j), board.letter))
    if box and board.chance(0.4):
        board.strays.append(np.array([box.x1, box.x2]) + 1j * (box.y2 + board.uniform(1, 4)))


def _prose(board: Board) -> None:
    board.letter = board.log_uniform(7, 22)
    width, count, pitch = board.uniform(80, 260), board.integer(2, 6), board.letter * board.uniform(1.4, 2)
    centre = _beside(board, side := board.choice(*SIDES), (width * 1.4 if side.real else count * pitch) / 2)
    for row in range(count):
        board.remark(wording.phrase(board, width / board.letter, 1), centre + 1j * pitch * (row - (count - 1) / 2))


def _table(board: Board) -> None:
    board.letter = board.uniform(8, 15)
    cell = complex(board.uniform(3.5, 5), board.uniform(1.7, 2.4)) * board.letter
    xs, ys = cell.real * np.arange(board.integer(3, 5)), cell.imag * np.arange(board.integer(4, 6))
    size, side = complex(xs[-1], ys[-1]), board.choice(*SIDES)
    corner = _beside(board, side, abs(side.real * size.real + side.imag * size.imag) / 2 + 12) - size / 2
    for place in (xs[:-1] + 1j * ys[:-1, None]).ravel().tolist():
        board.remark(wording.variable(board), corner + place + cell / 2)
    ruled = board.choice(np.s_[:], np.s_[1:-1], np.s_[1:2])
    board.strays += [corner + x + 1j * ys[[0, -1]] for x in xs[ruled]]
    board.strays += [corner + xs[[0, -1]] + 1j * y for y in ys[ruled]]


def _struck_out(board: Board) -> None:
    """A word or a ring, under a zigzag."""
    board.letter = board.uniform(9, 26)
    if box := board.reserve(wording.word(board, board.integer(2, 5)), _within(board)):
        count = board.integer(5, 16)
        across, down = np.linspace(-0.5, 0.5, count), np.resize([-0.5, 0.5], count)
        across, down = (across, down) if board.chance(0.6) else (down, across)
        zigzag = (across * box.width + 1j * down * box.height) * cmath.rect(1, board.uniform(-0.3, 0.3))
        board.strays.append(box.centre + zigzag + [board.normal_point(1.5) for _ in range(count)])
        if board.chance(0.5):
            ring = np.exp(1j * np.linspace(0, math.tau * board.uniform(0.6, 1), 20))
            board.strays.append(box.centre + 0.42 * (ring.real * box.width + 1j * ring.imag * box.height))


def _within(board: Board) -> complex:
    room = board.figure.bounds.grown(30)
    return complex(board.uniform(room.x1, room.x2), board.uniform(room.y1, room.y2))


def _beside(board: Board, side: complex, reach: float) -> complex:
    room: Box = board.figure.bounds.grown(reach + board.uniform(4, 25))
    return (
        room.centre + complex(side.real * room.width, side.imag * room.height) / 2 + 1j * side * board.uniform(-30, 30)
    )
