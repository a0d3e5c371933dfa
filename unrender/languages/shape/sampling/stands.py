"""Random designs of what a table top or a seat stands on. `space` reaches from the floor to its underside."""

import math

from unrender.languages.shape.grammar import Y, Z
from unrender.languages.shape.parts import Repeat, VoxelBox, call_in, turned
from unrender.languages.shape.sampling.builder import DesignBuilder, first, inset, last, middle, spread
from unrender.program.statements import Call


def legs(builder: DesignBuilder, space: VoxelBox) -> None:
    x, y, z = space
    depth = builder.choice(1, 2, 2, 2, 2, 3, 3, 4)
    width = depth if builder.chance(0.7) else builder.choice(1, 2, 2, 3)
    if builder.chance(0.15) and x[1] > 6:  # an apron
        x = 0, x[1] - builder.integer(1, 3)
        builder.add("layer", (x[1], space.x[1]), y, z)
    across = 3 if space.sizes[Z] > 18 and builder.chance(0.08) else 2
    builder.add("leg", x, first(y, depth), first(z, width), spread(Y, y, depth), spread(Z, z, width, across))
    if x[1] < 6 or builder.chance(0.5):
        return
    thickness = builder.choice(1, 2, 2)
    level = first((builder.choice(0, x[1] - thickness, *[builder.integer(1, x[1] - 4)] * 3), 0), thickness)
    inner_y, inner_z = inset(y, depth), inset(z, width)
    style = builder.choice("sides", "ring", "ring", "H", "shelf", "ends")
    if style == "shelf":
        builder.add("layer", level, y, z)
    if style in ("sides", "ring", "H"):
        builder.add_pair("bar", level, inner_y, z, width)
    if style in ("ring", "ends"):
        level = level if builder.chance(0.6) else first((builder.integer(1, x[1] - 3), 0), thickness)
        builder.add("bar", level, first(y, depth), inner_z, spread(Y, y, depth, builder.choice(1, 2, 2, 2)))
    if style == "H":
        builder.add("bar", level, middle(y, 1), inner_z)


def slanted_legs(builder: DesignBuilder, space: VoxelBox) -> None:
    top = space.x[1]
    (front, rear), (left, right) = ((low + 1, high - 2) for low, high in space[1:])
    sides, lean = Repeat.along(Z, 2, right - left), builder.integer(2, min(5, (rear - front) // 2))
    style = builder.choice("fore and aft", "fore and aft", "rear", "crossed", "sideways", "outward")
    if style == "crossed":
        builder.add_line((0, front, left), (top, rear, left), sides)
        builder.add_line((0, rear, left), (top, front, left), sides)
    elif style == "sideways":
        for foot, inward in ((left, lean), (right, -lean)):
            builder.add_line((0, front, foot), (top, front, foot + inward), Repeat.along(Y, 2, rear - front))
    elif style == "outward":
        for y, toward_y in ((front, lean), (rear, -lean)):
            for z, toward_z in ((left, lean), (right, -lean)):
                builder.add_line((0, y, z), (top, y + toward_y, z + toward_z))
    else:
        builder.add_line((0, rear + builder.integer(0, 2), left), (top, rear - lean, left), sides)
        if style == "rear":
            builder.add_pair("leg", space.x, first(space.y, 2), space.z, builder.integer(2, 3))
        else:
            builder.add_line((0, front, left), (top, front + lean, left), sides)
    if builder.chance(0.25):
        builder.add("bar", middle(space.x, 1), middle(space.y, 1), inset(space.z, 2))


def splayed_legs(builder: DesignBuilder, space: VoxelBox) -> None:
    """Three or four legs that spread out from under the middle."""
    x, y, _ = space
    arms, centre, reach = builder.choice(3, 4, 4, 4), middle(y, 0)[0], min(space.sizes[1:]) // 2
    foot = (centre + reach - 1, reach - 1) if arms == 4 else (centre + reach, 0)
    builder.statements.append(turned(Call("line", (x[1] + builder.integer(0, 1), centre, 0, 0, *foot, 1, 0)), arms))


def panels(builder: DesignBuilder, space: VoxelBox) -> None:
    """A panel at each side, perhaps with a board or a shelf between them."""
    x, y, z = space
    thickness = builder.choice(1, 2, 2, 3)
    builder.add_pair("sideboard", x, y, z, thickness)
    if builder.chance(0.35):
        across = last(y, builder.integer(1, 2)) if builder.chance(0.7) else middle(y, 1)
        builder.add("board", (builder.integer(0, x[1] - 4), x[1]), across, inset(z, thickness))
    if builder.chance(0.3) and x[1] > 5:
        builder.add("layer", first((builder.integer(0, x[1] - 4), 0), builder.integer(1, 2)), y, inset(z, thickness))


def trestles(builder: DesignBuilder, space: VoxelBox) -> None:
    """At each side, one leg in the middle of a bar on the floor."""
    x, y, z = space
    foot, width = builder.integer(1, 3), builder.integer(2, 3)
    builder.add_pair("bar", (0, foot), y, z, width)
    builder.add_pair("leg", (foot, x[1]), middle(y, builder.integer(1, 2)), z, width)
    if builder.chance(0.5):
        builder.add(
            "bar", first((builder.integer(0, x[1] - 4), 0), builder.integer(1, 3)), middle(y, 1), inset(z, width)
        )


def runners(builder: DesignBuilder, space: VoxelBox) -> None:
    """At each side, a bar on the floor with a leg at its front end or at both ends."""
    x, y, z = space
    thickness, width = builder.choice(1, 2, 2), builder.choice(1, 2, 2, 3)
    builder.add_pair("bar", (0, thickness), y, z, width)
    builder.add_pair("leg", (thickness, x[1]), first(y, 2), z, width, spread(Y, y, 2, builder.integer(1, 2)))
    if builder.chance(0.6):
        builder.add("bar", (0, thickness), last(y, 2), inset(z, width))


def pedestal(builder: DesignBuilder, space: VoxelBox) -> None:
    """A central column, on a star of rods, a cross, a plate or the floor."""
    x, y, z = space
    reach = max(3, min(space.sizes[1:]) // 2 + builder.integer(-2, 1))
    radius, foot = builder.choice(1, 1, 2, 2, builder.integer(1, reach - 2)), builder.integer(1, 3)
    style = builder.weighted({"star": 5, "spoke": 1.5, "round_base": 1.5, "square_base": 1, "none": 0.5})
    ground = VoxelBox((0, foot), middle(y, reach), middle(z, reach))
    if style == "star":
        arms, centre = builder.choice(3, 4, 4, 5, 5, 5, 6), middle(y, 0)[0]
        angle = builder.choice(0, 0.5, builder.integer(0, 9) / 10) * math.tau / arms
        tip = centre + round(reach * math.cos(angle)), round(reach * math.sin(angle))
        foot = min(builder.integer(1, 4), x[1] - 1)
        builder.statements.append(turned(Call("line", (foot, centre, 0, 1, *tip, 1, 0)), arms))
    elif style == "spoke":
        builder.statements.append(turned(call_in("spoke", ground)))
    elif style == "none":
        foot, radius = 0, builder.integer(2, reach)
    else:
        builder.add(style, *ground)
    if x[1] - foot > 4 and reach > radius + 2 and builder.chance(0.3):  # a plate or a swivel under the top
        x, plate = (0, x[1] - builder.integer(1, 2)), builder.integer(radius + 1, reach - 1)
        builder.add("layer", (x[1], space.x[1]), middle(y, plate), middle(z, builder.integer(radius + 1, plate)))
    builder.add(builder.choice("round_support", "square_support"), (foot, x[1]), middle(y, radius), middle(z, radius))


def two_pedestals(builder: DesignBuilder, space: VoxelBox) -> None:
    x, y, z = space
    reach, foot, form = builder.integer(3, 4), builder.integer(1, 2), builder.choice("round", "square")
    plate, both, radius = first(z, 2 * reach), spread(Z, z, 2 * reach), builder.integer(1, 2)
    builder.add(f"{form}_base", (0, foot), middle(y, reach), plate, both)
    builder.add(f"{form}_support", (foot, x[1]), middle(y, radius), middle(plate, radius), both)


def drawers(builder: DesignBuilder, space: VoxelBox) -> None:
    x, y, z = space
    width, raised = builder.integer(4, space.sizes[Z] // 3), builder.choice(0, 0, builder.integer(2, x[1] - 4))
    if raised:
        builder.add_pair("leg", x, first(y, 2), z, 2, spread(Y, y, 2))
        z = inset(z, 2)
    near, far = builder.choice((first, last), (last, first))
    if builder.chance(0.4):
        builder.add_pair("locker", (raised, x[1]), y, z, width)
    else:
        builder.add("locker", (raised, x[1]), y, near(z, width))
        if not raised:
            builder.add("sideboard", x, y, far(z, builder.integer(1, 2)))


def plinth(builder: DesignBuilder, space: VoxelBox) -> None:
    """One solid block, set in from the edges."""
    by = builder.integer(1, 3)
    builder.add("layer" if space.x[1] < 4 else "locker", space.x, inset(space.y, by), inset(space.z, by))


def feet(builder: DesignBuilder, space: VoxelBox) -> None:
    """Short supports under something heavy, such as a sofa, a bed or a cabinet."""
    x, y, z = space.x, *(inset(span, builder.choice(0, 0, 1)) for span in space[1:])
    thickness = builder.choice(1, 2, 2, 2, 3)
    style = builder.weighted({"legs": 7, "skids": 1.5, "plinth": 1.5})
    if style == "legs":
        builder.add_pair(
            "leg", x, first(y, thickness), z, builder.choice(thickness, thickness, 2), spread(Y, y, thickness)
        )
    elif style == "skids":
        builder.add_pair("bar", x, y, z, thickness)
    else:
        plinth(builder, space)
