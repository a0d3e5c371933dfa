"""The text of the OpenSCAD file. Its x is the program's z, and its z the program's x."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle

from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.solids.contacts import contacts
from unrender.languages.shape.solids.solid import Solid
from unrender.languages.shape.solids.stars import Star
from unrender.languages.shape.writing.colouring import COLOURS
from unrender.languages.shape.writing.scad.derivation import LETTERS, Derivation
from unrender.languages.shape.writing.scad.dimensions import EXTENTS, Dimension, Dimensions
from unrender.languages.shape.writing.scad.expressions import negated, number, times
from unrender.languages.shape.writing.scad.helpers import OVERLAP_DEFINITION, helpers_for
from unrender.languages.shape.writing.scad.loops import Part, Repetition, parts_of

_HEADINGS = {X: "Heights", Z: "From left to right", Y: "From front to back"}
_MODULES = {"box": "box", "round": "oval", "rod": "rod"}


def scad_file(solids: Sequence[Solid], unit: float, about_units: str) -> str:
    """The solids stand on the floor, and are centred on y and z. `unit` is the length of a cell in the file."""
    solids = list({solid._replace(call=None): None for solid in solids})
    dimensions, touching = Dimensions(solids, unit), contacts(solids)
    parts = _named(parts_of(solids), solids)
    prefixes = {dimensions.top_name if dimensions.top in part.members else name: part for name, part in parts.items()}
    axes = {axis: Derivation(axis, solids, prefixes, touching, dimensions) for axis in _HEADINGS}
    modules = [f"module {name}()\n{_body(part, solids, axes, dimensions)};" for name, part in parts.items()]
    blocks = [
        "/* [Dimensions] */",
        *(_parameter(dimension, dimensions) for dimension in dimensions.all),
        f"// Multiplies every length. {about_units}\nscale = 1; // 0.001",
        "/* [Hidden] */",
        *(
            "\n".join([f"// {_HEADINGS[axis]}", *(f"{name} = {text};" for name, text in derived.definitions.items())])
            for axis, derived in axes.items()
            if derived.definitions
        ),
        OVERLAP_DEFINITION,
        "scale(scale) shape();",
        "\n".join(["module shape() {", *map('    color("{}") {}();'.format, cycle(COLOURS), parts), "}"]),
        *modules,
    ]
    return "\n\n".join([*blocks, *helpers_for("\n".join(blocks))]) + "\n"


def _named(parts: Sequence[Part], solids: Sequence[Solid]) -> dict[str, Part]:
    """A part is named after its function, with a number if it is not the first of that name."""
    named, counts = {}, Counter[str]()
    for part in parts:
        counts[name := solids[part.members[0]].name] += 1
        named[name if counts[name] == 1 else f"{name}{counts[name]}"] = part
    return named


def _parameter(dimension: Dimension, dimensions: Dimensions) -> str:
    """In the Customizer's form: a description above, and a slider's range after it."""
    value, low, high = (dimensions.length(dimension.cells * factor) for factor in (1, 0.5, 2))
    step = number(10.0**-dimensions.digits, dimensions.digits)
    return f"// {dimension.description}\n{dimension.name} = {value}; // [{low}:{step}:{high}]"


def _body(part: Part, solids: Sequence[Solid], axes: Mapping[int, Derivation], dimensions: Dimensions) -> str:
    first = solids[index := part.members[0]]
    if part.star:
        loops, arguments = _star(part.star, index, first.diameter, axes, dimensions)
    else:
        loops, arguments = [], {axis: _vector(axes[axis].placement(index)) for axis in LETTERS}
        for loop in part.loops:
            head, moving = _loop(loop, axes)
            loops.append(head)
            arguments |= moving
    words = [arguments[axis] for axis in LETTERS]
    if first.form == "rod":
        words.append(dimensions.thicknesses.get((index, first.sides[0])) or dimensions.length(first.diameter))
    elif first.axis != X:
        words.append(f"axis = {list(LETTERS).index(first.axis)}")
    lines = [*(f"for ({head})" for head in loops), f"{_MODULES[first.form]}({', '.join(words)})"]
    return "\n".join("    " * depth + line for depth, line in enumerate(lines, 1))


def _loop(loop: Repetition, axes: Mapping[int, Derivation]) -> tuple[str, dict[int, str]]:
    """The loop's head, and the argument for each axis that it moves along."""
    count = len(loop.copies)
    copies = (loop.copies[0], loop.copies[-1]) if loop.is_even else loop.copies
    places = {axis: [axes[axis].placement(index) for index in copies] for axis in loop.axes}
    if len(loop.axes) > 1:
        share = f"i / {count - 1}" if count > 2 else "i"
        ends = {axis: ", ".join(map(_vector, _same_length(rows))) for axis, rows in places.items()}
        return f"i = [0:{count - 1}]", {axis: f"between({both}, {share})" for axis, both in ends.items()}
    ((axis, rows),) = places.items()
    if count > 2 and loop.is_even:
        values = f"spread({', '.join(map(_vector, _same_length(rows)))}, {count})"
    elif count == 2 and _are_mirrored(*rows):
        values = f"mirrored({_vector(rows[1])})"
    else:
        values = _vector([_vector(row) for row in rows])
    return f"{LETTERS[axis]} = {values}", {axis: LETTERS[axis]}


def _are_mirrored(first: Sequence[str], second: Sequence[str]) -> bool:
    return list(first) == [negated(second[index ^ 1]) for index in range(len(second))]


def _same_length(rows: Sequence[list[str]]) -> list[list[str]]:
    """If one end of a loop leans, both get the numbers of a far end."""
    return [row * (max(map(len, rows)) // len(row)) for row in rows]


def _star(
    star: Star, arm: int, diameter: float, axes: Mapping[int, Derivation], dimensions: Dimensions
) -> tuple[list[str], dict[int, str]]:
    """`arm` is the index of one of its rods. An end that rests on the floor stays there."""
    hub = {axis: axes[axis].rod_end(arm, star.hub) for axis in LETTERS}
    heights = (float(star.hub[X]), hub[X]), (star.tip_height, axes[X].in_proportion(star.tip_height))
    arguments = {X: _vector([dimensions.length(x) if x < 0.6 * diameter else text for x, text in heights])}
    for axis, function in ((Y, "cos"), (Z, "sin")):
        reach = f"{times(star.reach / dimensions.extents[axis], EXTENTS[axis])} * {function}(angle)"
        arguments[axis] = _vector([hub[axis], reach if hub[axis] == "0" else f"{hub[axis]} + {reach}"])
    first, step = math.degrees(star.angle), 360 / star.arms
    return [f"angle = [{number(first, 2)}:{number(step, 3)}:{round(first + 360 - step / 2)}]"], arguments


def _vector(items: Sequence[str]) -> str:
    return f"[{', '.join(items)}]"
