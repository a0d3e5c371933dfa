"""Gives each label to the node or edge that it belongs to, and numbers the nodes in reading order."""

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Label, Node
from unrender.languages.diagram.outlines import distances
from unrender.languages.diagram.reading.ink import unit_of
from unrender.languages.diagram.routes import stroke_of

_REACH = 0.5
"""In units. A label further than this from every part stands alone."""


def detached(figure: Figure) -> Figure:
    """With every text as a label of its own, as the search writes it."""
    owned = [
        Label(each.text_box, each.text)
        for parts in (figure.nodes.values(), figure.edges)
        for each in parts
        if each.text_box
    ]
    nodes = {key: node._replace(text="", text_box=None) for key, node in figure.nodes.items()}
    return Figure(nodes, [edge._replace(text="", text_box=None) for edge in figure.edges], owned + figure.labels)


def attached(figure: Figure) -> Figure:
    """A part takes at most one label from outside, the nearest first. All the text within a node is one."""
    nodes, edges, outside = dict(figure.nodes), list(figure.edges), []
    for label in figure.labels:
        homes = [n for n in nodes.values() if n.shape != "plate" and n.box.overlap(label.box) > 0.6 * label.box.area]
        if homes:
            home = min(homes, key=lambda node: node.box.area)
            box = Box.around([*label.box.corners, *(home.text_box or label.box).corners])
            nodes[home.id] = home._replace(text_box=box, text="\n".join(filter(None, (home.text, label.text))))
        else:
            outside.append(label)
    unit, strokes = unit_of(figure), [stroke_of(edge, figure) for edge in edges]
    claims: list[tuple[float, int, Id | None, int]] = []
    for index, label in enumerate(outside):
        claims += [(_gap(label.box, node, unit), index, key, 0) for key, node in nodes.items()]
        x1, y1, x2, y2 = label.box
        rim = (np.linspace(x1, x2, 5) + 1j * np.linspace(y1, y2, 3)[:, None]).ravel()
        for number, stroke in enumerate(strokes):
            if label.box.gap(Box.around(stroke.tolist())) < _REACH * unit:
                away = distances(rim, stroke)
                claims.append((0.7 * away.min() + 0.2 * away[len(rim) // 2], index, None, number))
    left = dict(enumerate(outside))
    for gap, index, key, number in sorted(claims, key=lambda claim: claim[0]):
        owner = edges[number] if key is None else nodes[key]
        if gap < _REACH * unit and index in left and not (owner.text_box or owner.text):
            box, text = left.pop(index)
            if key is None:
                edges[number] = edges[number]._replace(text_box=box, text=text)
            else:
                nodes[key] = nodes[key]._replace(text_box=box, text=text)
    return Figure(nodes, edges, list(left.values()))


def renumbered(figure: Figure) -> Figure:
    """From 1, by rows or by columns, whichever way the figure is longer. Plates come last."""
    bounds, band = figure.bounds, unit_of(figure) / 2

    def place(node: Node) -> tuple[float, float]:
        centre = node.box.centre
        return (centre.imag, centre.real) if bounds.height > bounds.width else (centre.real, centre.imag)

    rows: list[list[Node]] = []
    for node in sorted(figure.nodes.values(), key=place):
        if not rows or place(node)[0] - place(rows[-1][0])[0] > band:
            rows.append([])
        rows[-1].append(node)
    order = [node for row in rows for node in sorted(row, key=lambda node: place(node)[1])]
    order.sort(key=lambda node: node.shape == "plate")
    ids = {node.id: number for number, node in enumerate(order, 1)}
    edges = [e._replace(source=None if e.source is None else ids[e.source], target=ids[e.target]) for e in figure.edges]
    return Figure(
        {ids[node.id]: node._replace(id=ids[node.id]) for node in order},
        sorted(edges, key=lambda edge: (edge.source or 0, edge.target)),
        sorted(figure.labels, key=lambda label: (label.box.y1, label.box.x1)),
    )


def _gap(box: Box, node: Node, unit: float) -> float:
    """A plate's text stands inside it, by its rim. That of a diamond more often belongs to one of its edges."""
    if node.shape != "plate":
        aside = min(abs((box.centre - node.box.centre).real), abs((box.centre - node.box.centre).imag))
        return box.gap(node.box) + 0.15 * aside + unit * (0.15 if node.shape == "diamond" else -0.1)
    x1, y1, x2, y2 = (a - b for a, b in zip(box, node.box, strict=True))
    return (
        max(min(x1, y1, -x2, -y2), 0) * 0.6 + 0.08 * unit
        if node.box.holds(box.centre)
        else 2 * box.gap(node.box) + 0.3 * unit
    )
