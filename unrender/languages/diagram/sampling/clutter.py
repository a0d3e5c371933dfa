"""Adds what shares a page with a diagram: notes, headings, paragraphs, tables, and what was struck out."""

import cmath
import math

import numpy as np

from unrender.languages.diagram.figure import Box, Label
from unrender.languages.diagram.outlines import border_point, resampled
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import add_label, reserve_text_box
from unrender.languages.diagram.sampling.draft import DOWN, SIDES, UP, Draft


def add_clutter(draft: Draft) -> None:
    """Its text becomes labels of the figure. Its strokes are inked, and are no part of the figure."""
    random = draft.random
    for _ in range(random.choice(0, 0, 0, 1, 1, 3)):
        add_label(draft, wording.phrase(random, random.uniform(1, 12), random.choice(1, 1, 3)), _point_within(draft))
    probabilities = {
        _add_remarks: 0.2,
        _add_ellipsis: 0.15,
        _add_brace: 0.07,
        _add_separator: 0.07,
        _add_heading: 0.15,
        _add_paragraph: 0.1,
        _add_table: 0.06,
        _add_scribble: 0.15 * draft.by_hand,
    }
    for add, probability in probabilities.items():
        if random.chance(probability):
            add(draft)


def _add_remarks(draft: Draft) -> None:
    """Texts beside some nodes, all on one side, which no edge joins."""
    random, side = draft.random, draft.random.choice(*SIDES, DOWN)
    text_of, share = wording.text_node_scheme(random), random.uniform(0.2, 0.9)
    for node in draft.figure.nodes.values():
        point, text = border_point(node, node.box.centre + side) + side * random.uniform(2, 14), text_of()
        if random.chance(share) and (box := reserve_text_box(draft, text, point, side)):
            draft.figure.labels.append(Label(box, text))


def _add_ellipsis(draft: Draft) -> None:
    """Rows of three dots, which stand for more of the same."""
    random = draft.random
    step, radius = random.choice(1, 1j) * random.uniform(3, 9), random.uniform(0.2, 1)
    for _ in range(random.integer(1, 6)):
        centres = _point_within(draft) + step * np.arange(-1, 2)
        if draft.occupancy.is_free(Box.around(centres).grown(3)):
            draft.clutter_strokes += list(centres[:, None] + radius * 1j ** np.arange(5))


def _add_brace(draft: Draft) -> None:
    """A curly or a square bracket along one side of the figure, with a text."""
    random, side, bounds = draft.random, draft.random.choice(*SIDES), draft.figure.bounds
    half, middle = (
        random.uniform(0.15, 0.5) * (bounds.height if side.real else bounds.width),
        _point_beside(draft, side, 4),
    )
    profile = np.array([-5 + half * 1j, (half - 4) * 1j, 4j, 5] if random.chance(0.75) else [-5 + half * 1j, half * 1j])
    draft.clutter_strokes.append(middle + side * np.r_[profile, profile[::-1].conj()])
    text = wording.name(random)
    if box := reserve_text_box(draft, text, middle + 7 * side, side):
        draft.figure.labels.append(Label(box, text))


def _add_separator(draft: Draft) -> None:
    """Whole or broken lines through the figure, between its nodes."""
    random, bounds = draft.random, draft.figure.bounds.grown(20)
    is_level, dash, is_whole = random.chance(0.4), random.integer(1, 4), random.chance(0.25)
    for _ in range(5):
        point = _point_within(draft)
        ends = (
            np.array([bounds.x1, bounds.x2]) + 1j * point.imag
            if is_level
            else point.real + 1j * np.array([bounds.y1, bounds.y2])
        )
        line = resampled(ends, 1.5)
        if not draft.occupancy.areas_at(line).any():
            dashes = [line[start : start + dash + 1] for start in range(0, len(line) - 1, dash + 3)]
            draft.clutter_strokes += [line] if is_whole else dashes


def _add_heading(draft: Draft) -> None:
    """A line above or below the figure, perhaps underlined. Its letters may be as large as a node."""
    random = draft.random
    draft.text_height *= random.log_uniform(1, 3)
    text = wording.phrase(random, random.uniform(2, 200 / draft.text_height + 2), 1)
    box = add_label(draft, text, _point_beside(draft, random.choice(UP, UP, DOWN), draft.text_height))
    if box and random.chance(0.4):
        draft.clutter_strokes.append(np.array([box.x1, box.x2]) + 1j * (box.y2 + random.uniform(1, 4)))


def _add_paragraph(draft: Draft) -> None:
    random = draft.random
    draft.text_height = random.log_uniform(7, 22)
    width, rows, spacing = random.uniform(80, 260), random.integer(2, 6), draft.text_height * random.uniform(1.4, 2)
    side = random.choice(*SIDES)
    centre = _point_beside(draft, side, (width * 1.4 if side.real else rows * spacing) / 2)
    for row in range(rows):
        text = wording.phrase(random, width / draft.text_height, 1)
        add_label(draft, text, centre + 1j * spacing * (row - (rows - 1) / 2))


def _add_table(draft: Draft) -> None:
    """It has all its rules, or the inner ones, or only those after its first row and its first column."""
    random = draft.random
    draft.text_height = random.uniform(8, 15)
    cell = complex(random.uniform(3.5, 5), random.uniform(1.7, 2.4)) * draft.text_height
    xs, ys = cell.real * np.arange(random.integer(3, 5)), cell.imag * np.arange(random.integer(4, 6))
    size, side = complex(xs[-1], ys[-1]), random.choice(*SIDES)
    corner = _point_beside(draft, side, abs(side.real * size.real + side.imag * size.imag) / 2 + 12) - size / 2
    for cell_corner in (xs[:-1] + 1j * ys[:-1, None]).ravel().tolist():
        add_label(draft, wording.variable(random), corner + cell_corner + cell / 2)
    ruled = random.choice(np.s_[:], np.s_[1:-1], np.s_[1:2])
    draft.clutter_strokes += [corner + x + 1j * ys[[0, -1]] for x in xs[ruled]]
    draft.clutter_strokes += [corner + xs[[0, -1]] + 1j * y for y in ys[ruled]]


def _add_scribble(draft: Draft) -> None:
    """A zigzag of the size of a word, as if it struck one out. Half of them lie over a ring."""
    random = draft.random
    draft.text_height = random.uniform(9, 26)
    if box := reserve_text_box(draft, wording.word(random, random.integer(2, 5)), _point_within(draft)):
        count = random.integer(5, 16)
        steady, alternating = np.linspace(-0.5, 0.5, count), np.resize([-0.5, 0.5], count)
        xs, ys = (steady, alternating) if random.chance(0.6) else (alternating, steady)
        zigzag = (xs * box.width + 1j * ys * box.height) * cmath.rect(1, random.uniform(-0.3, 0.3))
        draft.clutter_strokes.append(box.centre + zigzag + [random.normal_point(1.5) for _ in range(count)])
        if random.chance(0.5):
            ring = np.exp(1j * np.linspace(0, math.tau * random.uniform(0.6, 1), 20))
            draft.clutter_strokes.append(box.centre + 0.42 * (ring.real * box.width + 1j * ring.imag * box.height))


def _point_within(draft: Draft) -> complex:
    frame = draft.figure.bounds.grown(30)
    return complex(draft.random.uniform(frame.x1, frame.x2), draft.random.uniform(frame.y1, frame.y2))


def _point_beside(draft: Draft, side: complex, distance: float) -> complex:
    """A point on that side of the figure, a little more than `distance` from it."""
    frame = draft.figure.bounds.grown(distance + draft.random.uniform(4, 25))
    middle = frame.centre + complex(side.real * frame.width, side.imag * frame.height) / 2
    return middle + 1j * side * draft.random.uniform(-30, 30)
