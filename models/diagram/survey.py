"""Runs the encoder over a whole picture, at the scale that suits it."""

import math

import cv2
import numpy as np
import torch
from torch import Tensor
from unrender.models.diagram import layout as at
from unrender.models.diagram.layout import Maps
from unrender.models.diagram.looker import Looker
from unrender.models.diagram.mapper import Mapper
from unrender.models.diagram.spotting import ends, solid_nodes
from unrender.models.diagram.targets import BARE

from unrender.arrays import Array
from unrender.languages.diagram.figure import Figure, Node
from unrender.languages.diagram.outlines import inside
from unrender.languages.diagram.reading.ink import UNIT, planes_of, scaled, unit_of

_FIRST_PIXELS = (300_000, 35_000, 800_000)
"""The sizes that it starts from, one after another until it sees a diagram."""
_CONVINCING = (4.0, 1.0, 0.0)
_MOST_PIXELS = 3_500_000
_MIRRORED_PIXELS = 2_600_000
"""Mirror images are added until this many have been read."""
_MIRRORS = ((False, False), (True, True), (True, False), (False, True))
_CLOSE_ENOUGH = 0.12


def survey(mapper: Mapper, looker: Looker, greys: Array) -> Maps:
    """At the scale where it sees most of a diagram, averaged over mirror images."""
    views: dict[View, float] = {}
    for pixels, enough in zip(_FIRST_PIXELS, _CONVINCING, strict=True):
        view = _focused(mapper, greys, math.sqrt(pixels / greys.size), list(views))
        views[view] = _promise(view.maps())
        if max(views.values()) >= enough:
            break
    view = max(views, key=views.__getitem__)
    for mirror in _MIRRORS[1 : int(_MIRRORED_PIXELS / (greys.size * view.scale**2))]:
        view.add(*mirror)
    return view.looked_at(looker)


def _focused(mapper: Mapper, greys: Array, scale: float, known: list["View"]) -> "View":
    """It looks again until the nodes have the size that it knows best."""
    largest = min(math.sqrt(_MOST_PIXELS / greys.size), _MOST_PIXELS / at.DEEPEST / 4 / max(greys.shape))
    seen = [View(mapper, greys, min(scale, largest))]
    for _ in range(3):
        scale = min(seen[-1].scale / _oversize(seen[-1].maps()), largest)
        for view in (*known, *seen):
            if abs(math.log(scale / view.scale)) < _CLOSE_ENOUGH:
                return view
        seen.append(View(mapper, greys, scale))
    return seen[-1]


def _sighted(maps: Maps) -> list[tuple[Node, float, float]]:
    """Each node with its heat, and with that of the strongest end of a connector beside it."""
    points = ends(maps)
    heats = maps.at(points)[:, at.TIP : at.PLAIN_END + 1].sum(1)
    return [(node, heat, heats[inside(points, node.box.grown(6))].max(initial=0)) for node, heat in solid_nodes(maps)]


def _promise(maps: Maps) -> float:
    """About the number of sure nodes. Those with no connector count for little, as do letters seen too close."""
    return float(sum(heat**3 * min(0.3 + 1.5 * end, 1) for _, heat, end in _sighted(maps)))


def _oversize(maps: Maps) -> float:
    """By the sure nodes, joined ones if there are any. The map of scale tells only when they are far too large."""
    weights, guesses = maps.coarse[..., at.BODY].ravel(), maps.coarse[..., at.SCALE].ravel()
    guess = math.exp(np.clip(np.average(guesses, weights=weights**4 + 1e-12), -1.5, 1.5))
    sure = [(node, end) for node, heat, end in _sighted(maps) if heat > 0.3]
    joined = [node for node, end in sure if end > 0.2]
    nodes = joined if len(joined) > max(1, len(sure) / 3) else [node for node, _ in sure]
    if len(nodes) < 2 or guess > 1.7:
        return guess
    # Where half are large and half are small, one missed node would swing the median.
    small, usual = np.sqrt(np.percentile([node.box.area for node in nodes], (25, 50)))
    return unit_of(Figure({node.id: node for node in nodes}, [], [])) / UNIT * min(max(1.6 * small / usual, 0.7), 1)


class View:
    """A picture at one scale, with the sum of its maps in the mirrors so far."""

    def __init__(self, mapper: Mapper, greys: Array, scale: float) -> None:
        self._mapper = mapper
        self.scale = scale
        planes = self._unpadded = planes_of(scaled(greys, scale))
        rows, columns = planes.shape[1:]
        padded = np.full((rows + -rows % at.DEEPEST, columns + -columns % at.DEEPEST, 2), BARE, np.uint8)
        padded[:rows, :columns] = planes.transpose(1, 2, 0)
        self._planes = torch.from_numpy(padded).to(next(mapper.parameters()).device)
        self._darkest = cv2.dilate(padded[..., 0].copy(), np.ones((6, 6), np.uint8))[
            2 :: at.FINE, 2 :: at.FINE
        ] / np.float32(200)
        self._seen: list[tuple[Tensor, Tensor]] = []
        self.add(False, False)

    @torch.no_grad()
    def add(self, across: bool, down: bool) -> None:
        flipped = [0] * down + [1] * across
        fine, coarse = (each[0].flip(flipped) for each in self._mapper(self._planes.flip(flipped)[None]))
        for axis, is_flipped in enumerate((across, down)):
            if is_flipped:
                coarse[..., [at.NODE_BOX.start + axis, at.TEXT_BOX.start + axis]] *= -1
                fine[..., at.CORNERS] = fine[..., at.CORNERS][..., [each ^ (1 + axis) for each in range(4)]]
                fine[..., [1, 3, 5, 7]] = fine[..., [3, 1, 7, 5]]
                fine[..., at.FORWARD] *= fine.new_tensor([1, -1, -1, -1] if axis else [-1, 1, 1, 1])
        coarse[..., : at.NODE_BOX.start].sigmoid_()
        self._seen.append((fine.sigmoid_(), coarse))

    def maps(self) -> Maps:
        fine, coarse = (torch.stack(each).mean(0).cpu().numpy() for each in zip(*self._seen, strict=True))
        return Maps(np.dstack([fine, self._darkest]), coarse, self.scale)

    def looked_at(self, looker: Looker) -> Maps:
        maps = self.maps()
        return maps._replace(looks=looker.look(self._unpadded, [node.box for node, _ in solid_nodes(maps)]))
