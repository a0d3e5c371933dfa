"""Writes a program as OpenSCAD, with its loops kept and a module for each function that it uses."""

from itertools import cycle

import numpy as np

from unrender.languages.shape.frames import Frame
from unrender.languages.shape.grammar import CENTRE, CUBOIDS, GRAMMAR, RECTANGLES, ROUND_MARGIN, ROUNDS, SIZE, SQUARES
from unrender.languages.shape.writing.colouring import COLOURS
from unrender.languages.shape.writing.solids import FACETS, MIN_LINE_RADIUS, corners_of
from unrender.program.printer import INDEX_NAMES, lines
from unrender.program.statements import Call, Program, written_calls

_MODULE_BODIES = {
    **dict.fromkeys(CUBOIDS, "translate([x, y, z]) cube([dx, dy, dz]);"),
    **dict.fromkeys(RECTANGLES, "translate([x, y - ry, z - rz]) cube([dx, 2 * ry, 2 * rz]);"),
    **dict.fromkeys(SQUARES, "translate([x, y - r, z - r]) cube([dx, 2 * r, 2 * r]);"),
    **dict.fromkeys(
        ROUNDS, f"translate([x, y, z]) rotate([0, 90, 0]) cylinder(h=dx, r={ROUND_MARGIN} * r, $fn={FACETS});"
    ),
    "sideboard": "translate([x, y - ry, z]) cube([dx, 2 * ry, dz]);",
    "spoke": "translate([x, y, z]) rotate([90 * quarter, 0, 0]) translate([0, -1, -r]) cube([dx, 2, r]);",
    "back": """multmatrix([[1, 0, 0, x], [tilt / dx, 1, 0, y - tilt / dx / 2], [0, 0, 1, z], [0, 0, 0, 1]])
        cube([dx, dy, dz]);""",
    "line": f"""y3 = whole(y + (y2 - y) * cos(turn) - (z2 - z) * sin(turn));
    z3 = whole(z + (y2 - y) * sin(turn) + (z2 - z) * cos(turn));
    d = [x2 - x, y3 - y, z3 - z];
    translate([x + 0.5, y + 0.5, z + 0.5]) rotate([0, acos(d.z / norm(d)), atan2(d.y, d.x)])
        cylinder(h=norm(d), r=max(r, {MIN_LINE_RADIUS}), $fn={FACETS});""",
}
_ROUNDING_FUNCTION = """// The nearest whole number. A half goes to the even one.
function whole(v) = abs(v - floor(v) - 0.5) < 1e-9 ? 2 * round(v / 2) : round(v);"""


def scad_file(program: Program, frame: Frame) -> str:
    used = dict.fromkeys(call.function for call in written_calls(program))
    modules = [
        f"module {name}({', '.join(GRAMMAR.functions[name].fields)}) {{\n    {_MODULE_BODIES[name]}\n}}"
        for name in used
    ]
    rows = ", ".join(f"[{', '.join(f'{entry + 0:.9g}' for entry in row)}]" for row in frame.transform)
    shown = "shape();"
    if any(np.abs(corners_of(call)).max() > CENTRE for call in GRAMMAR.unroll(program)):
        shown = f"intersection() {{ shape(); cube({SIZE}, center=true); }}"
    blocks = [
        f"// In shape(), x is up, y runs from front to back, and the unit is one voxel.\n{_shape_module(program)}",
        f"// Stands the shape in its place.\nmultmatrix([{rows}])\n    {shown}",
        *modules,
        _ROUNDING_FUNCTION if "line" in used else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _shape_module(program: Program) -> str:
    """The program itself, as the module `shape`."""
    text, colours, open_loops = ["module shape() {"], cycle(COLOURS), 0
    for statement, depth, arguments in lines(program, GRAMMAR):
        text += ["    " * level + "}" for level in range(open_loops, depth, -1)]
        if isinstance(statement, Call):
            values = ", ".join(f"{name}={value}" for name, value in arguments.items())
            line, open_loops = f'color("{next(colours)}") {statement.function}({values});', depth
        else:
            line, open_loops = f"for ({INDEX_NAMES[depth]} = [0:{statement.repeats - 1}]) {{", depth + 1
        text.append("    " * (depth + 1) + line)
    return "\n".join(text + ["    " * level + "}" for level in range(open_loops, -1, -1)])
