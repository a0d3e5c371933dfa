"""Takes out the doubtful nodes that the rest of a figure speaks against."""

import numpy as np

from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.reading.ink import unit_of
from unrender.languages.diagram.routes import route_of, stroke_of

_HEAD_SIZE = 0.3
"""Of the usual node."""


def refined(figure: Figure) -> Figure:
    return _without_strays(_without_arrowheads(figure))


def _without_strays(figure: Figure) -> Figure:
    """Where the sure nodes are mostly joined, a doubtful one that is not is a letter, a hole or a blot."""
    joined = {end for edge in figure.edges for end in edge[:2]}
    solid = [node for node in figure.nodes.values() if node.shape != "plate"]
    strays = {node.id for node in solid if node.doubtful and node.id not in joined}
    sure = {node.id for node in solid if not node.doubtful}
    if 2 * len(sure & joined) <= len(sure):
        return figure
    return figure._replace(nodes={key: node for key, node in figure.nodes.items() if key not in strays})


def _without_arrowheads(figure: Figure) -> Figure:
    """Some draw each leg of an elbow as an arrow. A doubtful dot with one arrow in and one out is such a head."""
    unit = unit_of(figure)
    for dot in list(figure.nodes.values()):
        if not dot.doubtful or dot.box.area**0.5 > _HEAD_SIZE * unit:
            continue
        into, out = ([edge for edge in figure.edges if edge[end] == dot.id] for end in (1, 0))
        if len(into) != 1 or len(out) != 1 or into[0].source == out[0].target or not (into[0].arrow and out[0].arrow):
            continue
        stroke = np.concatenate([stroke_of(edge, figure) for edge in into + out])
        route, points = route_of(resampled(stroke, 0.1 * unit), unit)
        whole = into[0]._replace(target=out[0].target, route=route, points=points, doubtful=True)
        figure = figure._replace(
            nodes={key: node for key, node in figure.nodes.items() if key != dot.id},
            edges=[*(edge for edge in figure.edges if dot.id not in edge[:2]), whole],
        )
    return figure
