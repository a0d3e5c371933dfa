"""The steps that every kind of scene is built from: shapes, nodes, lines and connectors, in one random style."""

import itertools
import math
from collections.abc import Sequence
from random import Random

import numpy as np

from unrender.languages.drawing.bounds import LatticeBounds, bounds
from unrender.languages.drawing.grammar import (
    MAX_COORDINATE,
    MAX_RADIUS,
    LatticeLine,
    LatticePoint,
    Segment,
    circle,
    line,
    map_points,
    rectangle,
)
from unrender.languages.drawing.sampling.legibility import MIN_DASHED_LENGTH, LegibleScene
from unrender.program.statements import Call


class SceneBuilder(LegibleScene):
    """A scene with a style that holds for all of it. Any step may add nothing, if its call would not be legible."""

    def __init__(self, random: Random) -> None:
        super().__init__(min_coordinate=0 if random.random() < 0.1 else 1)
        self.random = random
        self.nodes: list[Call] = []
        """The circles and rectangles that connectors may join, and that they avoid."""
        self._circle_share = random.choice([0.0, 0.5, 0.5, 1.0, 1.0])
        self._varied_size_share = random.choice([0.0, 0.0, 0.3, 1.0])
        self.arrow_share = random.choice([0.0, 0.0, 0.5, 1.0, 1.0])
        self._dashed_share = random.choice([0.0, 0.0, 0.0, 0.0, 0.25, 0.6])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def random_point(self) -> LatticePoint:
        return self.random.randint(0, MAX_COORDINATE), self.random.randint(0, MAX_COORDINATE)

    def random_segment(self, start: LatticePoint | None = None) -> Segment:
        """More often than not, it is horizontal, vertical or diagonal. It may leave the lattice."""
        random = self.random
        x, y = start or self.random_point()
        if self.chance(0.55):
            dx, dy = random.choice([(1, 0), (0, 1), (1, 0), (0, 1), (1, 1), (1, -1)])
            length = random.choice([-1, 1]) * random.randint(1, random.choice([3, 6, 14]))
            return (x, y), (x + dx * length, y + dy * length)
        reach = random.choice([2, 4, 7, 12])
        return (x, y), (x + random.randint(-reach, reach), y + random.randint(-reach, reach))

    def random_shape(self, x: int, y: int) -> Call:
        """A circle or a rectangle around that point. The usual one is two lattice steps wide and high."""
        is_varied = self.chance(self._varied_size_share)
        if self.chance(self._circle_share):
            return circle((x, y), self.random.randint(1, MAX_RADIUS) if is_varied and self.chance(0.5) else 1)
        width, height = self.random.choices(range(1, 9), [5, 5, 5, 4, 2, 2, 1, 1], k=2) if is_varied else (2, 2)
        if self.chance(0.3):
            height = width
        left, bottom = x - width // 2, y - height // 2
        return rectangle((left, bottom), (left + width, bottom + height))

    def random_ports(self, node: Call) -> list[LatticePoint]:
        """The points at which a connector may meet the node: the middles of its sides, or any along a rectangle's."""
        box = left, bottom, right, top = bounds(node)
        if node.function == "rectangle" and (self.chance(0.3) or (right - left) % 2 or (top - bottom) % 2):
            corners = int(self.chance(0.3) or right - left == top - bottom == 1)
            xs, ys = range(left + 1 - corners, right + corners), range(bottom + 1 - corners, top + corners)
            return [*itertools.product(xs, (bottom, top)), *itertools.product((left, right), ys)]
        x, y = box.centre
        return [(x, bottom), (x, top), (left, y), (right, y)]

    def add_node(self, x: int, y: int, margin: int = 0) -> Call | None:
        """Adds a random shape there and returns it, unless it comes within `margin` of another node."""
        shape = self.random_shape(x, y)
        box = bounds(shape)
        if any(box.overlaps(bounds(node), margin) for node in self.nodes) or not self.add(shape):
            return None
        self.nodes.append(shape)
        return shape

    def add_line(self, tail: LatticePoint, head: LatticePoint) -> bool:
        arrow, dashed = self.chance(self.arrow_share), self.chance(self._dashed_share)
        return self.add(line(tail, head, arrow, not dashed or math.dist(tail, head) < MIN_DASHED_LENGTH))

    def add_connector(self, tail: LatticePoint, head: LatticePoint) -> bool:
        """Adds a line, but only rarely one that would pass through a node."""
        (x1, y1), (x2, y2) = tail, head
        inner_points = [(x1 + (x2 - x1) * step / 8, y1 + (y2 - y1) * step / 8) for step in range(1, 8)]
        for node in self.nodes:
            left, bottom, right, top = bounds(node)
            inset = 0.2 if node.function == "circle" else 0
            if any(left + inset < x < right - inset and bottom + inset < y < top - inset for x, y in inner_points):
                return self.chance(0.05) and self.add_line(tail, head)
        return self.add_line(tail, head)

    def connect(self, source: Call, target: Call) -> None:
        """Joins two nodes between their nearest ports, or now and then with an elbow."""
        noise = self.random.choice([0.01, 0.01, 1.5])
        pairs = itertools.product(self.random_ports(source), self.random_ports(target))
        (x1, y1), (x2, y2) = min(pairs, key=lambda ends: math.dist(*ends) + noise * self.random.random())
        dx, dy = x2 - x1, y2 - y1
        if dx and dy and self.chance(0.12):
            self._add_elbow(source, target)
        elif dx * dy == 0 and abs(dx + dy) > 2 and self.chance(0.12):  # it stops one step short at both ends
            step_x, step_y = int(np.sign(dx)), int(np.sign(dy))
            self.add_connector((x1 + step_x, y1 + step_y), (x2 - step_x, y2 - step_y))
        else:
            self.add_connector((x1, y1), (x2, y2))

    def _add_elbow(self, source: Call, target: Call) -> None:
        (x1, y1), (x2, y2) = (self.random.choice(self.random_ports(node)) for node in (source, target))
        for corner in self.random.sample([(x1, y2), (x2, y1)], 2):
            is_clear = not any(LatticeBounds(*corner, *corner).overlaps(bounds(node), 1) for node in self.nodes)
            if is_clear and self.add_connector(corner, (x2, y2)):
                self.add(line((x1, y1), corner, solid=LatticeLine.of(self.calls[-1]).solid))
                return

    def enclose(self, calls: Sequence[Call]) -> None:
        """Adds a rectangle around the calls, with equal or with uneven margins."""
        box = bounds(*calls)
        left, bottom, right, top = (
            [self.random.choice([0, 1, 1])] * 4 if self.chance(0.6) else self.random.choices([1, 1, 2, 3], k=4)
        )
        self.add(rectangle((box.left - left, box.bottom - bottom), (box.right + right, box.top + top)))

    def add_mirror_image(self) -> None:
        """Mirrors the whole scene in a vertical line near one of its sides, or near the middle of the page."""
        left, _, right, _ = bounds(*self.calls) if self.calls else (0, 0, 0, 0)
        twice_the_axis = 2 * self.random.choice([left, right, 8]) + self.random.randint(-2, 2)
        for call in list(self.calls):
            self.add(map_points(call, lambda x, y: (twice_the_axis - x, y)))
