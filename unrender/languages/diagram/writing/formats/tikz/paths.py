"""Writes an edge as a TikZ path that refers to its nodes by name, so that it follows when the user moves one."""

import cmath
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.diagram.figure import HEADINGS, Node
from unrender.languages.diagram.writing.formats.tikz.latex_text import latex
from unrender.languages.diagram.writing.formats.tikz.loops import full_layers
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.syntax import (
    TEXT_HINT,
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


class _Mark(NamedTuple):
    """A caption, or the name of a fork, at its position on a path."""

    position: float
    content: Caption | str


def draw_commands(layout: FigureLayout, pens: Pens) -> list[str]:
    """A command for each edge, or for all those between two layers. A trunk names the forks at which branches end."""
    forks: dict[int, dict[float, str]] = defaultdict(dict)
    places = dict.fromkeys((routed.fork.trunk, routed.fork.position) for routed in layout.edges if routed.fork)
    for count, (trunk, position) in enumerate(sorted(places), 1):
        forks[trunk][position] = f"fork {count}"
    commands, plain = {}, {}
    for index, routed in enumerate(layout.edges):
        options = pens.tips(routed.heads) + pens.line(routed.edge, routed.paint)
        options += pens.text(routed.text_paint)
        options += ["rounded corners=2mm"] * routed.path.rounded_corners
        marks = [_Mark(caption.position, caption) for caption in routed.captions]
        marks += itertools.starmap(_Mark, forks[index].items())
        path = _path(routed, layout, marks, routed.fork and forks[routed.fork.trunk][routed.fork.position])
        hint = TEXT_HINT * any(not caption.lines for caption in routed.captions)
        commands[index] = f"\\draw{bracketed(options)} {path};{hint}"
        if path == f"({routed.edge.source}) -- ({routed.edge.target})":
            plain[index] = bracketed(options)
    for layers in full_layers(layout, plain):
        commands |= dict.fromkeys(layers.edges, "") | {min(layers.edges): layers.command()}
    return list(filter(None, commands.values()))


def _path(routed: RoutedEdge, layout: FigureLayout, marks: Sequence[_Mark], fork_name: str | None) -> str:
    edge, path, fork = routed.edge, routed.path, routed.fork
    steps = [b - a for a, b in itertools.pairwise(path.points)]
    if fork and len(steps) == 1 and _is_orthogonal(steps[0]) and None not in edge.ends:
        # A second leg of no length makes it `|-` or `-|`, so that the branch stays square to its trunk.
        steps.insert(fork.at_head, 0j)
        marks = [mark._replace(position=mark.position + (not fork.at_head)) for mark in marks]
    last_legs = 0 if edge.target is None else 2 if len(steps) > 1 and all(map(_is_orthogonal, steps[-2:])) else 1

    def end(at_head: bool, is_pinned: bool) -> str:
        if fork and fork.at_head == at_head:
            return f"({fork_name})"
        key = edge.ends[at_head]
        if key is None:
            return ""
        node = layout.nodes[key].node
        is_pinned |= node.shape == "triangle" and edge.source != edge.target  # TikZ has its centre elsewhere
        return _end(node, path.points[-1 if at_head else 0], is_pinned)

    # Relative steps need a pinned tail, or TikZ would count them from the node's centre.
    tail = end(False, path.pinned_tail or (not path.is_curve and len(steps) > last_legs))
    head = end(True, path.pinned_head)
    if path.is_curve:
        return f"{tail} to[{_curve_options(path, edge.source == edge.target)}]{_marks(marks, 0, 1)} {head}"
    tail = tail or f"{head} {'+' if len(steps) == 1 else '++'}{coordinate(path.points[0] - path.points[-1])}"
    return f"{tail} {_line_operations(steps, last_legs, marks)} {head}".rstrip()


def _is_orthogonal(step: complex) -> bool:
    return min(abs(step.real), abs(step.imag)) < _EPSILON


def _end(node: Node, point: complex, is_pinned: bool) -> str:
    """Refers to the node, or to a point of its outline: by a side's anchor and a shift, or else by an angle."""
    if not is_pinned:
        return f"({node.id})"
    offset = point - node.box.centre
    if node.shape == "triangle":
        name, anchor = min(_triangle_anchors(node).items(), key=lambda named: abs(named[1] - offset))
        return f"({bracketed(shift_options(offset - anchor))}{node.id}.{name})"
    across, down = abs(offset.real) / node.box.width, abs(offset.imag) / node.box.height
    side = math.copysign(1, offset.real) if across > down else math.copysign(1, offset.imag) * 1j
    along_side = offset - side * (offset / side).real
    if (node.shape in ("box", "plate", "text", "icon") and not node.oval) or abs(along_side) < 0.005:
        return f"({bracketed(shift_options(along_side))}{node.id}.{anchor_name(side)})"
    return f"({node.id}.{round(-math.degrees(cmath.phase(offset))) % 360})"


def _triangle_anchors(node: Node) -> dict[str, complex]:
    """The offsets from the centre of its box."""
    ahead, left = (
        complex(step.real * node.box.width, step.imag * node.box.height) / 2
        for step in (HEADINGS[node.pointing], HEADINGS[node.pointing] * -1j)
    )
    return {"apex": ahead, "lower side": -ahead, "left side": left / 2, "right side": -left / 2}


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


def _line_operations(steps: Sequence[complex], last_legs: int, marks: Sequence[_Mark]) -> str:
    """Relative steps from the source, and then one operation for the `last_legs`, which reaches the target anywhere.

    That operation is `-|` or `|-` for two legs that make a right angle, and `--` for one. A loose end has none.
    """
    relative_legs = len(steps) - last_legs
    by_operation = defaultdict(list)
    for mark in marks:
        by_operation[min(int(mark.position), relative_legs - (not last_legs))].append(mark)
    operations = [
        f"--{_marks(by_operation[leg], leg, 1)} ++{coordinate(step)}" for leg, step in enumerate(steps[:relative_legs])
    ]
    if last_legs:
        last = "--"
        if last_legs == 2:
            last = "-|" if abs(steps[-2].real) > _EPSILON or abs(steps[-1].imag) > _EPSILON else "|-"
        operations.append(last + _marks(by_operation[relative_legs], relative_legs, last_legs))
    return " ".join(operations)


def _marks(marks: Sequence[_Mark], first_leg: int, legs: int) -> str:
    """Each as a `node` or a `coordinate`, on an operation that draws that many legs, starting with `first_leg`."""
    written = ""
    for position, content in marks:
        share = number((position - first_leg) / legs)
        if isinstance(content, str):
            written += f" coordinate[pos={share}] ({content})"
        else:
            options = anchor_options(content) if content.rotated else [placement(content.side)]
            written += f" node{bracketed([f'pos={share}'] * (share != '0.5') + options)} {{{latex(content.lines)}}}"
    return written
