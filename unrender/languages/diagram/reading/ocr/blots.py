"""The connected pieces of ink in a mask. A blot is a letter, a part of one, a joined word, or a drawing."""

import cv2
import numpy as np

from unrender.arrays import Array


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
        """Of each blot's pixels."""
        return np.bincount(self.ids[region], minlength=len(self) + 1)[1:] / self.area

    def mask(self, chosen: Array) -> Array:
        return np.append(False, chosen)[self.ids]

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
