"""An edge as a TikZ path that refers to its nodes, so that it follows when one is moved."""

import cmath
import itertools
import math

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.writing.formats.tikz.latex_text import latex
from unrender.languages.diagram.writing.formats.tikz.styles import number
from unrender.languages.diagram.writing.layout.builder import Layout, Link
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.curves import LEAST_LOOP_REACH, LOOP_LOOSENESS, REACH
from unrender.languages.diagram.writing.layout.edge_path import Course

_LOOPS = {(105, 75): "loop above", (285, 255): "loop below", (15, 345): "loop right", (195, 165): "loop left"}
_EXACT = 1e-6


def draw(link: Link, layout: Layout) -> str:
    edge, course = link.edge, link.course
    tips = "<->" if edge.two_way else "->" if edge.arrow else ""
    options = [tips] * bool(tips) + ["dashed"] * (not edge.solid) + ["rounded corners=2mm"] * course.smooth
    head = _end(layout.parts[edge.target].node, course.points[-1], course.pinned[1])
    if edge.source is None:
        path = f"{head} +{point(course.points[0] - course.points[1])} --{_label(link.label)} {head}"
    else:
        has_steps = not course.angles and len(course.points) > 3  # TikZ would count them from a free end's centre
        tail = _end(layout.parts[edge.source].node, course.points[0], course.pinned[0] or has_steps)
        if course.angles:
            path = f"{tail} to[{_curve(course, edge.source == edge.target)}]{_label(link.label)} {head}"
        else:
            path = f"{tail} {_legs(course, link.label)} {head}"
    return f"\\draw{bracketed(options)} {path};"


def point(place: complex) -> str:
    return f"({number(place.real)}, {number(-place.imag)})"


def bracketed(options: list[str]) -> str:
    return f"[{', '.join(options)}]" if options else ""


def compass(side: complex) -> str:
    return _words(side, "north", "south", "west", "east") or "center"


def position(side: complex) -> str:
    return _words(side, "above", "below", "left", "right")


def hanging(caption: Caption) -> list[str]:
    """The options that put it on its side of a point."""
    if caption.turned:
        return ["rotate=90", f"anchor={compass(-caption.side * 1j)}"]
    return [f"anchor={compass(-caption.side)}"]


def shifts(offset: complex) -> list[str]:
    lengths = {"xshift": number(offset.real), "yshift": number(-offset.imag)}
    return [f"{name}={length}cm" for name, length in lengths.items() if length != "0"]


def _words(side: complex, up: str, down: str, left: str, right: str) -> str:
    return " ".join(
        [up] * (side.imag < 0) + [down] * (side.imag > 0) + [left] * (side.real < 0) + [right] * (side.real > 0)
    )


def _end(node: Node, place: complex, is_pinned: bool) -> str:
    if not is_pinned:
        return f"({node.id})"
    offset = place - node.box.centre
    across, down = abs(offset.real) / node.box.width, abs(offset.imag) / node.box.height
    side = math.copysign(1, offset.real) if across > down else math.copysign(1, offset.imag) * 1j
    aside = offset - side * (offset / side).real
    if node.shape in ("box", "plate") or abs(aside) < 0.005:
        return f"({bracketed(shifts(aside))}{node.id}.{compass(side)})"
    return f"({node.id}.{round(-math.degrees(cmath.phase(offset))) % 360})"


def _curve(course: Course, is_loop: bool) -> str:
    assert course.angles
    angles = f"out={course.angles[0]}, in={course.angles[1]}"
    if is_loop:
        tail, control, _, head = course.points
        usual = max(REACH * LOOP_LOOSENESS * abs(head - tail), LEAST_LOOP_REACH)
        distance = f", distance={number(abs(control - tail))}cm" * (abs(control - tail) < usual - _EXACT)
        return _LOOPS.get(course.angles, f"{angles}, loop") + distance
    if course.bend is not None:
        return f"bend {'left' if course.bend > 0 else 'right'}" + f"={abs(course.bend)}" * (abs(course.bend) != 30)
    return angles + f", looseness={number(course.looseness)}" * (course.looseness != 1)


def _legs(course: Course, label: Caption | None) -> str:
    """All but the last two of an elbow are steps from the source, and those two find the target."""
    steps = [b - a for a, b in itertools.pairwise(course.points)]
    is_square = len(steps) > 1 and all(min(abs(each.real), abs(each.imag)) < _EXACT for each in steps[-2:])
    last = len(steps) - (2 if is_square else 1)
    leg = min(int(label.along), last) if label else None
    words = []
    for index, step in enumerate(steps[:last]):
        words.append(f"--{_label(label, index) if index == leg else ''} ++{point(step)}")
    joint = "--" if not is_square else "-|" if abs(steps[-2].real) > _EXACT or abs(steps[-1].imag) > _EXACT else "|-"
    return " ".join([*words, joint + (_label(label, last, len(steps) - last) if leg == last else "")])


def _label(label: Caption | None, first_leg: int = 0, legs: int = 1) -> str:
    if not label:
        return ""
    along = number((label.along - first_leg) / legs)
    options = hanging(label) if label.turned else [position(label.side)]
    return f" node{bracketed([f'pos={along}'] * (along != '0.5') + options)} {{{latex(label.lines)}}}"
