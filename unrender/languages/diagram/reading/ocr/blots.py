"""The connected pieces of ink in a mask. A blot is a letter, a part of one, a joined word, or a drawing."""

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box


class Blots:
    """Each array but `ids` has one value for each blot."""

    def __init__(self, mask: Array) -> None:
        _, ids, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=8)
        self.ids: Array = ids
        """[row, column]: 0 for paper, or else 1 more than the blot's index."""
        self.x1, self.y1, self.width, self.height, self.area = stats[1:].T
        self.x2, self.y2 = self.x1 + self.width, self.y1 + self.height
        self.extent = np.maximum(self.width, self.height)
        self.x, self.y = (self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2

    def __len__(self) -> int:
        return len(self.area)

    def share_in(self, region: Array) -> Array:
        """Of each blot's pixels. `region` is a mask of pixels, or of rows."""
        return np.bincount(self.ids[region].ravel(), minlength=len(self) + 1)[1:] / self.area

    def mask(self, chosen: Array) -> Array:
        return np.append(False, chosen)[self.ids]

    def box(self, chosen: Array) -> Box:
        """Around the chosen blots, of which there must be one."""
        return Box(self.x1[chosen].min(), self.y1[chosen].min(), self.x2[chosen].max(), self.y2[chosen].max())

    def gaps(self, heading: complex = 1) -> tuple[Array, Array, Array]:
        """[from, to]: the gaps along and across a line of text with that heading, and whether the two are in line."""
        if heading == 1:
            x1, y1, x2, y2 = self.x1, self.y1, self.x2, self.y2
        else:
            ys, xs = self.ids.nonzero()
            points = ((xs + 1j * ys) / heading)[self.ids[ys, xs].argsort()]
            starts = self.area.cumsum() - self.area
            x1, y1, x2, y2 = (
                end.reduceat(v, starts) for end in (np.minimum, np.maximum) for v in (points.real, points.imag)
            )
        along, across = np.maximum(x1[:, None] - x2, x1 - x2[:, None]), np.maximum(y1[:, None] - y2, y1 - y2[:, None])
        return along, across, across < -0.3 * np.minimum((y2 - y1)[:, None], y2 - y1)

    def letter_height(self, chosen: Array | None = None) -> float:
        """The height of a usual letter among the chosen blots, of which there must be one. Specks count little."""
        heights, areas = (values if chosen is None else values[chosen] for values in (self.height, self.area))
        order = heights.argsort()
        weights = np.sqrt(areas[order] * heights[order])
        weights = np.minimum(weights, 2 * np.percentile(weights, 75)).cumsum()
        return float(heights[order][np.searchsorted(weights, weights[-1] / 2)])

    def are_broad(self, among: Array, breadth: float) -> Array:
        """Those of `among` that fit into no narrower strip, at any angle, as a piece of a line or an arc would."""
        found = np.zeros(len(self), bool)
        for index in np.flatnonzero(among).tolist():
            found[index] = min(cv2.minAreaRect(np.argwhere(self._own(index)).astype(np.int32))[1]) > breadth
        return found

    def are_thin(self, among: Array, depth: float, percentile: float) -> Array:
        """Those of `among` whose columns are no deeper than that, up to that percentile."""
        found = np.zeros(len(self), bool)
        for index in np.flatnonzero(among).tolist():
            own = self._own(index)
            found[index] = np.percentile(len(own) - own[::-1].argmax(0) - own.argmax(0), percentile) < depth
        return found

    def _own(self, index: int) -> Array:
        return self.ids[self.y1[index] : self.y2[index], self.x1[index] : self.x2[index]] == index + 1


def grown(mask: Array, pixels: int) -> Array:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool)
