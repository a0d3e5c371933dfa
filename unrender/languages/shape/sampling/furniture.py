"""Random designs of tables, sofas, beds and cabinets. `size` is the longest side in cells, and is even."""

from unrender.languages.shape.grammar import X, Y
from unrender.languages.shape.parts import VoxelBox
from unrender.languages.shape.sampling import stands
from unrender.languages.shape.sampling.builder import DesignBuilder, first, inset, last, spread

# The stands that each kind of furniture may have, with their relative frequencies.
_TABLE_STANDS = {
    stands.legs: 9,
    stands.slanted_legs: 2,
    stands.panels: 3,
    stands.trestles: 2,
    stands.runners: 1,
    stands.pedestal: 2,
    stands.two_pedestals: 0.7,
    stands.drawers: 2,
    stands.plinth: 0.4,
}


def table(builder: DesignBuilder, size: int) -> None:
    is_round = builder.chance(0.15)
    height = size if builder.chance(0.1) else builder.integer(7, size - 4)
    z = builder.centred(12 if height == size else size, size)
    y = z if is_round or builder.chance(0.15) else builder.centred(8, z[1] * 2)
    underside = height - builder.choice(1, 1, 2, 2, 2, 3, 3, 4)
    builder.add("round_top" if is_round else "rect_top", (underside, height), y, z)
    overhang = z[1] // 3 if is_round else builder.choice(0, 0, 0, 1, 1, 2)
    space = VoxelBox(
        (0, underside), inset(y, min(overhang, y[1] - 3)), inset(z, overhang + builder.choice(0, 0, 0, 1, 2))
    )
    (stands.pedestal if is_round and builder.chance(0.6) else builder.weighted(_TABLE_STANDS))(builder, space)


def sofa(builder: DesignBuilder, size: int) -> None:
    is_armchair = builder.chance(0.25)
    z = builder.centred(size - 4 * is_armchair, size)
    y = builder.centred(16, size) if is_armchair else builder.centred(8, 14)
    height = builder.integer(16, size) if is_armchair else builder.integer(6, 13)
    floor = builder.choice(0, 0, 1, 1, builder.integer(1, height // 4))
    top = builder.integer(max(floor + 2, height * 2 // 5), height * 2 // 3)
    thickness, width = (builder.integer(2, 5 if is_armchair else 3) for _ in range(2))
    arm_top, arms = builder.integer(top + 1, height), builder.weighted({"two": 8, "one": 1, "none": 1})
    seat_juts_out = arms == "two" and builder.chance(0.3)  # to the front, between the arms
    builder.add("rect_top", (floor, top), y, inset(z, width * seat_juts_out))
    between = inset(z, width) if arms == "two" and builder.chance(0.3) else z
    builder.add("back", (top, height), last(y, thickness), between, tilt=builder.choice(0, 0, 0, 1, 2))
    arm_y = (
        y[0] + (builder.integer(1, 2) if seat_juts_out else builder.choice(0, 0, 1)),
        y[1] - thickness * (between == z and not seat_juts_out),
    )
    near, far = builder.choice((first, last), (last, first))
    if arms == "two":
        builder.add_pair(
            "sideboard", (floor if seat_juts_out else top, arm_top), arm_y, inset(z, -builder.chance(0.15)), width
        )
    elif arms == "one":
        builder.add("sideboard", (top, arm_top), arm_y, near(z, width))
    if builder.chance(0.25):  # cushions
        cushions = (top, builder.integer(top + 1, height - 1)), last((0, y[1] - thickness), builder.integer(1, 2))
        builder.add("back_support", *cushions, inset(z, width))
    if not is_armchair and builder.chance(0.25):  # a corner piece
        wing, side = (y[0] - 2 * builder.integer(2, 6), y[0]), far(z, 2 * builder.integer(3, 5))
        builder.add("rect_top", (floor, top), wing, side)
        if builder.chance(0.5):
            builder.add("sideboard", (top, arm_top), wing, far(z, width))
    elif floor:
        stands.feet(builder, VoxelBox((0, floor), y, z))


def bed(builder: DesignBuilder, size: int) -> None:
    y, z = builder.centred(size, size), builder.centred(10, size)
    floor = builder.choice(0, 0, 1, 2, 2, 3)
    top, head = floor + builder.integer(2, 6), builder.choice(0, 1, 1, 2, 2, 2, 3)
    foot = builder.integer(1, 2) if builder.chance(0.35) else 0
    length = y[0] + foot, y[1] - head + (head + foot) % 2
    has_frame = top - floor > 2 and builder.chance(0.35)
    frame = floor + builder.integer(1, top - floor - 1) * has_frame
    builder.add("layer", (floor, frame), length, z)
    mattress = inset(z, builder.integer(1, 2) * has_frame)
    builder.add("rect_top", (frame, top), inset(length, has_frame and builder.chance(0.5)), mattress)
    outer, height = inset(z, -builder.choice(0, 0, 0, 1, 2)), top + builder.integer(2, 8)
    builder.add("back", (builder.choice(0, floor), height), last(y, head), outer, tilt=builder.choice(0, 0, 0, 0, 1))
    builder.add("board", (builder.choice(0, floor), top + builder.integer(1, 4)), first(y, foot), outer)
    if builder.chance(0.5):  # pillows
        pillows = (top, top + builder.integer(1, 2)), last((0, y[1] - head), builder.integer(2, 5)), inset(mattress, 1)
        if builder.chance(0.4):
            builder.add_pair("back_support", *pillows, mattress[1] - 2)
        else:
            builder.add("back_support", *pillows)
    if builder.chance(0.1):  # posts, perhaps with a second bunk
        posts = top + builder.integer(7, 12)
        builder.add_pair("leg", (0, posts), first(y, 2), z, 2, spread(Y, y, 2))
        if builder.chance(0.5):
            builder.add("layer", first((posts - builder.integer(2, 4), 0), 2), y, z)
    elif floor:
        stands.feet(builder, VoxelBox((0, floor), y, z))


def cabinet(builder: DesignBuilder, size: int) -> None:
    is_tall = builder.chance(0.6)
    height = size if is_tall else builder.integer(10, size)
    y, z = builder.centred(8, size - 4), builder.centred(10 if is_tall else size, size)
    floor, lid = builder.choice(0, 0, 1, 2, builder.integer(1, 6)), builder.choice(0, 0, 1, 2)
    if builder.chance(0.15):  # a mirror or an upper case
        upper = builder.integer(height // 2, height - 3), height
        function, depth = builder.choice(("board", builder.integer(1, 2)), ("locker", builder.integer(4, y[1] + 2)))
        builder.add(function, upper, last(y, depth), inset(z, builder.integer(0, 3)))
        height = upper[0]
    builder.add("rect_top", last((0, height), lid), y, z)
    x, body = (floor, height - lid), inset(z, bool(lid))
    front = y[0] + bool(lid) * builder.integer(0, 2), y[1]
    if builder.chance(0.25):
        _shelves(builder, VoxelBox(x, y, body))
    else:
        builder.add("locker", x, front, body)
        if builder.chance(0.15):  # drawer fronts
            times, face = builder.integer(2, 4), inset(x, 1)
            tall = (face[1] - face[0]) // times - 1
            builder.add(
                "board", first(face, tall), (front[0] - 1, front[0]), inset(body, 1), spread(X, face, tall, times)
            )
    if floor:
        stands.feet(builder, VoxelBox((0, floor), y, body))


def _shelves(builder: DesignBuilder, case: VoxelBox) -> None:
    x, y, z = case
    thickness = builder.integer(1, 2)
    builder.add_pair("sideboard", x, y, z, thickness)
    shelves = spread(X, x, thickness, builder.integer(2, min(6, case.sizes[X] // 4)))
    builder.add("layer", first(x, thickness), y, inset(z, thickness), shelves)
    if builder.chance(0.7):
        builder.add("board", x, last(y, thickness), inset(z, thickness))


def loose_parts(builder: DesignBuilder, size: int) -> None:
    """Loose parts of their usual proportions, placed anywhere."""
    thin, medium, long = (1, 3), (4, size // 2), (size // 3, size)
    proportions = {
        "leg": (long, thin, thin),
        "bar": builder.choice((thin, long, thin), (thin, thin, long)),
        "board": (long, thin, long),
        "sideboard": (long, long, thin),
        "layer": (thin, long, long),
        "locker": (medium, medium, medium),
        "round_support": (long, medium, medium),
        "back": (long, thin, long),
        "line": (long, long, long),
    }
    for _ in range(builder.integer(1, 5)):
        function = builder.choice(*proportions)
        dx, dy, dz = (builder.integer(*limits) for limits in proportions[function])
        if function in ("sideboard", "layer", "round_support"):
            dy -= dy % 2
            dz = {"layer": dz - dz % 2, "round_support": dy}.get(function, dz)
        x, y, z = (first((builder.integer(0, size - length), 0), length) for length in (dx, dy, dz))
        if function == "line":
            (y1, y2), (z1, z2) = (builder.choice(span, span[::-1]) for span in (y, z))
            builder.add_line((x[0], y1, z1), (x[1], y2, z2), r=builder.integer(1, 2))
            continue
        axis = builder.integer(0, 2)
        rest = (x, y, z)[axis][0], size
        copies = spread(axis, rest, (dx, dy, dz)[axis], builder.choice(1, 1, 2, 3, 4))
        builder.add(function, x, y, z, copies, tilt=builder.choice(-1, 1, 1) * builder.integer(2, 6))
