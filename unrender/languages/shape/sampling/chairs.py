"""Random designs of chairs and benches. `size` is the longest side in cells, and is even."""

from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.parts import Repeat, Span, VoxelBox
from unrender.languages.shape.sampling import stands
from unrender.languages.shape.sampling.builder import DesignBuilder, first, inset, last, middle, spread

_STANDS = {
    stands.legs: 9,
    stands.slanted_legs: 4,
    stands.splayed_legs: 1.2,
    stands.pedestal: 5,
    stands.runners: 2.5,
    stands.panels: 0.6,
    stands.trestles: 0.4,
    stands.plinth: 0.3,
}
"""The stands that a chair may have, with their relative frequencies."""


def chair(builder: DesignBuilder, size: int) -> None:
    is_lounge, is_round = builder.chance(0.2), builder.chance(0.12)
    if is_lounge:
        z, y, height = builder.centred(16, size), builder.centred(14, size - 4), builder.integer(size - 5, size)
        top = builder.integer(height // 3, height // 2)
    else:
        z, y, height = builder.centred(10, size - 6), builder.centred(10, size - 8), size
        top = builder.integer(size * 2 // 5, size * 3 // 5) + builder.chance(0.1) * builder.integer(-3, 6)
    seat = VoxelBox((top - builder.choice(1, 2, 2, 2, 3, 3, 3, 4, 5), top), z if is_round else y, z)
    builder.add("round_top" if is_round else "rect_top", *seat)
    overhang = z[1] // 4 if is_round else builder.choice(0, 0, 0, 1)
    builder.weighted(_STANDS)(builder, VoxelBox((0, seat.x[0]), inset(seat.y, overhang), inset(z, overhang)))
    if builder.chance(0.97):
        rear = _backrest(builder, seat._replace(z=inset(z, max(overhang, builder.choice(0, 0, 0, 1, 2)))), height)
        if builder.chance(0.55):
            _arms(builder, seat, rear, height)


def bench(builder: DesignBuilder, size: int) -> None:
    top = builder.integer(4, 8)
    seat = VoxelBox((top - builder.integer(1, 2), top), builder.centred(6, 12), builder.centred(size, size))
    if builder.chance(0.25):
        builder.add("bar", seat.x, first(seat.y, 2), seat.z, Repeat.along(Y, (seat.sizes[Y] + 1) // 3, 3))
    else:
        builder.add("rect_top", *seat)
    stand = builder.choice(stands.legs, stands.legs, stands.panels, stands.trestles, stands.runners)
    stand(builder, VoxelBox((0, seat.x[0]), seat.y, inset(seat.z, builder.integer(0, 2))))
    if builder.chance(0.7):
        height = top + builder.integer(5, 9)
        rear = _backrest(builder, seat, height)
        if builder.chance(0.5):
            _arms(builder, seat, rear, height)


def _backrest(builder: DesignBuilder, seat: VoxelBox, height: int) -> int:
    """Adds a back from the seat up to `height`, and returns the y of its front face."""
    thickness, tilt = builder.choice(1, 2, 2, 2, 2, 3, 3, 4), builder.choice(0, 0, 1, 2, 2, 3, 4, builder.integer(3, 8))
    y = last((0, seat.y[1] + builder.choice(0, 0, 0, -1, 1)), thickness)
    back = VoxelBox((seat.x[1], height), y, seat.z)
    styles = {_solid: 8, _raised: 3, _bent: 2.5, _winged: 1.5, _curved: 2, _slatted: 2, _splat: 1, _ladder: 1}
    (builder.weighted(styles) if back.sizes[X] >= 7 else _solid)(builder, back, tilt)
    return y[0]


def _shifted(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def _solid(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    builder.add("back", *back, tilt=tilt)


def _raised(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    """A panel on two posts, or on one in the middle."""
    x, y, z = back
    gap = first(x, builder.integer(2, back.sizes[X] * 3 // 5))
    if builder.chance(0.6):
        builder.add_pair("back_support", gap, y, z, builder.integer(1, 3))
    else:
        builder.add("back_support", gap, y, middle(z, builder.integer(1, 3)))
    builder.add("back", (gap[1], x[1]), y, z, tilt=tilt)


def _bent(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    """The upper part leans further, or is narrower."""
    x, y, z = back
    knee, narrower = builder.integer(x[0] + 3, x[1] - 3), inset(z, builder.integer(0, 3))
    builder.add("back", (x[0], knee), y, z, tilt=tilt // 2)
    more = builder.integer(2, 3) * (narrower == z)
    builder.add("back", (knee, x[1]), _shifted(y, tilt // 2), narrower, tilt=tilt // 2 + more)


def _winged(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    x, y, z = back
    builder.add("back", *back, tilt=tilt // 2)
    wing_x, wing_y = (x[0], x[1] - builder.integer(0, 4)), (y[0] - 2 * builder.integer(1, 2), y[0])
    builder.add_pair("sideboard", wing_x, wing_y, z, 2)


def _curved(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    """It wraps round the sitter: its sides stand before its middle."""
    x, y, z = back
    width, forward = builder.integer(2, back.sizes[Z] // 4), builder.integer(1, back.sizes[Y])
    builder.add("back", x, y, inset(z, width), tilt=tilt)
    sides = x[0], x[1] - builder.choice(0, 0, 1, 3)
    builder.add_pair("back", sides, (y[0] - forward - builder.integer(0, 1), y[1] - forward), z, width, tilt=tilt)


def _slatted(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    """Upright slats under a rail."""
    x, y, z = back
    rail, width = builder.integer(2, 4), builder.integer(1, 2)
    slats = spread(Z, z, width, builder.integer(2, min(6, (back.sizes[Z] + 1) // (width + 1))))
    builder.add("back", (x[0], x[1] - rail), y, first(z, width), slats, tilt=tilt)
    builder.add("bar", last(x, rail), _shifted(y, tilt), z)


def _splat(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    """Two posts and a board between them, under a rail."""
    x, y, z = back
    rail = builder.integer(2, 3)
    builder.add_pair("back", (x[0], x[1] - rail), y, z, 2, tilt=tilt)
    builder.add("back", (x[0], x[1] - rail), y, middle(z, builder.integer(1, z[1] - 3)), tilt=tilt)
    builder.add("bar", last(x, rail), _shifted(y, tilt), z)


def _ladder(builder: DesignBuilder, back: VoxelBox, tilt: int) -> None:
    x, y, z = back
    rungs, rail = (x[0] + builder.integer(2, 3), x[1]), builder.integer(1, 3)
    builder.add_pair("back_support", x, y, z, 2)
    builder.add("bar", first(rungs, rail), y, inset(z, 2), spread(X, rungs, rail, builder.integer(2, 3)))


def _arms(builder: DesignBuilder, seat: VoxelBox, rear: int, height: int) -> None:
    """Adds armrests that reach back to y = `rear`, and no higher than `height`."""
    width, floor = builder.choice(1, 2, 2, 2, 2, 3, 3), seat.x[1]
    top, y = min(floor + builder.integer(3, 7), height), (seat.y[0] + builder.integer(0, 3), rear + 1)
    z = inset(seat.z, -builder.choice(0, 0, 1, width))
    style = builder.weighted({"panel": 3, "posts": 5, "sloping": 1})
    if style == "panel":
        builder.add_pair("sideboard", (builder.choice(floor, seat.x[0]), top), y, z, width)
        return
    if style == "sloping":
        pair = Repeat.along(Z, 2, z[1] - z[0] - 1)
        builder.add_line((floor, y[0], z[0]), (min(top + 2, height - 1), y[1], z[0]), pair)
        return
    rest, post = last((0, top), builder.choice(1, 2, 2)), builder.choice(1, 2, 2, 3)
    builder.add_pair("bar", rest, (y[0], y[1] + builder.integer(-3, 1)), z, width)
    if builder.chance(0.92):
        place = builder.choice(first(y, post), first(y, post), middle(y, 1))
        posts = 2 if place[0] == y[0] and builder.chance(0.2) else 1
        foot = floor if z == seat.z else seat.x[0]
        builder.add_pair("beam", (foot, rest[0]), place, z, min(width, 2), spread(Y, y, post, posts))
