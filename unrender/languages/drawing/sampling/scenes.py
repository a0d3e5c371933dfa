"""Samples scenes of the kinds that people draw: graphs, repeated parts, nested shapes, charts and loose strokes."""

import itertools
import math
from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from unrender.languages.drawing.grammar import LATTICE, MAX_RADIUS, Spot, circle, line, mapped, rectangle, segments
from unrender.languages.drawing.sampling.legibility import Scene, bounds, overlap
from unrender.program.statements import Call

MAX_CALLS = 36
_LAST = LATTICE - 1


def sample_scene(rng: np.random.Generator) -> list[Call]:
    """At least one call, and at most `MAX_CALLS`."""
    dice = Random(int(rng.integers(1 << 63)))  # many times faster than NumPy for single draws
    while True:
        artist = _Artist(dice)
        artist.compose()
        calls = artist.scene.calls[:MAX_CALLS]
        if dice.random() < len(calls) / 6:  # small scenes come up often and teach little
            return _placed(calls, dice)


class _Artist:
    """Draws one scene, in a style that holds for all of it."""

    def __init__(self, dice: Random) -> None:
        self._dice = dice
        self.scene = Scene(low=0 if dice.random() < 0.1 else 1)
        self._nodes: list[Call] = []
        self._round_share = dice.choice([0.0, 0.5, 0.5, 1.0, 1.0])
        self._odd_size_share = dice.choice([0.0, 0.0, 0.3, 1.0])
        self._arrow_share = dice.choice([0.0, 0.0, 0.5, 1.0, 1.0])
        self._dashed_share = dice.choice([0.0, 0.0, 0.0, 0.0, 0.25, 0.6])

    def compose(self) -> None:
        kinds: dict[Callable[[], None], float] = {
            self._grid: 20,
            self._layers: 16,
            self._scattered: 18,
            self._repeats: 10,
            self._packed: 6,
            self._nested: 5,
            self._chart: 4,
            self._strokes: 12,
            self._wireframe: 4,
            self._jumble: 5,
        }
        for kind in self._dice.choices(list(kinds), list(kinds.values()), k=2 if self._chance(0.12) else 1):
            kind()
        if self._nodes and self._chance(0.22):
            self._enclose(self._dice.sample(self._nodes, min(len(self._nodes), self._dice.randint(1, 3))))
        if self._chance(0.15):
            self._line(*self._free_stroke())
        if len(self.scene.calls) < 10 and self._chance(0.12):
            self._mirror()

    # Parts

    def _chance(self, probability: float) -> bool:
        return self._dice.random() < probability

    def _spot(self) -> Spot:
        return self._dice.randint(0, _LAST), self._dice.randint(0, _LAST)

    def _line(self, tail: Spot, head: Spot) -> bool:
        arrow, dashed = self._chance(self._arrow_share), self._chance(self._dashed_share)
        return self.scene.add(line(tail, head, arrow, not dashed or math.dist(tail, head) < 2))

    def _shape(self, x: int, y: int) -> Call:
        odd = self._chance(self._odd_size_share)
        if self._chance(self._round_share):
            return circle((x, y), self._dice.randint(1, MAX_RADIUS) if odd and self._chance(0.5) else 1)
        width, height = self._dice.choices(range(1, 9), [5, 5, 5, 4, 2, 2, 1, 1], k=2) if odd else (2, 2)
        if self._chance(0.3):
            height = width
        left, bottom = x - width // 2, y - height // 2
        return rectangle((left, bottom), (left + width, bottom + height))

    def _node(self, x: int, y: int, margin: int = 0) -> Call | None:
        shape = self._shape(x, y)
        box = bounds(shape)
        if any(overlap(box, bounds(node), margin) for node in self._nodes) or not self.scene.add(shape):
            return None
        self._nodes.append(shape)
        return shape

    def _ports(self, node: Call) -> list[Spot]:
        left, bottom, right, top = bounds(node)
        if node.function == "rectangle" and (self._chance(0.3) or (right - left) % 2 or (top - bottom) % 2):
            corners = int(self._chance(0.3) or right - left == top - bottom == 1)
            xs, ys = range(left + 1 - corners, right + corners), range(bottom + 1 - corners, top + corners)
            return [*itertools.product(xs, (bottom, top)), *itertools.product((left, right), ys)]
        x, y = (left + right) // 2, (bottom + top) // 2
        return [(x, bottom), (x, top), (left, y), (right, y)]

    def _join(self, tail: Spot, head: Spot) -> bool:
        """Draws a line unless it would pass through a node, which only a few do."""
        inner = [(tail[0] + (head[0] - tail[0]) * t / 8, tail[1] + (head[1] - tail[1]) * t / 8) for t in range(1, 8)]
        for node in self._nodes:
            left, bottom, right, top = bounds(node)
            inset = 0.2 if node.function == "circle" else 0
            if any(left + inset < x < right - inset and bottom + inset < y < top - inset for x, y in inner):
                return self._chance(0.05) and self._line(tail, head)
        return self._line(tail, head)

    def _connect(self, source: Call, target: Call) -> None:
        slack = self._dice.choice([0.01, 0.01, 1.5])
        pairs = itertools.product(self._ports(source), self._ports(target))
        tail, head = min(pairs, key=lambda ends: math.dist(*ends) + slack * self._dice.random())
        dx, dy = head[0] - tail[0], head[1] - tail[1]
        if dx and dy and self._chance(0.12):
            self._elbow(source, target)
        elif dx * dy == 0 and abs(dx + dy) > 2 and self._chance(0.12):  # stops short at both ends
            ux, uy = int(np.sign(dx)), int(np.sign(dy))
            self._join((tail[0] + ux, tail[1] + uy), (head[0] - ux, head[1] - uy))
        else:
            self._join(tail, head)

    def _elbow(self, source: Call, target: Call) -> None:
        tail, head = self._dice.choice(self._ports(source)), self._dice.choice(self._ports(target))
        for bend in self._dice.sample([(tail[0], head[1]), (head[0], tail[1])], 2):
            if not any(overlap((*bend, *bend), bounds(node), 1) for node in self._nodes) and self._join(bend, head):
                self.scene.add(line(tail, bend, solid=bool(self.scene.calls[-1].values[5])))
                return

    def _enclose(self, calls: Sequence[Call]) -> None:
        left, bottom, right, top = bounds(*calls)
        margins = [self._dice.choice([0, 1, 1])] * 4 if self._chance(0.6) else self._dice.choices([1, 1, 2, 3], k=4)
        self.scene.add(rectangle((left - margins[0], bottom - margins[1]), (right + margins[2], top + margins[3])))

    def _free_stroke(self, start: Spot | None = None) -> tuple[Spot, Spot]:
        x, y = start or self._spot()
        if self._chance(0.55):
            dx, dy = self._dice.choice([(1, 0), (0, 1), (1, 0), (0, 1), (1, 1), (1, -1)])
            length = self._dice.choice([-1, 1]) * self._dice.randint(1, self._dice.choice([3, 6, 14]))
            return (x, y), (x + dx * length, y + dy * length)
        reach = self._dice.choice([2, 4, 7, 12])
        return (x, y), (x + self._dice.randint(-reach, reach), y + self._dice.randint(-reach, reach))

    def _mirror(self) -> None:
        left, _, right, _ = bounds(*self.scene.calls) if self.scene.calls else (0, 0, 0, 0)
        total = 2 * self._dice.choice([left, right, 8]) + self._dice.randint(-2, 2)
        for call in list(self.scene.calls):
            self.scene.add(mapped(call, lambda x, y: (total - x, y)))

    # Kinds of scene

    def _grid(self) -> None:
        """Nodes in rows and columns, joined to their neighbours."""
        dice = self._dice
        xs, ys = (range(2, _LAST, dice.choice([3, 3, 4, 4, 5, 6, 7]))[: dice.randint(low, 4)] for low in (2, 1))
        present, joined = dice.choice([1.0, 1.0, 0.7]), dice.choice([0.0, 0.6, 0.9, 1.0])
        nodes = {(i, j): self._node(x, y) for i, x in enumerate(xs) for j, y in enumerate(ys) if self._chance(present)}
        for di, dj, share in [(1, 0, dice.choice([joined, joined, 0.3])), (0, 1, joined), (1, 1, 0.08), (1, -1, 0.08)]:
            for (i, j), node in nodes.items():
                if node and (other := nodes.get((i + di, j + dj))) and self._chance(share):
                    self._connect(*((other, node) if self._chance(0.15) else (node, other)))

    def _layers(self) -> None:
        """Trees and layered networks, whose lines fan out from one port and meet at another."""
        dice = self._dice
        above: list[Call] = []
        density = dice.choice([0.0, 0.0, 0.3, 0.9])
        for y in range(_LAST - 1, 1, -dice.choice([3, 3, 4, 4, 5]))[: dice.randint(2, 5)]:
            gap = dice.randint(3, 6)
            count = dice.randint(1, min(4, 12 // gap + 1))
            start = 8 - gap * (count - 1) // 2 + dice.choice([0, 0, 0, -1, 1, -2, 2])
            layer = [node for index in range(count) if (node := self._node(start + gap * index, y))]
            for node in layer:
                left, _, right, top = bounds(node)
                head = ((left + right) // 2, top)
                tails = [((box[0] + box[2]) // 2, box[1]) for box in map(bounds, above)]
                for rank, tail in enumerate(sorted(tails, key=lambda tail: math.dist(tail, head))):
                    if self._chance(density if rank else 0.92):
                        self._join(tail, head)
            above = layer or above

    def _scattered(self) -> None:
        """Nodes anywhere, most joined to a near one."""
        dice = self._dice
        span, margin, count = dice.randint(7, _LAST - 1), dice.choice([0, 1, 1]), dice.randint(2, 9)
        for _ in range(2 * count):
            x, y = dice.randint(2, span), dice.randint(2, span)
            if self._nodes and self._chance(0.5):  # in line with another
                left, bottom, right, top = bounds(dice.choice(self._nodes))
                x, y = dice.choice([((left + right) // 2, y), (x, (bottom + top) // 2)])
            if len(self._nodes) < count:
                self._node(x, y, margin)
        for _ in range(round(len(self._nodes) * dice.choice([0, 0.8, 1.2, 1.6])) if len(self._nodes) > 1 else 0):
            source = dice.choice(self._nodes)
            nearest = sorted(self._nodes, key=lambda node: math.dist(bounds(node), bounds(source)))
            self._connect(source, dice.choice(nearest[1:4]))

    def _repeats(self) -> None:
        """Copies of a small part, by equal steps."""
        dice = self._dice
        part = [self._shape(2, 2)] if self._chance(0.5) else []
        end = dice.choice(self._ports(part[0])) if part else (dice.randint(1, 3), dice.randint(1, 3))
        for _ in range(dice.randint(0 if part else 1, 2)):
            dx, dy = dice.choice([(dice.randint(1, 5), 0), (0, dice.randint(1, 5)), (dice.randint(1, 3), 2)])
            part.append(line(end, (end[0] + dx, end[1] + dy), self._chance(self._arrow_share / 2), self._chance(0.85)))
            end = (end[0] + dx, end[1] + dy)
        left, bottom, right, top = bounds(*part)
        dx, dy = dice.randint(0, right - left + 2), dice.randint(0, top - bottom + 2)
        if part[0].function != "line" and self._chance(0.85):
            dx = right - left + dice.randint(0, 3)
        if dice.random() < 0.4 and dx:
            dy = 0
        growth = dice.choice([-2, -1, 1, 2]) if len(part) == 1 and self._chance(0.3) else 0
        for index in range(dice.randint(2, 7)):
            for call in part:
                copy = _shifted(call, 1 - left + index * dx, 1 - bottom + index * dy)
                if growth and copy.function == "line":
                    (tail, (x, y)), (arrow, solid) = segments(copy)[0], copy.values[4:]
                    copy = line(tail, (x + growth * index, y), bool(arrow), bool(solid))
                self.scene.add(copy)

    def _packed(self) -> None:
        """Circles that touch each other and the boxes around them."""
        dice = self._dice
        for _ in range(dice.randint(1, 4)):
            columns, rows = dice.choices([1, 1, 2, 3], k=2)
            left, bottom = dice.randint(1, _LAST - 2 * columns), dice.randint(1, _LAST - 2 * rows)
            frame = rectangle((left, bottom), (left + 2 * columns, bottom + 2 * rows))
            if any(overlap(bounds(frame), bounds(call), 1) for call in self.scene.calls):
                continue
            if self._chance(0.85):
                self.scene.add(frame)
            for x, y in itertools.product(range(left, left + 2 * columns, 2), range(bottom, bottom + 2 * rows, 2)):
                if self._chance(0.9):
                    self.scene.add(circle((x + 1, y + 1), 1))
                if self._chance(0.15):
                    self.scene.add(rectangle((x, y), (x + 2, y + 2)))

    def _nested(self) -> None:
        """Shapes inside shapes."""
        x, y = self._dice.randint(6, 10), self._dice.randint(6, 10)
        self._node(x, y)
        for _ in range(self._dice.randint(1, 3) if self.scene.calls else 0):
            if self._chance(0.25):
                self.scene.add(circle((x, y), self._dice.randint(1, MAX_RADIUS)))
            else:
                self._enclose(self.scene.calls[-1:])

    def _chart(self) -> None:
        """Bars that stand on an axis."""
        dice = self._dice
        width, gap = dice.randint(1, 2), dice.choice([0, 1, 1, 2])
        lefts = range(1 + dice.randint(1, 2), _LAST - width, width + gap)[: dice.randint(1, 5)]
        self._line((1, 1), (min(_LAST, lefts[-1] + width + dice.randint(1, 3)), 1))
        if self._chance(0.8):
            self._line((1, 1), (1, dice.randint(5, 12)))
        for left in lefts:
            self.scene.add(rectangle((left, 1), (left + width, dice.randint(2, 10))))

    def _strokes(self) -> None:
        """Lines that cross, chain and branch."""
        linked = self._dice.choice([0.0, 0.0, 0.5, 0.9])
        ends: list[Spot] = []
        for _ in range(self._dice.randint(2, 16)):
            stroke = self._free_stroke(self._dice.choice(ends[-3:]) if ends and self._chance(linked) else None)
            if self._line(*stroke):
                ends += stroke
        for _ in range(self._dice.choice([0, 0, 1, 3])):
            self._node(*self._spot())

    def _wireframe(self) -> None:
        """A polygon, or a face drawn in depth."""
        dice = self._dice
        x, y, right, top = 5, 5, dice.randint(7, 11), dice.randint(7, 11)
        corners = [(x, y), (right, y), (right, top), (x, top)]
        if self._chance(0.5):
            self.scene.add(rectangle((x, y), (right, top)))
        else:
            corners = [(a + dice.randint(-2, 2), b + dice.randint(-1, 1)) for a, b in corners[: dice.randint(3, 4)]]
            for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
                self.scene.add(line(a, b))
        if self._chance(0.7):
            dx, dy = dice.randint(1, 4), dice.randint(1, 3)
            behind = [(a + dx, b + dy) for a, b in corners[1:]]
            for a, b in [*zip(corners[1:], behind, strict=True), *itertools.pairwise(behind)]:
                self.scene.add(line(a, b))

    def _jumble(self) -> None:
        """Anything anywhere, overlapping freely."""
        for _ in range(self._dice.randint(2, 14)):
            if self._chance(0.4):
                self._line(self._spot(), self._spot())
            elif self._chance(0.3):
                self.scene.add(rectangle(self._spot(), self._spot()))
            else:
                self.scene.add(self._shape(*self._spot()))


def _shifted(call: Call, dx: int, dy: int) -> Call:
    return mapped(call, lambda x, y: (x + dx, y + dy))


def _placed(calls: list[Call], dice: Random) -> list[Call]:
    """The scene turned, mirrored and moved at random. One that touches the rim stays, so that no stroke lands on it."""
    if dice.random() < 0.5:
        calls = [mapped(call, lambda x, y: (y, x)) for call in calls]
    left, bottom, right, top = bounds(*calls)
    if min(left, bottom) == 0:
        return calls
    sx, sy = dice.choice([1, -1]), dice.choice([1, -1])
    # People often start in a corner of the page.
    x0, y0 = (
        dice.choice([1, room, *dice.choices(range(1, room + 1), k=2)])
        for room in (_LAST - right + left, _LAST - top + bottom)
    )
    dx, dy = x0 - min(sx * left, sx * right), y0 - min(sy * bottom, sy * top)
    return [mapped(call, lambda x, y: (sx * x + dx, sy * y + dy)) for call in calls]
