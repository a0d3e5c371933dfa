"""Designs of furniture. Each is given the length of its longest side, which is even."""

from unrender.languages.shape.parts import Box, Repeat, Span
from unrender.languages.shape.sampling import stands
from unrender.languages.shape.sampling.workshop import Workshop, first, inset, last, middle, spread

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
_CHAIR_STANDS = {
    stands.legs: 8,
    stands.slanted_legs: 5,
    stands.pedestal: 5,
    stands.runners: 2.5,
    stands.panels: 0.8,
    stands.trestles: 0.4,
    stands.plinth: 0.4,
}


def _centred(shop: Workshop, shortest: int, longest: int) -> Span:
    half = shop.integer(shortest // 2, longest // 2)
    return -half, half


def table(shop: Workshop, size: int) -> None:
    is_round = shop.chance(0.15)
    height = size if shop.chance(0.1) else shop.integer(7, size - 4)
    z = _centred(shop, 12 if height == size else size, size)
    y = z if is_round or shop.chance(0.15) else _centred(shop, 8, z[1] * 2)
    under = height - shop.choice(1, 1, 2, 2, 2, 3, 3, 4)
    shop.add("round_top" if is_round else "rect_top", (under, height), y, z)
    overhang = z[1] // 3 if is_round else shop.choice(0, 0, 0, 1, 1, 2)
    room = Box((0, under), inset(y, min(overhang, y[1] - 3)), inset(z, overhang + shop.choice(0, 0, 0, 1, 2)))
    (stands.pedestal if is_round and shop.chance(0.6) else shop.weighted(_TABLE_STANDS))(shop, room)


def chair(shop: Workshop, size: int) -> None:
    z, y = _centred(shop, 10, size - 4), _centred(shop, 10, size - 6)
    is_round = shop.chance(0.15)
    top = shop.integer(size // 3, size * 3 // 5) if shop.chance(0.9) else shop.integer(size * 3 // 5, size - 4)
    seat = Box((top - shop.choice(1, 2, 2, 3, 3, 4, 5), top), z if is_round else y, z)
    shop.add("round_top" if is_round else "rect_top", *seat)
    overhang = z[1] // 4 if is_round else shop.choice(0, 0, 0, 1)
    shop.weighted(_CHAIR_STANDS)(shop, Box((0, seat.x[0]), inset(seat.y, overhang), inset(z, overhang)))
    if shop.chance(0.97):
        rear = _backrest(shop, seat._replace(z=inset(z, max(overhang, shop.choice(0, 0, 0, 1, 2)))), size)
        if shop.chance(0.5):
            _arms(shop, seat, rear, size)


def bench(shop: Workshop, size: int) -> None:
    top = shop.integer(4, 8)
    seat = Box((top - shop.integer(1, 2), top), _centred(shop, 6, 12), _centred(shop, size, size))
    if shop.chance(0.25):
        shop.add("bar", seat.x, first(seat.y, 2), seat.z, Repeat.along(1, (seat.sizes[1] + 1) // 3, 3))
    else:
        shop.add("rect_top", *seat)
    stand = shop.choice(stands.legs, stands.legs, stands.panels, stands.trestles, stands.runners)
    stand(shop, Box((0, seat.x[0]), seat.y, inset(seat.z, shop.integer(0, 2))))
    if shop.chance(0.7):
        height = top + shop.integer(5, 9)
        rear = _backrest(shop, seat, height)
        if shop.chance(0.5):
            _arms(shop, seat, rear, height)


def _backrest(shop: Workshop, seat: Box, height: int) -> int:
    """Gives the y of its front."""
    thick, tilt = shop.choice(1, 2, 2, 2, 3, 3, 4), shop.choice(0, 0, 1, 2, 2, 3, 4, shop.integer(3, 8))
    x, z = (seat.x[1], height), seat.z
    y = last((0, seat.y[1] + shop.choice(0, 0, 0, -1, 1)), thick)
    style = shop.weighted({"solid": 8, "raised": 3, "bent": 3, "wings": 2, "slats": 1.5, "ladder": 1})
    if x[1] - x[0] < 7 or style == "solid":
        shop.add("back", x, y, z, tilt=tilt)
    elif style == "raised":
        gap = x[0], x[0] + shop.integer(2, (x[1] - x[0]) // 2)
        if shop.chance(0.6):
            shop.pair("back_support", gap, y, z, shop.integer(1, 3))
        else:
            shop.add("back_support", gap, y, middle(z, shop.integer(1, 3)))
        shop.add("back", (gap[1], height), y, z, tilt=tilt)
    elif style == "bent":
        knee = shop.integer(x[0] + 3, height - 3)
        shop.add("back", (x[0], knee), y, z, tilt=tilt // 2)
        upper, narrower = (y[0] + tilt // 2, y[1] + tilt // 2), inset(z, shop.integer(0, 3))
        shop.add("back", (knee, height), upper, narrower, tilt=tilt // 2 + shop.integer(2, 3) * (narrower == z))
    elif style == "wings":
        shop.add("back", x, y, z, tilt=tilt // 2)
        shop.pair("sideboard", (x[0], height - shop.integer(0, 4)), (y[0] - 2 * shop.integer(1, 2), y[0]), z, 2)
    elif style == "slats":
        rail, wide = shop.integer(2, 4), shop.integer(1, 2)
        slats = spread(2, z, wide, shop.integer(2, min(5, seat.sizes[2] // 4)))
        shop.add("back", (x[0], height - rail), y, first(z, wide), slats, tilt=tilt)
        shop.add("bar", last(x, rail), (y[0] + tilt, y[1] + tilt), z)
    else:
        rungs, rail = (x[0] + shop.integer(2, 3), height), shop.integer(1, 2)
        shop.pair("back_support", x, y, z, 2)
        shop.add("bar", first(rungs, rail), y, inset(z, 2), spread(0, rungs, rail, shop.integer(2, 3)))
    return y[0]


def _arms(shop: Workshop, seat: Box, rear: int, height: int) -> None:
    wide, floor = shop.choice(1, 2, 2, 2, 3), seat.x[1]
    top, y = min(floor + shop.integer(3, 7), height), (seat.y[0] + shop.integer(0, 3), rear)
    z = inset(seat.z, -shop.choice(0, 0, 1, wide))
    if shop.chance(0.35):
        shop.pair("sideboard", (floor, top), y, z, wide)
        return
    rest, post = last((0, top), shop.choice(1, 2, 2)), shop.integer(1, 3)
    shop.pair("bar", rest, (y[0], rear + shop.integer(-2, 1)), z, wide)
    if shop.chance(0.9):
        place = shop.choice(first(y, post), first(y, post), middle(y, 1))
        shop.pair(
            "beam", (floor, rest[0]), place, z, wide, spread(1, y, post, 1 + (place[0] == y[0] and shop.chance(0.2)))
        )


def sofa(shop: Workshop, size: int) -> None:
    is_armchair = shop.chance(0.25)
    z = _centred(shop, size - 4 * is_armchair, size)
    y = _centred(shop, 16, size) if is_armchair else _centred(shop, 8, 14)
    height = shop.integer(16, size) if is_armchair else shop.integer(6, 13)
    floor = shop.choice(0, 0, 1, 1, shop.integer(1, height // 4))
    top = shop.integer(max(floor + 2, height * 2 // 5), height * 2 // 3)
    thick, wide = (shop.integer(2, 5 if is_armchair else 3) for _ in range(2))
    arm_top, arms = shop.integer(top + 1, height), shop.weighted({"two": 8, "one": 1, "none": 1})
    proud = arms == "two" and shop.chance(0.3)  # the seat juts out between the arms
    shop.add("rect_top", (floor, top), y, inset(z, wide * proud))
    between = inset(z, wide) if arms == "two" and shop.chance(0.3) else z
    shop.add("back", (top, height), last(y, thick), between, tilt=shop.choice(0, 0, 0, 1, 2))
    arm_y = y[0] + (shop.integer(1, 2) if proud else shop.choice(0, 0, 1)), y[1] - thick * (between == z and not proud)
    near, far = shop.choice((first, last), (last, first))
    if arms == "two":
        shop.pair("sideboard", (floor if proud else top, arm_top), arm_y, inset(z, -shop.chance(0.15)), wide)
    elif arms == "one":
        shop.add("sideboard", (top, arm_top), arm_y, near(z, wide))
    if shop.chance(0.25):  # cushions
        cushions = (top, shop.integer(top + 1, height - 1)), last((0, y[1] - thick), shop.integer(1, 2))
        shop.add("back_support", *cushions, inset(z, wide))
    if not is_armchair and shop.chance(0.25):  # a corner piece
        wing, side = (y[0] - 2 * shop.integer(2, 6), y[0]), far(z, 2 * shop.integer(3, 5))
        shop.add("rect_top", (floor, top), wing, side)
        if shop.chance(0.5):
            shop.add("sideboard", (top, arm_top), wing, far(z, wide))
    elif floor:
        stands.feet(shop, Box((0, floor), y, z))


def bed(shop: Workshop, size: int) -> None:
    y, z = _centred(shop, size, size), _centred(shop, 10, size)
    floor = shop.choice(0, 0, 1, 2, 2, 3)
    top, head = floor + shop.integer(2, 6), shop.choice(0, 1, 1, 2, 2, 2, 3)
    foot = shop.integer(1, 2) if shop.chance(0.35) else 0
    length = y[0] + foot, y[1] - head + (head + foot) % 2
    framed = top - floor > 2 and shop.chance(0.35)
    frame = floor + shop.integer(1, top - floor - 1) * framed
    shop.add("layer", (floor, frame), length, z)
    mattress = inset(z, shop.integer(1, 2) * framed)
    shop.add("rect_top", (frame, top), inset(length, framed and shop.chance(0.5)), mattress)
    outer, height = inset(z, -shop.choice(0, 0, 0, 1, 2)), top + shop.integer(2, 8)
    shop.add("back", (shop.choice(0, floor), height), last(y, head), outer, tilt=shop.choice(0, 0, 0, 0, 1))
    shop.add("board", (shop.choice(0, floor), top + shop.integer(1, 4)), first(y, foot), outer)
    if shop.chance(0.5):  # pillows
        pillows = (top, top + shop.integer(1, 2)), last((0, y[1] - head), shop.integer(2, 5)), inset(mattress, 1)
        if shop.chance(0.4):
            shop.pair("back_support", *pillows, mattress[1] - 2)
        else:
            shop.add("back_support", *pillows)
    if shop.chance(0.1):  # posts, perhaps with a second bunk
        posts = top + shop.integer(7, 12)
        shop.pair("leg", (0, posts), first(y, 2), z, 2, spread(1, y, 2))
        if shop.chance(0.5):
            shop.add("layer", first((posts - shop.integer(2, 4), 0), 2), y, z)
    elif floor:
        stands.feet(shop, Box((0, floor), y, z))


def cabinet(shop: Workshop, size: int) -> None:
    is_tall = shop.chance(0.6)
    height = size if is_tall else shop.integer(10, size)
    y, z = _centred(shop, 8, size - 4), _centred(shop, 10 if is_tall else size, size)
    floor, lid = shop.choice(0, 0, 1, 2, shop.integer(1, 6)), shop.choice(0, 0, 1, 2)
    if shop.chance(0.15):  # a mirror or an upper case
        upper = shop.integer(height // 2, height - 3), height
        function, deep = shop.choice(("board", shop.integer(1, 2)), ("locker", shop.integer(4, y[1] + 2)))
        shop.add(function, upper, last(y, deep), inset(z, shop.integer(0, 3)))
        height = upper[0]
    shop.add("rect_top", last((0, height), lid), y, z)
    x, body = (floor, height - lid), inset(z, bool(lid))
    front = y[0] + bool(lid) * shop.integer(0, 2), y[1]
    if shop.chance(0.25):
        _shelves(shop, Box(x, y, body))
    else:
        shop.add("locker", x, front, body)
        if shop.chance(0.15):  # drawer fronts
            times, face = shop.integer(2, 4), inset(x, 1)
            tall = (face[1] - face[0]) // times - 1
            shop.add("board", first(face, tall), (front[0] - 1, front[0]), inset(body, 1), spread(0, face, tall, times))
    if floor:
        stands.feet(shop, Box((0, floor), y, body))


def _shelves(shop: Workshop, case: Box) -> None:
    x, y, z = case
    thick = shop.integer(1, 2)
    shop.pair("sideboard", x, y, z, thick)
    shelves = spread(0, x, thick, shop.integer(2, min(6, case.sizes[0] // 4)))
    shop.add("layer", first(x, thick), y, inset(z, thick), shelves)
    if shop.chance(0.7):
        shop.add("board", x, last(y, thick), inset(z, thick))


def assembly(shop: Workshop, size: int) -> None:
    """Parts of their usual proportions, anywhere."""
    thin, medium, long = (1, 3), (4, size // 2), (size // 3, size)
    proportions = {
        "leg": (long, thin, thin),
        "bar": shop.choice((thin, long, thin), (thin, thin, long)),
        "board": (long, thin, long),
        "sideboard": (long, long, thin),
        "layer": (thin, long, long),
        "locker": (medium, medium, medium),
        "round_support": (long, medium, medium),
        "back": (long, thin, long),
        "line": (long, long, long),
    }
    for _ in range(shop.integer(1, 5)):
        function = shop.choice(*proportions)
        dx, dy, dz = (shop.integer(*each) for each in proportions[function])
        if function in ("sideboard", "layer", "round_support"):
            dy -= dy % 2
            dz = {"layer": dz - dz % 2, "round_support": dy}.get(function, dz)
        x, y, z = (first((shop.integer(0, size - length), 0), length) for length in (dx, dy, dz))
        if function == "line":
            (y1, y2), (z1, z2) = (shop.choice(span, span[::-1]) for span in (y, z))
            shop.line((x[0], y1, z1), (x[1], y2, z2), r=shop.integer(1, 2))
            continue
        axis = shop.integer(0, 2)
        rest = (x, y, z)[axis][0], size
        copies = spread(axis, rest, (dx, dy, dz)[axis], shop.choice(1, 1, 2, 3, 4))
        shop.add(function, x, y, z, copies, tilt=shop.choice(-1, 1, 1) * shop.integer(2, 6))
