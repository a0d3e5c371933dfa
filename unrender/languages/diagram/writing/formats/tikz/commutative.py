"""Writes a layout as a commutative diagram for the tikz-cd package: a matrix of mathematics, and arrows in it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from unrender.errors import UnrenderError
from unrender.languages.common.beamer import frame_proof
from unrender.languages.diagram.figure import Id
from unrender.languages.diagram.neighbours import nearest_distances
from unrender.languages.diagram.writing.formats.tikz import looks
from unrender.languages.diagram.writing.formats.tikz.latex_text import definitions, mathematics, packages
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.syntax import bracketed, doubt_remark, source_remark
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import direction, nearest_on
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode, RoutedEdge
from unrender.languages.diagram.writing.marks import heads_of

_Cell: TypeAlias = tuple[int, int]
"""A row and a column."""

_MAX_LINES = 20
"""The most rows, and the most columns."""
_MAX_SPREAD, _MIN_GAP = 0.25, 0.35
"""As shares of the usual distance between nodes: the breadth of a row, and the distance from it to the next."""
_USUAL_TIPS = {"->": [], "<-": ["leftarrow"], "<->": ["leftrightarrow"], "": ["no head"]}


def snippet(layout: FigureLayout) -> str:
    preamble, diagram = _diagram(layout)
    return f"% Needs {' and '.join(preamble)}\n{source_remark(layout.source)}{frame_proof(diagram)}"


def document(layout: FigureLayout) -> str:
    preamble, diagram = _diagram(layout)
    lines = [r"\documentclass[border=2mm]{standalone}", *preamble, r"\begin{document}"]
    lines.append(source_remark(layout.source) + diagram)
    return "\n".join(lines) + "\\end{document}\n"


def obstacle(layout: FigureLayout) -> str | None:
    """Why the figure is no commutative diagram, or None if it is one."""
    for key, placed in layout.nodes.items():
        if placed.node.shape != "text":
            return f"the node {key} has the shape {placed.node.shape}"
    if not layout.nodes or layout.labels:
        return "it has a free label" if layout.labels else "it has no nodes"
    if any(None in routed.edge.ends for routed in layout.edges):
        return "an edge has a loose end"
    if any(routed.edge.route == "elbowed" and len(routed.whole_path.points) > 2 for routed in layout.edges):
        return "an edge is elbowed"
    if not (cells := _cells(layout)):
        return "its nodes do not stand in rows and columns"
    return f"it has over {_MAX_LINES} rows or columns" if max(map(max, cells.values())) >= _MAX_LINES else None


def _cells(layout: FigureLayout) -> dict[Id, _Cell]:
    """The cell of each node, or none at all unless they form a grid."""
    centres = np.array([placed.node.box.centre for placed in layout.nodes.values()])
    spacing, lines = float(np.median(nearest_distances(centres))), []
    for values in (centres.imag, centres.real):
        starts: list[float] = []
        for value in sorted(values.tolist()):
            starts += [value] * (not starts or value - starts[-1] > _MAX_SPREAD * spacing)
        numbers = np.searchsorted(starts, values, "right") - 1
        means = np.bincount(numbers, values) / np.bincount(numbers)
        if (np.diff(means) < _MIN_GAP * spacing).any():
            return {}
        lines.append(numbers.tolist())
    cells = dict(zip(layout.nodes, zip(lines[0], lines[1], strict=True), strict=True))
    return cells if len(set(cells.values())) == len(cells) else {}


def _diagram(layout: FigureLayout) -> tuple[list[str], str]:
    """Returns the commands that the preamble needs, and the environment."""
    if cause := obstacle(layout):
        remedy = "turn the option off for plain TikZ"
        raise UnrenderError(f"tikz-cd needs a figure of bare text on a grid, but {cause}; {remedy}")
    cells, pens = _cells(layout), Pens()
    entries = {cells[key]: _entry(placed, pens) for key, placed in layout.nodes.items()}
    for routed in layout.edges:
        assert routed.edge.source is not None
        entries[cells[routed.edge.source]] += f" \\arrow{bracketed(_arrow_options(routed, layout, cells, pens))}"
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), entry in sorted(entries.items()):
        rows[row][column] = entry
    lines = (r" \& ".join(row.get(column, "") for column in range(max(row) + 1)).split() for row in rows.values())
    body = " \\\\\n".join(f"  {' '.join(words)}" for words in lines)
    before = _doubts(layout) + definitions(body)
    if any(placed.has_empty_slot for placed in layout.nodes.values()):
        before.append("% type the missing text between the empty braces")
    names = [*packages(body), "tikz-cd"]
    options = [r"ampersand replacement=\&"]  # a beamer frame has read a plain & before tikz-cd can
    if layout.shared_styles:
        preamble = [f"\\usepackage{{{', '.join([*names, looks.STYLE_PACKAGE])}}}"]
    else:
        preamble = [f"\\usepackage{{{', '.join(names)}}}", looks.load_libraries(looks.LIBRARIES)]
        options += [f"/tikz/{option}" for option in (*pens.tip_declarations, *looks.declarations(pens.looks))]
    return preamble, "\n".join([*before, rf"\begin{{tikzcd}}{bracketed(options)}", body, "\\end{tikzcd}\n"])


def _doubts(layout: FigureLayout) -> list[str]:
    """A comment line for each doubtful part, since a row of the matrix holds several."""
    nodes, edges = (placed.node for placed in layout.nodes.values()), (routed.edge for routed in layout.edges)
    remarks = [(doubt_remark("node", node.doubtful, node.text_doubtful), node.id) for node in nodes]
    remarks += [(doubt_remark("arrow", e.doubtful, e.text_doubtful), f"{e.source} to {e.target}") for e in edges]
    return [f"{remark.strip()}: {name}" for remark, name in remarks if remark]


def _entry(placed: PlacedNode, pens: Pens) -> str:
    options, text = pens.fill(placed.paints.fill) + pens.text(placed.paints.text), mathematics(placed.lines)
    # At the start of a cell, a bracket, a star or a bar would be read as an option.
    text = text if text[:1].isalnum() or text.startswith("\\") else f"{{{text}}}"
    return f"|{bracketed(options)}| {text}" if options else text


def _arrow_options(routed: RoutedEdge, layout: FigureLayout, cells: Mapping[Id, _Cell], pens: Pens) -> list[str]:
    source, target = (key for key in routed.edge.ends if key is not None)
    down, right = (end - start for start, end in zip(cells[source], cells[target], strict=True))
    steps = "d" * down + "u" * -down + "r" * right + "l" * -right
    tail, head = ("filled" if kind == "open" else kind for kind in heads_of(routed.edge))
    tips = "".join(pens.tips((tail, head)))
    options = [steps] * bool(steps) + _course(routed, *(layout.nodes[key].node.box.centre for key in (source, target)))
    options += _USUAL_TIPS.get(tips, [tips]) + pens.line(routed.edge, routed.paint)
    places = (routed.caption, ""), (routed.tail_caption, " very near start"), (routed.head_caption, " very near end")
    options += [_label(caption, routed) + place for caption, place in places if caption]
    return options + pens.text(routed.text_paint)


def _course(routed: RoutedEdge, source: complex, target: complex) -> list[str]:
    """The options that take an arrow off the straight line between the centres of its nodes."""
    path = routed.whole_path
    if path.bend:
        return [f"bend {'left' if path.bend > 0 else 'right'}" + f"={abs(path.bend)}" * (abs(path.bend) != 30)]
    if path.angles:
        return ["loop, distance=2em"] * (source == target) + ["out={}, in={}".format(*path.angles)]
    offset = float(((path.polyline.mean() - source) / direction(target - source)).imag)
    side = "left" if offset < 0 else "right"
    if len(path.points) > 2:
        return [f"bend {side}"]
    return [f"shift {side}"] * (path.pinned_tail and abs(offset) > 0.02)


def _label(caption: Caption, routed: RoutedEdge) -> str:
    """A label stands to the left of its arrow, unless an apostrophe follows it."""
    line = routed.whole_path.polyline
    position, point = nearest_on(line, caption.box.centre)
    leg = min(int(position), len(line) - 2)
    is_right = ((caption.box.centre - point) / direction(line[leg + 1] - line[leg])).imag > 0
    text = mathematics(caption.lines)
    return (f'"{text}"' if text and not set(text) & set(',[]"=') else f'"{{{text}}}"') + "'" * bool(is_right)
