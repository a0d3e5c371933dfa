"""Guesses what a piece of unexplained ink is: a node, an edge or a text. Lengths are in the pixels of `Leftovers`."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.editing.connectors import connector_through
from unrender.languages.diagram.editing.enclosures import NEW_ID, enclosure_at
from unrender.languages.diagram.editing.leftovers import Leftovers
from unrender.languages.diagram.figure import Box, Edge, Label, Node
from unrender.languages.diagram.outlines import distances

_REACH = 12
"""How far from its ink a click may be."""
_MAX_TEXT_HEIGHT, _MIN_MARK, _MIN_NODE = 2.5, 0.4, 0.6
"""In usual node sizes. A longer mark is no letter, and a thinner node may be the room between a line and a word."""
_WORD_GAPS = 3, 11
_NEAR, _ON_LINE, _MAX_WINDING = 20, 3, 1.25


def proposals_at(leftovers: Leftovers, point: complex) -> list[Node | Edge | Label]:
    """The likeliest first. An arrow is offered in both directions."""
    if (pixel := leftovers.nearest(point, _REACH)) is None:
        return []
    node, connector = enclosure_at(leftovers, pixel), connector_through(leftovers, pixel)
    edge = connector.edge if connector else None
    words = Box.around(_marks_at(leftovers, pixel, _WORD_GAPS).tolist()).grown(1.5)
    nodes, edges = [node] if node else [], [edge] if edge else []
    if edge and edge.arrow and edge.source != edge.target:
        edges.append(edge._replace(source=edge.target, target=edge.source, points=edge.points[::-1]))
    is_text = words.height < _MAX_TEXT_HEIGHT * leftovers.unit
    texts: list[Node | Label] = [Label(words), Node(NEW_ID, "text", words, text_box=words)] if is_text else []
    if not connector or not (connector.is_whole or _is_on(leftovers, pixel, connector.line)):
        return [*nodes, *texts, *edges]
    is_thin = node and min(node.box.width, node.box.height) < _MIN_NODE * leftovers.unit
    return [*edges, *nodes, *texts] if is_thin or connector.edge.route == "loop" else [*nodes, *edges, *texts]


def _is_on(leftovers: Leftovers, pixel: complex, line: Array) -> bool:
    """Whether the ink there is that line: as one long mark, or as dashes with nothing else in their row."""

    def share_on_line(marks: Array) -> float:
        return float(np.mean(distances(marks[np.abs(marks - pixel) < _NEAR], line) < _ON_LINE))

    mark = _marks_at(leftovers, pixel, (1, 1))
    is_long = max(np.ptp(mark.real), np.ptp(mark.imag)) > _MIN_MARK * leftovers.unit
    near = line[np.abs(line - pixel) < _NEAR]
    is_direct = np.abs(np.diff(near)).sum() < _MAX_WINDING * abs(near[-1] - near[0]) if len(near) else False
    is_dash = is_direct and share_on_line(_marks_at(leftovers, pixel, _WORD_GAPS)) > 0.8
    return share_on_line(mark) > 0.6 if is_long else bool(is_dash)


def _marks_at(leftovers: Leftovers, pixel: complex, gaps: tuple[int, int]) -> Array:
    """The unexplained pixels that are joined to this one across gaps of that height and width."""
    groups = cv2.connectedComponents(cv2.dilate(leftovers.mask.view(np.uint8), np.ones(gaps, np.uint8)))[1]
    return leftovers.pixels[groups[leftovers.mask] == groups[int(pixel.imag), int(pixel.real)]]
