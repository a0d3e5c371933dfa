"""The OpenSCAD functions and modules that end a file. It holds only those that it uses."""

import re

from unrender.languages.shape.solids.solid import FACETS, OVERLAP

_HELPERS = {
    "mirrored": "function mirrored(span) = [-span, span];",
    "spread": "function spread(first, last, n) = [for (i = [0:n - 1]) between(first, last, i / (n - 1))];",
    "between": "function between(a, b, share) = a + (b - a) * share;",
    "box": """// x, y and z are spans, [from, to]. A part that leans has a second pair, for its far end.
module box(x, y, z, axis = 2) sweep([x, y, z], axis, [[0, 0], [1, 0], [1, 1], [0, 1]]);""",
    "oval": f"""// The round solid that fills such a box, around the axis: 0 for x, 1 for y, 2 for z.
module oval(x, y, z, axis = 2)
    sweep([x, y, z], axis, [for (i = [1:{FACETS}]) [1 + cos(i * 360 / {FACETS}), 1 + sin(i * 360 / {FACETS})] / 2]);""",
    "rod": f"""// x, y and z are those of its two ends.
module rod(x, y, z, diameter) {{
    ends = [for (end = [0, 1]) [x[end], y[end], z[end]]];
    along = unit(ends[1] - ends[0]);
    u = unit(cross(along, abs(along.z) < 0.9 ? [0, 0, 1] : [1, 0, 0]));
    solid([for (end = [0, 1], i = [1:{FACETS}]) let (angle = i * 360 / {FACETS})
        ends[end] + (2 * end - 1) * overlap * along + diameter / 2 * (cos(angle) * u + sin(angle) * cross(along, u))]);
}}""",
    "unit": "function unit(v) = norm(v) > 1e-9 ? v / norm(v) : [0, 0, 1];",
    "sweep": """module sweep(spans, axis, outline)
    solid([for (end = [0, 1], point = outline) [for (a = [0:2])
        let (at = len(spans[a]) > 2 ? 2 * end : 0, faces = grown(spans[a][at], spans[a][at + 1]))
        let (share = a == axis ? end : point[a > axis ? a - 1 : a])
        faces[0] * (1 - share) + faces[1] * share]]);""",
    "grown": """function grown(a, b) = let (outward = b < a ? -1 : 1)
    overlap * [round(a / overlap) - outward, round(b / overlap) + outward];""",
    "solid": """module solid(points)
    hull() polyhedron([for (p = points) [p.x, p.y, max(p.z, 0)]], [[for (i = [1:len(points)]) i - 1]]);""",
}
OVERLAP_DEFINITION = f"""// Parts grow by this much, so that those which meet only along an edge still merge.
overlap = max(width, depth, height) / {round(1 / OVERLAP)};"""


def helpers_for(text: str) -> list[str]:
    """Each stands before those that it calls."""
    used: list[str] = []
    for name, definition in _HELPERS.items():
        if re.search(rf"\b{name}\(", "\n".join([text, *used])):
            used.append(definition)
    return used
