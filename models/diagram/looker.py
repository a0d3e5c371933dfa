"""A close look at one node, stretched to a square, which tells its shape and style.

The maps see a node from its centre, where a slanted side or a second ring is a few pixels among thousands.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from unrender.models.common.layers import Conv
from unrender.models.diagram import layout as at
from unrender.models.network import Batch

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.grammar import STYLES

_SIDE = 48
_FRAME = 1.3
"""The square shows this much of the node's width and height."""
_UNKNOWN = -100
_COMMON = ("ellipse", "box", "diamond")
_RARE_WEIGHT = 3


class Looker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers = [Conv(20, 32, 2), Conv(32, 32), Conv(32, 48, 2), Conv(48, 48, 2)]
        self.stem = nn.Conv2d(2, 20, 4, 2, 1)
        self.layers = nn.ModuleList(layers)
        self.hidden = nn.Linear(48 * (_SIDE // 16) ** 2, 96)
        self.sized = nn.Linear(2, 96)
        self.head = nn.Linear(96, at.LOOK_ROUNDED.stop)

    def forward(self, squares: Tensor, sizes: Tensor) -> Tensor:
        """From uint8 [node, row, column, plane], and the logarithms of width and height, to logits."""
        features = self.stem((squares.float() - squares.new_tensor([0, 128])).div_(48).permute(0, 3, 1, 2)).relu_()
        for layer in self.layers:
            features = layer(features).relu_()
        return self.head((self.hidden(features.flatten(1)) + self.sized(sizes - 3.5)).relu_()).float()

    def hidden_matrices(self) -> list[Tensor]:
        return [each for each in (*self.layers.parameters(), self.hidden.weight) if each.ndim == 2]

    @torch.no_grad()
    def look(self, planes: Array, boxes: Sequence[Box]) -> Array:
        """[box, logit], as the mean of two mirror images."""
        squares, sizes = (torch.from_numpy(each).to(self.head.bias.device) for each in _squares(planes, boxes))
        return ((self(squares, sizes) + self(squares.flip(2), sizes)) / 2).cpu().numpy()

    def scores(self, batch: Batch) -> dict[str, Tensor]:
        """The fields of a `Score` for each head."""
        logits, scores = self(batch["squares"], batch["square_sizes"]), {}
        heads = {"look.shape": at.LOOK_SHAPE, "look.style": at.LOOK_STYLE, "look.rounded": at.LOOK_ROUNDED}
        for (name, channels), wanted in zip(heads.items(), batch["looks"].T, strict=True):
            loss = functional.cross_entropy(logits[:, channels], wanted, ignore_index=_UNKNOWN, reduction="sum")
            right = (logits[:, channels].argmax(1) == wanted).sum()
            scores[name] = torch.stack([loss, right, (wanted != _UNKNOWN).sum()])
        return scores


def looks_of(planes: Array, figure: Figure, count: int, rng: np.random.Generator) -> dict[str, Array]:
    """What to learn from that many nodes, in boxes that are a little off. The rarer kinds are taken more often."""
    if not (solid := [node for node in figure.nodes.values() if node.shape != "plate"]):
        return {}
    weights = np.array([1 if node.shape in _COMMON and node.style == "plain" else _RARE_WEIGHT for node in solid])
    nodes = [solid[each] for each in rng.choice(len(solid), count, p=weights / weights.sum())]
    misses = rng.normal(0, 1, (count, 4)) * rng.uniform(0.01, 0.06, (count, 1))
    misses += rng.exponential(0.025, (count, 1)) * [1, 0, -1, 0]  # the maps cut off sharp tips
    boxes = [
        Box(*(node.box + miss * (2 * [node.box.width, node.box.height])).tolist())
        for node, miss in zip(nodes, misses, strict=True)
    ]
    squares, sizes = _squares(planes, boxes)
    mirrored = rng.random(count) < 0.5
    squares[mirrored] = squares[mirrored, :, ::-1]
    wanted = [
        (
            at.SOLID_SHAPES.index(node.shape),
            STYLES.index(node.style),
            int(node.rounded) if node.shape == "box" and node.rounded is not None else _UNKNOWN,
        )
        for node in nodes
    ]
    return {"squares": squares, "square_sizes": sizes, "looks": np.array(wanted)}


def _squares(planes: Array, boxes: Sequence[Box]) -> tuple[Array, Array]:
    """`planes` is [plane, row, column]."""
    squares = np.zeros((len(boxes), _SIDE, _SIDE, len(planes)), np.uint8)
    sizes = np.array([(box.width, box.height) for box in boxes], np.float32).reshape(-1, 2).clip(2, 2000)
    for square, box, size in zip(squares, boxes, (_FRAME * sizes).round().astype(int).tolist(), strict=True):
        centre = box.centre.real - 0.5, box.centre.imag - 0.5
        cut = np.dstack([cv2.getRectSubPix(plane, size, centre) for plane in planes])
        square[:] = cv2.resize(cut, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return squares, np.log(sizes)
