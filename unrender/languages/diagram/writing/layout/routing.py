"""Gives each edge a printed course like the drawn one, between the nodes as they were placed."""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Edge, Figure, Id, Node
from unrender.languages.diagram.outlines import distances, rim
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.writing.layout import curves, elbows
from unrender.languages.diagram.writing.layout.edge_path import Course, direction, exit_of
from unrender.languages.diagram.writing.layout.elbows import Leg

_PARALLEL_GAP = 0.25
_ASTRAY = 0.4
"""Centimetres from the line between the centres, past which a straight edge keeps its own ends."""


class Router:
    """`figure` is as it was drawn, and `nodes` are where they are printed. Both are in centimetres."""

    def __init__(self, figure: Figure, nodes: Mapping[Id, Node], align: bool) -> None:
        self._figure, self._nodes, self._align = figure, nodes, align
        self._strokes = [stroke_of(edge, figure) for edge in figure.edges]
        self._legs = [self._legs_of(edge, stroke) for edge, stroke in zip(figure.edges, self._strokes, strict=True)]
        self._sides: dict[tuple[Id | None, complex], list[Leg]] = defaultdict(list)
        self._straight: dict[frozenset[Id | None], list[int]] = defaultdict(list)
        self._loops: dict[Id, set[int]] = defaultdict(set)
        self._bends: Counter[object] = Counter()
        for index, (edge, legs) in enumerate(zip(figure.edges, self._legs, strict=True)):
            if legs:
                self._sides[edge.source, legs[0].heading].append(legs[0])
                self._sides[edge.target, -legs[-1].heading].append(legs[-1])
            if edge.route == "straight" or len(self._strokes[index]) == 2:
                self._straight[frozenset(edge[:2])].append(index)

    def courses(self) -> list[Course]:
        return [self._course(index, edge) for index, edge in enumerate(self._figure.edges)]

    def _legs_of(self, edge: Edge, stroke: Array) -> list[Leg]:
        if edge.source in (None, edge.target) or edge.route == "bent":
            return []
        if edge.route == "elbowed" and len(stroke) > 2:
            return elbows.legs_of(tuple(stroke.tolist()), 0.5)
        return elbows.legs_of((stroke[0], stroke[-1]), 0.2) if edge.points and self._align else []

    def _course(self, index: int, edge: Edge) -> Course:
        target = self._nodes[edge.target]
        if edge.source is None:
            return self._start(target, self._strokes[index])
        source, stroke = self._nodes[edge.source], self._carried(edge.source, edge.target, self._strokes[index])
        if source is target:
            side, course = curves.loop(target, stroke if edge.points else None, self._loops[target.id])
            self._loops[target.id].add(side)
            return course
        if abs(source.box.centre - target.box.centre) < 0.1:
            return Course((rim(source, source.box.centre - 1), rim(target, target.box.centre + 1)), (True, True))
        parallel = self._straight[frozenset(edge[:2])]
        if index in parallel and parallel[1:] and "plate" not in (source.shape, target.shape):
            return self._parallel(source, target, index, parallel)
        if self._legs[index] and (squared := self._squared(source, target, self._legs[index])):
            return squared
        if index in parallel or self._legs[index]:
            return self._direct(source, target, stroke if edge.points and index in parallel else None)
        if edge.route == "elbowed":
            return curves.winding(source, target, stroke)._replace(smooth=False)
        course = curves.bent(source, target, stroke) if edge.points else curves.bend(source, target, 30)
        if course.bend is None:
            return course
        way = (edge.source, edge.target, course.bend), (edge.target, edge.source, -course.bend)
        earlier = self._bends[way[0]]
        self._bends.update(way)
        return curves.bend(source, target, course.bend + int(math.copysign(20, course.bend)) * (earlier % 5))

    def _carried(self, source: Id, target: Id, stroke: Array) -> Array:
        """Moved with the nodes at its ends."""
        shifts = [self._nodes[key].box.centre - self._figure.nodes[key].box.centre for key in (source, target)]
        along = np.append(0, np.abs(np.diff(stroke)).cumsum())
        return stroke + shifts[0] + (shifts[1] - shifts[0]) * along / max(along[-1], 1e-9)

    def _start(self, node: Node, stroke: Array) -> Course:
        step = stroke[0] - stroke[-1]
        turn = math.pi / (4 if self._align else 36)
        heading = cmath.rect(1, turn * round(cmath.phase(step) / turn))
        head = rim(node, node.box.centre + heading)
        return Course((head + min(max(round(abs(step), 1), 0.4), 2) * heading, head), (True, True))

    def _squared(self, source: Node, target: Node, legs: list[Leg]) -> Course | None:
        first, last = (
            leg._replace(
                place=elbows.port(
                    leg, self._figure.nodes[node.id], node, self._sides[node.id, side], 0.3 if self._align else 0.02
                )
            )
            for node, leg, side in ((source, legs[0], legs[0].heading), (target, legs[-1], -legs[-1].heading))
        )
        if len(legs) > 1:
            digits = 1 if self._align else 2
            legs = [first, *(leg._replace(place=round(leg.place, digits)) for leg in legs[1:-1]), last]
            if not (course := elbows.elbowed(source, target, legs)):
                return None
            others = [
                node.box for node in self._nodes.values() if node.shape != "plate" and node not in (source, target)
            ]
            return elbows.elbowed(source, target, elbows.dodging(legs, course, (source, target), others)) or course
        if "plate" not in (source.shape, target.shape):
            is_in_line = abs(first.across(source.box.centre - target.box.centre)) < 1e-6
            is_alone = len(self._sides[source.id, first.heading]) == len(self._sides[target.id, -last.heading]) == 1
            if (is_in_line and is_alone) or {source.shape, target.shape} <= {"ellipse", "diamond"}:
                return None
        is_narrower = first.breadth(source.box) <= first.breadth(target.box)
        if (source.shape == "diamond") != (target.shape == "diamond"):
            is_narrower = source.shape == "diamond"
        return elbows.level(source, target, elbows.shared_place(first if is_narrower else last, source, target))

    def _direct(self, source: Node, target: Node, stroke: Array | None) -> Course:
        centres = np.array([source.box.centre, target.box.centre])
        if stroke is not None and (
            "plate" in (source.shape, target.shape) or distances(stroke[[0, -1]], centres).max() > _ASTRAY
        ):
            return Course((rim(source, stroke[0]), rim(target, stroke[-1])), (True, True))
        return Course((rim(source, target.box.centre), rim(target, source.box.centre)))

    def _parallel(self, source: Node, target: Node, index: int, parallel: list[int]) -> Course:
        """Evenly spread, in the order in which they were drawn."""
        heading = direction(target.box.centre - source.box.centre)
        normal = 1j * heading * (1 if self._figure.edges[parallel[0]].source == source.id else -1)
        order = sorted(parallel, key=lambda each: round((self._strokes[each].mean() / normal).real, 3))
        room = 0.6 * min(source.box.width, source.box.height, target.box.width, target.box.height)
        offset = normal * min(_PARALLEL_GAP, room / len(order)) * (order.index(index) - (len(order) - 1) / 2)
        tail = exit_of(source, source.box.centre + offset, heading)
        return Course((tail, exit_of(target, target.box.centre + offset, -heading)), (True, True))
