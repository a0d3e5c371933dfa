"""What a top or a seat stands on. Each design fills a box that reaches from the floor to the underside."""

import math

from unrender.languages.shape.parts import Box, Repeat, call_in, turned
from unrender.languages.shape.sampling.workshop import Workshop, first, inset, last, middle, spread
from unrender.program.statements import Call


def legs(shop: Workshop, room: Box) -> None:
    x, y, z = room
    deep = shop.choice(1, 2, 2, 2, 2, 3, 3, 4)
    wide = deep if shop.chance(0.7) else shop.choice(1, 2, 2, 3)
    if shop.chance(0.15) and x[1] > 6:  # an apron
        x = 0, x[1] - shop.integer(1, 3)
        shop.add("layer", (x[1], room.x[1]), y, z)
    across = 3 if room.sizes[2] > 18 and shop.chance(0.08) else 2
    shop.add("leg", x, first(y, deep), first(z, wide), spread(1, y, deep), spread(2, z, wide, across))
    if x[1] < 6 or shop.chance(0.5):
        return
    thick = shop.choice(1, 2, 2)
    level = first((shop.choice(0, x[1] - thick, *[shop.integer(1, x[1] - 4)] * 3), 0), thick)
    inner_y, inner_z = inset(y, deep), inset(z, wide)
    style = shop.choice("sides", "ring", "ring", "H", "shelf", "ends")
    if style == "shelf":
        shop.add("layer", level, y, z)
    if style in ("sides", "ring", "H"):
        shop.pair("bar", level, inner_y, z, wide)
    if style in ("ring", "ends"):
        level = level if shop.chance(0.6) else first((shop.integer(1, x[1] - 3), 0), thick)
        shop.add("bar", level, first(y, deep), inner_z, spread(1, y, deep, shop.choice(1, 2, 2, 2)))
    if style == "H":
        shop.add("bar", level, middle(y, 1), inner_z)


def slanted_legs(shop: Workshop, room: Box) -> None:
    top = room.x[1]
    (front, rear), (left, right) = ((low + 1, high - 2) for low, high in room[1:])
    sides, lean = Repeat.along(2, 2, right - left), shop.integer(2, min(5, (rear - front) // 2))
    style = shop.choice("fore and aft", "fore and aft", "rear", "crossed", "sideways", "outward")
    if style == "crossed":
        shop.line((0, front, left), (top, rear, left), sides)
        shop.line((0, rear, left), (top, front, left), sides)
    elif style == "sideways":
        for foot, inward in ((left, lean), (right, -lean)):
            shop.line((0, front, foot), (top, front, foot + inward), Repeat.along(1, 2, rear - front))
    elif style == "outward":
        for y, toward_y in ((front, lean), (rear, -lean)):
            for z, toward_z in ((left, lean), (right, -lean)):
                shop.line((0, y, z), (top, y + toward_y, z + toward_z))
    else:
        shop.line((0, rear + shop.integer(0, 2), left), (top, rear - lean, left), sides)
        if style == "rear":
            shop.pair("leg", room.x, first(room.y, 2), room.z, shop.integer(2, 3))
        else:
            shop.line((0, front, left), (top, front + lean, left), sides)
    if shop.chance(0.25):
        shop.add("bar", middle(room.x, 1), middle(room.y, 1), inset(room.z, 2))


def panels(shop: Workshop, room: Box) -> None:
    x, y, z = room
    thick = shop.choice(1, 2, 2, 3)
    shop.pair("sideboard", x, y, z, thick)
    if shop.chance(0.35):
        across = last(y, shop.integer(1, 2)) if shop.chance(0.7) else middle(y, 1)
        shop.add("board", (shop.integer(0, x[1] - 4), x[1]), across, inset(z, thick))
    if shop.chance(0.3) and x[1] > 5:
        shop.add("layer", first((shop.integer(0, x[1] - 4), 0), shop.integer(1, 2)), y, inset(z, thick))


def trestles(shop: Workshop, room: Box) -> None:
    x, y, z = room
    foot, wide = shop.integer(1, 3), shop.integer(2, 3)
    shop.pair("bar", (0, foot), y, z, wide)
    shop.pair("leg", (foot, x[1]), middle(y, shop.integer(1, 2)), z, wide)
    if shop.chance(0.5):
        shop.add("bar", first((shop.integer(0, x[1] - 4), 0), shop.integer(1, 3)), middle(y, 1), inset(z, wide))


def runners(shop: Workshop, room: Box) -> None:
    x, y, z = room
    thick, wide = shop.choice(1, 2, 2), shop.choice(1, 2, 2, 3)
    shop.pair("bar", (0, thick), y, z, wide)
    shop.pair("leg", (thick, x[1]), first(y, 2), z, wide, spread(1, y, 2, shop.integer(1, 2)))
    if shop.chance(0.6):
        shop.add("bar", (0, thick), last(y, 2), inset(z, wide))


def pedestal(shop: Workshop, room: Box) -> None:
    x, y, z = room
    reach = max(3, min(room.sizes[1:]) // 2 + shop.integer(-2, 1))
    radius, foot = shop.choice(1, 1, 2, 2, shop.integer(1, reach - 2)), shop.integer(1, 3)
    style = shop.weighted({"star": 5, "spoke": 2, "round_base": 2, "square_base": 1, "none": 0.5})
    ground = Box((0, foot), middle(y, reach), middle(z, reach))
    if style == "star":
        arms, centre = shop.choice(3, 4, 4, 5, 5, 5, 6), middle(y, 0)[0]
        angle = shop.choice(0, 0.5, shop.integer(0, 9) / 10) * math.tau / arms
        tip = centre + round(reach * math.cos(angle)), round(reach * math.sin(angle))
        foot = min(shop.integer(1, 4), x[1] - 1)
        shop.statements.append(turned(Call("line", (foot, centre, 0, 1, *tip, 1, 0)), arms))
    elif style == "spoke":
        shop.statements.append(turned(call_in("spoke", ground)))
    elif style == "none":
        foot, radius = 0, shop.integer(2, reach)
    else:
        shop.add(style, *ground)
    shop.add(shop.choice("round_support", "square_support"), (foot, x[1]), middle(y, radius), middle(z, radius))


def two_pedestals(shop: Workshop, room: Box) -> None:
    x, y, z = room
    reach, foot, form = shop.integer(3, 4), shop.integer(1, 2), shop.choice("round", "square")
    plate, both, radius = first(z, 2 * reach), spread(2, z, 2 * reach), shop.integer(1, 2)
    shop.add(f"{form}_base", (0, foot), middle(y, reach), plate, both)
    shop.add(f"{form}_support", (foot, x[1]), middle(y, radius), middle(plate, radius), both)


def drawers(shop: Workshop, room: Box) -> None:
    x, y, z = room
    wide, raised = shop.integer(4, room.sizes[2] // 3), shop.choice(0, 0, shop.integer(2, x[1] - 4))
    if raised:
        shop.pair("leg", x, first(y, 2), z, 2, spread(1, y, 2))
        z = inset(z, 2)
    near, far = shop.choice((first, last), (last, first))
    if shop.chance(0.4):
        shop.pair("locker", (raised, x[1]), y, z, wide)
    else:
        shop.add("locker", (raised, x[1]), y, near(z, wide))
        if not raised:
            shop.add("sideboard", x, y, far(z, shop.integer(1, 2)))


def plinth(shop: Workshop, room: Box) -> None:
    by = shop.integer(1, 3)
    shop.add("layer" if room.x[1] < 4 else "locker", room.x, inset(room.y, by), inset(room.z, by))


def feet(shop: Workshop, room: Box) -> None:
    """Under something heavy."""
    x, y, z = room.x, *(inset(span, shop.choice(0, 0, 1)) for span in room[1:])
    thick = shop.choice(1, 2, 2, 2, 3)
    style = shop.weighted({"legs": 7, "skids": 1.5, "plinth": 1.5})
    if style == "legs":
        shop.pair("leg", x, first(y, thick), z, shop.choice(thick, thick, 2), spread(1, y, thick))
    elif style == "skids":
        shop.pair("bar", x, y, z, thick)
    else:
        plinth(shop, room)
