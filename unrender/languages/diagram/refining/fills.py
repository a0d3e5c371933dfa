"""Measures and names what fills each node."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Node
from unrender.languages.diagram.outlines import inside, outline, resampled
from unrender.languages.diagram.refining.colour_names import Tint, evened, name_of
from unrender.languages.diagram.refining.picture import Picture, median

_RING_POINTS = 40
_INNER_RINGS = np.array([0.2, 0.45, 0.6, 0.72, 0.82])[:, None]
"""The inside of a node is sampled along its outline, shrunk by these factors."""
_MIN_PURITY = 0.25
_BLACK = 0.72
"""The strength from which a grey is black."""


class _Limits(NamedTuple):
    """The least `strength` of a grey fill, and the least `colourfulness` of any other."""

    grey: float
    colour: float


_IN_PRINT, _BY_HAND = _Limits(0.03, 0.035), _Limits(0.3, 0.12)
"""A shadow darkens and tints paper as a pale fill would."""


class Fill(NamedTuple):
    colour: Array
    """The usual colour inside the node, float [RGB]."""
    tint: Tint | None
    """Against the paper. It is None if the inside is like what surrounds the node."""
    is_bare: bool
    """Whether there is not even a faint tint, hatching or a scribble inside."""


def fill_of(node: Node, picture: Picture, by_hand: bool) -> Fill | None:
    """None for a node with no outline to fill, and for a plate in a photograph, across which the light changes."""
    if node.shape in UNOUTLINED_SHAPES or (node.shape == "plate" and picture.is_photo):
        return None
    within, around = (picture.colours_at(points) for points in _sample_points(node, picture.unit))
    colour, surround = median(within), median(around)
    limits = _BY_HAND if by_hand else _IN_PRINT
    unevenness = abs(within - colour).max(1) / max(surround.max(), 255 - surround.min())
    if by_hand and node.style == "filled" and not _shows(Tint.of(colour, surround), limits):
        colour = within.mean(0)  # hatching leaves more paper than ink
    elif node.style != "filled" and median(unevenness) > 0.3 * Tint.of(colour, surround).strength + 0.005:
        return Fill(colour, None, is_bare=False)  # the usual colour is only a blur of text and paper
    differs = _shows(Tint.of(colour, surround), limits)
    if picture.is_photo and differs:  # the edge of a shadow leaves one side like the inside
        differs = np.mean(abs(around - colour).max(1) < 0.4 * abs(surround - colour).max()) < 0.25
        differs &= picture.is_dark or colour.sum() < surround.sum()  # glare is no fill
    if not differs:
        is_like_surround = not _shows(Tint.of(colour, surround), _IN_PRINT)
        return Fill(colour, None, is_bare=is_like_surround and bool(np.mean(unevenness > 0.06) < 0.05))
    return Fill(colour, Tint.of(colour, surround if picture.is_photo else picture.paper), is_bare=False)


def fill_names(fills: list[Fill | None], picture: Picture, by_hand: bool) -> list[str | None]:
    """The name of each node's fill. A node in the paper's colour is white only if it stands on a filled plate."""
    limits = _BY_HAND if by_hand else _IN_PRINT
    names: list[str | None] = [None] * len(fills)
    chromas: dict[int, complex] = {}
    like_paper = []
    for index, fill in enumerate(fills):
        if not fill or not (tint := fill.tint):
            continue
        if not _shows(tint, limits):
            like_paper.append(index)
        elif _is_blanker_than_paper(fill.colour, picture):
            continue
        elif _is_colourful(tint, limits):
            chromas[index] = tint.chroma
        else:
            names[index] = "black" if tint.strength > _BLACK and not picture.is_dark else "grey"
    for index, chroma in zip(chromas, evened(list(chromas.values())), strict=True):
        names[index] = name_of(chroma)
    nodes = list(picture.figure.nodes.values())
    plates = [node.box for node, name in zip(nodes, names, strict=True) if name and node.shape == "plate"]
    for index in like_paper:
        box = nodes[index].box
        if any(plate.overlap(box) > 0.9 * box.area for plate in plates):
            names[index] = "white"
    return names


def _is_blanker_than_paper(colour: Array, picture: Picture) -> bool:
    """As a white node is on a tinted page, or a black one on a dark theme."""
    if picture.is_photo:
        return False
    return bool(colour.max() <= picture.paper.max() if picture.is_dark else colour.min() >= picture.paper.min())


def _shows(tint: Tint, limits: _Limits) -> bool:
    return tint.strength >= limits.grey or _is_colourful(tint, limits)


def _is_colourful(tint: Tint, limits: _Limits) -> bool:
    return tint.colourfulness >= limits.colour and tint.purity >= _MIN_PURITY


def _sample_points(node: Node, unit: float) -> tuple[Array, Array]:
    """Points inside the node, clear of its text if there is room, and points around it.

    A plate is sampled near its border, since other nodes and plates stand in its middle.
    """
    box, border = node.box, outline(node)
    ring = resampled(border, abs(np.diff(border)).sum() / _RING_POINTS)[:-1] - box.centre

    def grown(by: float) -> Array:
        return box.centre + ring.real * (1 + 2 * by / box.width) + 1j * ring.imag * (1 + 2 * by / box.height)

    margin = max(0.1 * unit, 4)
    around = np.concatenate([grown(margin), grown(1.6 * margin)])
    if node.shape == "plate":
        return np.concatenate([grown(-margin), grown(-1.6 * margin)]), around
    middle = ring.mean()
    within = (box.centre + middle + (ring - middle) * _INNER_RINGS).ravel()
    clear = within[~inside(within, node.text_box)] if node.text_box else within
    return clear if len(clear) > 0.3 * len(within) else within, around
