"""Writes an edge as a TikZ path that refers to its nodes by name, so that it follows when the user moves one."""

import cmath
import itertools
import math

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.writing.formats.tikz.latex_text import latex
from unrender.languages.diagram.writing.formats.tikz.syntax import (
    anchor_name,
    anchor_options,
    bracketed,
    coordinate,
    number,
    placement,
    shift_options,
)
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.curves import CONTROL_DISTANCE, LOOP_LOOSENESS, MIN_LOOP_CONTROL_DISTANCE
from unrender.languages.diagram.writing.layout.edge_path import EdgePath
from unrender.languages.diagram.writing.layout.records import FigureLayout, RoutedEdge

_NAMED_LOOPS = {(105, 75): "loop above", (285, 255): "loop below", (15, 345): "loop right", (195, 165): "loop left"}
"""By their `out` and `in` angles."""
_TIKZ_DEFAULT_BEND = 30
_EPSILON = 1e-6


def draw_command(routed: RoutedEdge, layout: FigureLayout) -> str:
    edge, path, caption = routed
    tips = "<->" if edge.two_way else "->" if edge.arrow else ""
    options = [tips] * bool(tips) + ["dashed"] * (not edge.solid) + ["rounded corners=2mm"] * path.rounded_corners
    head = _end(layout.nodes[edge.target].node, path.points[-1], path.pinned_head)
    if edge.source is None:
        operations = f"{head} +{coordinate(path.points[0] - path.points[1])} --{_caption_node(caption)}"
    else:
        # Relative steps need a pinned tail, or TikZ would count them from the node's centre.
        has_relative_steps = not path.is_curve and len(path.points) > 3
        tail = _end(layout.nodes[edge.source].node, path.points[0], path.pinned_tail or has_relative_steps)
        if path.is_curve:
            operations = f"{tail} to[{_curve_options(path, edge.source == edge.target)}]{_caption_node(caption)}"
        else:
            operations = f"{tail} {_line_operations(path, caption)}"
    return f"\\draw{bracketed(options)} {operations} {head};"


def _end(node: Node, point: complex, is_pinned: bool) -> str:
    """Refers to the node, or to a point of its outline: by a side's anchor and a shift, or else by an angle."""
    if not is_pinned:
        return f"({node.id})"
    offset = point - node.box.centre
    across, down = abs(offset.real) / node.box.width, abs(offset.imag) / node.box.height
    side = math.copysign(1, offset.real) if across > down else math.copysign(1, offset.imag) * 1j
    along_side = offset - side * (offset / side).real
    if node.shape in ("box", "plate") or abs(along_side) < 0.005:
        return f"({bracketed(shift_options(along_side))}{node.id}.{anchor_name(side)})"
    return f"({node.id}.{round(-math.degrees(cmath.phase(offset))) % 360})"


def _curve_options(path: EdgePath, is_loop: bool) -> str:
    """The options of a `to` operation, less those that TikZ has by default."""
    assert path.angles
    angles = "out={}, in={}".format(*path.angles)
    if is_loop:
        tail, control, _, head = path.points
        default_distance = max(CONTROL_DISTANCE * LOOP_LOOSENESS * abs(head - tail), MIN_LOOP_CONTROL_DISTANCE)
        distance = f", distance={number(abs(control - tail))}cm" * (abs(control - tail) < default_distance - _EPSILON)
        return _NAMED_LOOPS.get(path.angles, f"{angles}, loop") + distance
    if path.bend is not None:
        angle = f"={abs(path.bend)}" * (abs(path.bend) != _TIKZ_DEFAULT_BEND)
        return f"bend {'left' if path.bend > 0 else 'right'}{angle}"
    return angles + f", looseness={number(path.looseness)}" * (path.looseness != 1)


def _line_operations(path: EdgePath, caption: Caption | None) -> str:
    """Relative steps from the source, and then one operation that reaches the target wherever it is.

    That operation is `-|` or `|-` if the last two legs make a right angle, and else `--` for the last leg.
    """
    steps = [b - a for a, b in itertools.pairwise(path.points)]
    ends_in_elbow = len(steps) > 1 and all(min(abs(step.real), abs(step.imag)) < _EPSILON for step in steps[-2:])
    relative_legs = len(steps) - (2 if ends_in_elbow else 1)
    captioned_leg = min(int(caption.position), relative_legs) if caption else None
    operations = [
        f"--{_caption_node(caption, leg) if leg == captioned_leg else ''} ++{coordinate(step)}"
        for leg, step in enumerate(steps[:relative_legs])
    ]
    last = "--"
    if ends_in_elbow:
        last = "-|" if abs(steps[-2].real) > _EPSILON or abs(steps[-1].imag) > _EPSILON else "|-"
    if captioned_leg == relative_legs:
        last += _caption_node(caption, relative_legs, len(steps) - relative_legs)
    return " ".join([*operations, last])


def _caption_node(caption: Caption | None, first_leg: int = 0, legs: int = 1) -> str:
    """The caption as a `node` on an operation that draws that many legs, starting with `first_leg`."""
    if not caption:
        return ""
    position = number((caption.position - first_leg) / legs)
    options = anchor_options(caption) if caption.rotated else [placement(caption.side)]
    return f" node{bracketed([f'pos={position}'] * (position != '0.5') + options)} {{{latex(caption.lines)}}}"
