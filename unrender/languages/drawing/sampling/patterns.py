"""The kinds of scene that are not graphs."""

import itertools

from unrender.languages.drawing.bounds import bounds
from unrender.languages.drawing.grammar import (
    MAX_COORDINATE,
    MAX_RADIUS,
    LatticeLine,
    LatticePoint,
    circle,
    line,
    map_points,
    rectangle,
)
from unrender.languages.drawing.sampling.scene_builder import SceneBuilder
from unrender.program.statements import Call


def repeated_part(scene: SceneBuilder) -> None:
    """Copies of a small part, at equal steps. A part that is one line may grow or shrink from copy to copy."""
    random, part = scene.random, _small_part(scene)
    left, bottom, right, top = bounds(*part)
    dx, dy = random.randint(0, right - left + 2), random.randint(0, top - bottom + 2)
    if part[0].function != "line" and scene.chance(0.85):
        dx = right - left + random.randint(0, 3)
    if scene.chance(0.4) and dx:
        dy = 0
    growth = random.choice([-2, -1, 1, 2]) if len(part) == 1 and scene.chance(0.3) else 0
    for index in range(random.randint(2, 7)):
        for call in part:
            copy = _shifted(call, 1 - left + index * dx, 1 - bottom + index * dy)
            if growth and copy.function == "line":
                tail, (x, y), arrow, solid = LatticeLine.of(copy)
                copy = line(tail, (x + growth * index, y), arrow, solid)
            scene.add(copy)


def _small_part(scene: SceneBuilder) -> list[Call]:
    """A shape, a chain of one or two lines, or a shape with such a chain on it."""
    random = scene.random
    part = [scene.random_shape(2, 2)] if scene.chance(0.5) else []
    x, y = random.choice(scene.random_ports(part[0])) if part else (random.randint(1, 3), random.randint(1, 3))
    for _ in range(random.randint(0 if part else 1, 2)):
        dx, dy = random.choice([(random.randint(1, 5), 0), (0, random.randint(1, 5)), (random.randint(1, 3), 2)])
        part.append(line((x, y), (x + dx, y + dy), scene.chance(scene.arrow_share / 2), scene.chance(0.85)))
        x, y = x + dx, y + dy
    return part


def _shifted(call: Call, dx: int, dy: int) -> Call:
    return map_points(call, lambda x, y: (x + dx, y + dy))


def packed_circles(scene: SceneBuilder) -> None:
    """Circles that touch each other and the rectangles around them."""
    random = scene.random
    for _ in range(random.randint(1, 4)):
        columns, rows = random.choices([1, 1, 2, 3], k=2)
        left, bottom = random.randint(1, MAX_COORDINATE - 2 * columns), random.randint(1, MAX_COORDINATE - 2 * rows)
        frame = rectangle((left, bottom), (left + 2 * columns, bottom + 2 * rows))
        if any(bounds(frame).overlaps(bounds(call), 1) for call in scene.calls):
            continue
        if scene.chance(0.85):
            scene.add(frame)
        for x, y in itertools.product(range(left, left + 2 * columns, 2), range(bottom, bottom + 2 * rows, 2)):
            if scene.chance(0.9):
                scene.add(circle((x + 1, y + 1), 1))
            if scene.chance(0.15):
                scene.add(rectangle((x, y), (x + 2, y + 2)))


def nested_shapes(scene: SceneBuilder) -> None:
    random = scene.random
    x, y = random.randint(6, 10), random.randint(6, 10)
    scene.add_node(x, y)
    for _ in range(random.randint(1, 3) if scene.calls else 0):
        if scene.chance(0.25):
            scene.add(circle((x, y), random.randint(1, MAX_RADIUS)))
        else:
            scene.enclose(scene.calls[-1:])


def bar_chart(scene: SceneBuilder) -> None:
    """Bars that stand on an axis."""
    random = scene.random
    width, gap = random.randint(1, 2), random.choice([0, 1, 1, 2])
    lefts = range(1 + random.randint(1, 2), MAX_COORDINATE - width, width + gap)[: random.randint(1, 5)]
    scene.add_line((1, 1), (min(MAX_COORDINATE, lefts[-1] + width + random.randint(1, 3)), 1))
    if scene.chance(0.8):
        scene.add_line((1, 1), (1, random.randint(5, 12)))
    for left in lefts:
        scene.add(rectangle((left, 1), (left + width, random.randint(2, 10))))


def loose_lines(scene: SceneBuilder) -> None:
    """Lines that cross, chain and branch, and at most a few nodes."""
    random = scene.random
    chained_share = random.choice([0.0, 0.0, 0.5, 0.9])
    ends: list[LatticePoint] = []
    for _ in range(random.randint(2, 16)):
        segment = scene.random_segment(random.choice(ends[-3:]) if ends and scene.chance(chained_share) else None)
        if scene.add_line(*segment):
            ends += segment
    for _ in range(random.choice([0, 0, 1, 3])):
        scene.add_node(*scene.random_point())


def wireframe(scene: SceneBuilder) -> None:
    """A rectangle or another polygon, which is often drawn as the front of a prism."""
    random = scene.random
    left, bottom, right, top = 5, 5, random.randint(7, 11), random.randint(7, 11)
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    if scene.chance(0.5):
        scene.add(rectangle((left, bottom), (right, top)))
    else:
        corners = [(x + random.randint(-2, 2), y + random.randint(-1, 1)) for x, y in corners[: random.randint(3, 4)]]
        for a, b in itertools.pairwise([*corners, corners[0]]):
            scene.add(line(a, b))
    if scene.chance(0.7):
        dx, dy = random.randint(1, 4), random.randint(1, 3)
        behind = [(x + dx, y + dy) for x, y in corners[1:]]
        for a, b in [*zip(corners[1:], behind, strict=True), *itertools.pairwise(behind)]:
            scene.add(line(a, b))


def random_calls(scene: SceneBuilder) -> None:
    """Anything anywhere, overlapping freely."""
    for _ in range(scene.random.randint(2, 14)):
        if scene.chance(0.4):
            scene.add_line(scene.random_point(), scene.random_point())
        elif scene.chance(0.3):
            scene.add(rectangle(scene.random_point(), scene.random_point()))
        else:
            scene.add(scene.random_shape(*scene.random_point()))
