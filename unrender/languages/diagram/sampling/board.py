"""What the sampler's designs are drawn up on. It refuses an edge or a text that no one could read.

Lengths are pixels at a scale where a usual node is 40 across.
"""

import cmath
import math

import numpy as np

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram import routes
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.outlines import outline, resampled, rim
from unrender.languages.diagram.sampling.lettering import extent_of

SIDES = (1, 1j, -1, -1j)
_MARGIN = 400 + 400j
_SIZE = 900
_CELL = 2
_TEXT = 255


class Board(RandomSource):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.figure = Figure({}, [], [])
        self.by_hand = self.chance(0.62)
        self.feature = self.uniform(0.13, 0.4)
        self.letter = self.uniform(7, 13)
        """The height of a line of text."""
        self.arrows = True
        self.dashed_share = self.choice(0, 0, 0, 0.12, 0.35)
        self.junctions: list[tuple[complex, complex]] = []
        """Arrowheads short of a node, each with its heading."""
        self.strays: list[Array] = []
        """Strokes that are no part of the figure."""
        self._writes_on_lines = self.chance(0.1)
        self._solid = np.zeros((_SIZE, _SIZE), np.uint8)
        self._strokes = np.zeros((_SIZE, _SIZE), np.uint8)

    def add(self, shape: str, box: Box, style: str = "plain", text: str = "", rounded: bool = False) -> Node:
        text_box = None
        if text:
            width, height = extent_of(text, self.letter)
            room = 0.62 if shape == "diamond" else 0.9 if shape == "box" else 0.78
            shrink = min(1, room * box.width / width, (room - 0.1) * box.height / height)
            centre = box.centre + self.normal_point(0.03 * min(box.width, box.height) * self.by_hand)
            text_box = Box.at(centre, width * shrink, height * shrink)
        node = Node(len(self.figure.nodes) + 1, shape, box, style, text, rounded, text_box)
        self.figure.nodes[node.id] = node
        if shape == "plate":
            polylines(self._strokes, [_cells(outline(node))], _TEXT, 3)
        else:
            polygon(self._solid, _cells(outline(node._replace(box=box.grown(5)))), len(self.figure.nodes))
        return node

    def straight(self, a: Node, b: Node, aside: float = 0) -> Edge | None:
        across = 1j * cmath.rect(aside, cmath.phase(b.box.centre - a.box.centre))
        ends = [
            rim(own, own.box.centre + self._toward(own, other, across), self.feature) for own, other in ((a, b), (b, a))
        ]
        return self.connect(a, b, "straight", np.array(ends))

    def bent(self, a: Node, b: Node, angle: float) -> Edge | None:
        stroke = routes.bend(a, b, angle)
        if self.chance(0.3):  # lopsided, or an S
            reach = stroke[-1] - stroke[0]
            out, back = stroke[1] - stroke[0], self.choice(stroke[-2] - stroke[-1], a.box.centre - b.box.centre)
            out, back = (each / abs(each) * abs(reach) * self.uniform(0.2, 0.6) for each in (out, back))
            stroke = routes.curve(stroke[0], stroke[0] + out, stroke[-1] + back, stroke[-1])
        return self.connect(a, b, "bent", stroke)

    def loop(self, node: Node, side: complex) -> Edge | None:
        size = min(node.box.width, node.box.height)
        angle, height = self.uniform(0.22, 0.75), max(size, 28) * self.uniform(0.35, 0.95)
        stroke = routes.loop(node, side, angle, height, self.uniform(0.3, 2.2))
        return self.connect(node, node, "loop", stroke[:: self.choice(1, -1)])

    def start(self, node: Node, side: complex) -> Edge | None:
        head = rim(node, node.box.centre + side)
        return self.connect(None, node, "straight", np.array([head + side * self.uniform(14, 48), head]))

    def elbowed(self, a: Node, b: Node, out: complex, into: complex) -> Edge | None:
        """It leaves `a` by the side `out`, and enters `b` by the side `into`."""
        tail, head = self._port(a, out), self._port(b, into)
        ahead = ((head - tail) / out).real
        if into == out:
            reach = max(ahead, 0) + self.uniform(14, 55)
            corners = [tail + reach * out, head + (reach - ahead) * out]
        elif into == -out and ahead > 24:
            reach = ahead * self.choice(0.5, 0.5, self.uniform(0.3, 0.7))
            corners = [tail + reach * out, head + (reach - ahead) * out]
        elif into != -out and ahead > 12 and ((tail - head) / into).real > 12:
            corners = [tail + ahead * out]
        else:  # round three corners
            first, last = tail + self.uniform(12, 28) * out, head + self.uniform(14, 45) * into
            corners = [first, first + ((last - first) / into).real * into, last]
            if into == -out:
                aside = 1j * out * self.choice(1, -1) * self.uniform(45, 100)
                corners = [first, first + aside, first + aside + ((last - first) / out).real * out, last]
        stroke = np.array([tail, *corners, head])
        steps = np.diff(stroke)
        if abs(steps).min() < 9 or (steps[1:] / steps[:-1]).real.min() < -0.01:
            return None
        return self.connect(a, b, "elbowed", stroke)

    def connect(self, a: Node | None, b: Node, route: str, stroke: Array) -> Edge | None:
        points = resampled(stroke, 2)
        if len(points) < 7 or len(self.figure.edges) > 150:
            return None
        under, crossed = self._at(self._solid, points), self._at(self._strokes, points)
        own = np.isin(under, [a.id if a else 0, b.id])
        if (under[~own] > 0).any() or (own & (under > 0)).sum() > 12:
            return None
        shared = [index + 1 for index, edge in enumerate(self.figure.edges) if self._shares(edge, a, b, route, stroke)]
        merges, clashes = np.isin(crossed, shared), (crossed > 0) & ~np.isin(crossed, shared) & (under == 0)
        if np.convolve(clashes, np.ones(9), "same").max() >= min(9, len(points) / 2) or (~merges).sum() < 7:
            return None
        solid = bool(merges.any()) or len(points) < 14 or not self.chance(self.dashed_share)
        arrow = self.arrows or a is None
        two_way = arrow and a is not None and a is not b and not shared and len(points) > 16 and self.chance(0.025)
        edge = Edge(a and a.id, b.id, arrow, solid, route, "", two_way, tuple(stroke.tolist()))
        if arrow and route == "elbowed":
            self._mark_junctions(stroke, bool(merges[-1]))
        self.figure.edges.append(edge)
        polylines(self._strokes, [_cells(stroke)], len(self.figure.edges), 2)
        return edge

    def caption_edge(self, index: int, text: str) -> None:
        edge = self.figure.edges[index]
        points = resampled(np.array(edge.points), 2)
        if self._writes_on_lines and len(points) > 30 and len(text) < 5 and edge.route == "straight":
            on_line = Box.at(points[len(points) // 2], *extent_of(text, min(self.letter, 11)))
            self.figure.edges[index] = edge._replace(text=text, text_box=on_line)
            return
        for _ in range(3):
            at = int(len(points) * (0.5 if edge.route == "loop" else self.choice(0.5, self.uniform(0.2, 0.7))))
            aside = 1j * (points[at] - points[at - 1]) * self.choice(1, -1)
            if box := self._place(text, points[at], aside / max(abs(aside), 1e-9)):
                self.figure.edges[index] = edge._replace(text=text, text_box=box)
                return

    def caption_node(self, node: Node, text: str) -> None:
        for _ in range(4):
            side = cmath.rect(1, self.integer(0, 7) * math.pi / 4)
            if box := self._place(text, rim(node, node.box.centre + side) + 3 * side, side):
                self.figure.nodes[node.id] = node._replace(text=text, text_box=box)
                return

    def caption_plate(self, plate: Node, text: str) -> None:
        for _ in range(4):
            x, y = self.choice(1, -1), self.choice(1, 1, -1)
            corner = plate.box.centre + complex(x * plate.box.width, y * plate.box.height) / 2
            if box := self._place(text, corner - y * 1j * (self.letter / 2 + 6), -x):
                self.figure.nodes[plate.id] = plate._replace(text=text, text_box=box)
                return

    def remark(self, text: str, near: complex) -> Box | None:
        if box := self.reserve(text, near):
            self.figure.labels.append(Label(box, text))
        return box

    def reserve(self, text: str, near: complex) -> Box | None:
        """The room that the text would take there, if it is free."""
        return self._place(text, near, 0)

    def _place(self, text: str, beside: complex, side: complex) -> Box | None:
        width, height = extent_of(text, self.letter)
        centre = beside + side * (abs(side.real) * width / 2 + abs(side.imag) * height / 2 + self.uniform(3.5, 7))
        box = Box.at(centre, width, height)
        low, high = _cells(np.array(box.corners))
        area = np.s_[max(round(low.imag), 0) : max(round(high.imag), 0), max(round(low.real), 0) : round(high.real)]
        if not self._solid[area].size or self._solid[area].any() or (self._strokes[area] > 0).mean() > 0.1:
            return None
        self._solid[area] = _TEXT
        return box

    def _toward(self, own: Node, other: Node, across: complex) -> complex:
        """A hand does not aim at the centre."""
        heading = cmath.rect(1, cmath.phase(other.box.centre - own.box.centre))
        size = min(own.box.width, own.box.height)
        return heading * size / 2 + across + self.normal_point(0.045 * size * self.by_hand * (own.shape != "diamond"))

    def _port(self, node: Node, side: complex) -> complex:
        aside = self.uniform(-0.6, 0.6) if node.shape == "box" and self.chance(0.3) else 0
        toward = side * complex(1, aside)
        return rim(
            node, node.box.centre + complex(toward.real * node.box.width, toward.imag * node.box.height), self.feature
        )

    def _shares(self, edge: Edge, a: Node | None, b: Node, route: str, stroke: Array) -> bool:
        """Whether an elbowed stroke may fork from that edge, or merge into it."""
        if route != "elbowed" or not (a and edge.solid) or edge.two_way or edge.route not in ("straight", "elbowed"):
            return False
        forks = edge.source == a.id and abs(edge.points[0] - stroke[0]) < 2
        return forks != (edge.target == b.id and abs(edge.points[-1] - stroke[-1]) < 2)

    def _mark_junctions(self, stroke: Array, merges: bool) -> None:
        """Some put an arrowhead where one line joins another, and some draw each leg as an arrow."""
        corners = range(1, len(stroke) - 1)
        chosen = corners if self.chance(0.3 * self.by_hand) else corners[-1:] if merges and self.chance(0.6) else ()
        self.junctions += [(stroke[at], stroke[at] - stroke[at - 1]) for at in chosen]

    def _at(self, layer: Array, points: Array) -> Array:
        cells = _cells(points)
        return layer[tuple(each.round().astype(int).clip(0, _SIZE - 1) for each in (cells.imag, cells.real))]


def _cells(points: Array) -> Array:
    return (points + _MARGIN) / _CELL
