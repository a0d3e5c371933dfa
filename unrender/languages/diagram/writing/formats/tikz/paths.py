"""Writes an edge as a TikZ path that refers to its nodes by name, so that it follows when the user moves one."""

import cmath
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.diagram.figure import HEADINGS, Node
from unrender.languages.diagram.writing.formats.tikz.latex_text import latex
from unrender.languages.diagram.writing.formats.tikz.lines import End, Operation, is_orthogonal, line_path
from unrender.languages.diagram.writing.formats.tikz.loops import full_layers
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.syntax import (
    TEXT_HINT,
    anchor_name,
    anchor_options,
    bracketed,
    coordinate,
    doubt_remark,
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
    """A caption, the name of a point, or None for a point that takes up room, at its position on a path."""

    position: float
    content: Caption | str | None


def draw_commands(layout: FigureLayout, pens: Pens) -> list[str]:
    """A command for each edge, or for all those between two layers. A trunk names the forks at which branches end.

    Captions that hide a line come after all the edges.
    """
    forks = _fork_names(layout)
    commands, plain, far_reaching = {}, {}, layout.far_reaching()
    masked: list[str] = []
    for index, routed in enumerate(layout.edges):
        colour = pens.text(routed.text_paint)
        options = pens.tips(routed.heads) + pens.line(routed.edge, routed.paint) + colour
        options += ["rounded corners=2mm"] * routed.path.rounded_corners
        marks = list(itertools.starmap(_Mark, forks[index].items()))
        if index in far_reaching:  # its outermost points count toward the picture's size, in place of its controls
            options.append("overlay")
            marks += [_Mark(position, None) for position in _outermost(routed)]
        for caption in routed.captions:
            name = f"text {len(masked) + 1}"
            marks.append(_Mark(caption.position, name if caption.is_masked else caption))
            if caption.is_masked:
                looks = bracketed(["masked", *_caption_options(caption), *colour])
                masked.append(f"\\node{looks} at ({name}) {{{latex(caption.lines)}}};{TEXT_HINT * (not caption.lines)}")
        path = _path(routed, layout, marks, routed.fork and forks[routed.fork.trunk][routed.fork.position])
        hint = TEXT_HINT * any(not (caption.lines or caption.is_masked) for caption in routed.captions)
        remark = doubt_remark("edge", routed.edge.doubtful, routed.edge.text_doubtful)
        commands[index] = f"\\draw{bracketed(options)} {path};{hint}{remark}"
        if path == f"({routed.edge.source}) -- ({routed.edge.target})" and not remark:
            plain[index] = bracketed(options)
    for layers in full_layers(layout, plain):
        commands |= dict.fromkeys(layers.edges, "") | {min(layers.edges): layers.command()}
    return [*filter(None, commands.values()), *masked]


def _outermost(curve: RoutedEdge) -> list[float]:
    line = curve.path.polyline
    at_nodes = {place for place, key in zip((0, len(line) - 1), curve.edge.ends, strict=True) if key is not None}
    places = {int(side.argmax()) for side in (line.real, -line.real, line.imag, -line.imag)}
    return [place / (len(line) - 1) for place in sorted(places - at_nodes)]


def _fork_names(layout: FigureLayout) -> dict[int, dict[float, str]]:
    """By the index of a trunk and a position on it. A fork is named after the node that its edges have in common."""
    names: dict[int, dict[float, str]] = defaultdict(dict)
    counts: Counter[object] = Counter()
    for routed in layout.edges:
        if (fork := routed.fork) and fork.position not in names[fork.trunk]:
            counts[key := routed.edge.ends[fork.at_head]] += 1
            names[fork.trunk][fork.position] = f"{key} fork" + f" {counts[key]}" * (counts[key] > 1)
    return names


def _path(routed: RoutedEdge, layout: FigureLayout, marks: Sequence[_Mark], fork_name: str | None) -> str:
    edge, path, fork = routed.edge, routed.path, routed.fork

    def end(at_head: bool, is_pinned: bool) -> End:
        if fork and fork.at_head == at_head:
            return End(f"({fork_name})", f"({fork_name})")
        if (key := edge.ends[at_head]) is None:
            return End("", "")
        node, point = layout.nodes[key].node, path.points[-1 if at_head else 0]
        is_pinned |= node.shape == "triangle" and edge.source != edge.target  # TikZ has its centre elsewhere
        return End(_end(node, point, is_pinned), _end(node, point, is_pinned=True))

    tail, head = end(False, path.pinned_tail), end(True, path.pinned_head)
    if path.is_curve:
        step = path.points[-1] - path.points[0]
        start = tail.free or f"(${head.point} + {coordinate(-step)}$)"
        finish = head.free or f"(${tail.point} + {coordinate(step)}$)"
        operations = [Operation(f"to[{_curve_options(path, edge.source == edge.target)}]", finish, 0, (1,))]
    else:
        steps = [b - a for a, b in itertools.pairwise(path.points)]
        if fork and len(steps) == 1 and is_orthogonal(steps[0]) and None not in edge.ends:
            # A second leg of no length makes it `|-` or `-|`, so that the branch stays square to its trunk.
            steps.insert(fork.at_head, 0j)
            marks = [mark._replace(position=mark.position + (not fork.at_head)) for mark in marks]
        start, operations = line_path(steps, tail, head, edge.target is not None and not (fork and fork.at_head))
    written, is_overlay = [""] * len(operations), any(mark.content is None for mark in marks)
    for position, content in marks:
        index = next((index for index, one in enumerate(operations) if position <= one.breaks[-1]), -1)
        written[index] += _mark(content, number(operations[index].share(position)), is_overlay)
    return " ".join(
        [start, *(f"{one.operator}{more} {one.point}" for one, more in zip(operations, written, strict=True))]
    )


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


def _mark(content: Caption | str | None, share: str, is_overlay: bool) -> str:
    if content is None:
        return f" node[pos={share}, overlay=false, inner sep=0pt] {{}}"
    if isinstance(content, str):
        return f" coordinate[pos={share}] ({content})"
    options = [f"pos={share}"] * (share != "0.5") + _caption_options(content) + ["overlay=false"] * is_overlay
    return f" node{bracketed(options)} {{{latex(content.lines)}}}"


def _caption_options(caption: Caption) -> list[str]:
    return shift_options(caption.shift) + (anchor_options(caption) if caption.rotated else [placement(caption.side)])
