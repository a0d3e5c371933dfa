"""The value's layers and losses."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.arrays import Array
from unrender.models.common.layers import Conv
from unrender.models.common.scores import head_score
from unrender.models.common.tensors import without_autocast

_STYLES = 8
_LOGIT_SCALE = 8
"""A style may all but rule out an option, and its logits must get that far at the learning rate of the other layers."""
_CELL_SCALE = 0.25
"""It keeps the sum over a window's cells as quick to learn as a single score."""


class Styles(nn.Module):
    """Says how much likelier a program's options are together than each by itself, as when all lines are arrows.

    A program has one of a few styles, and a style gives each option a probability. The policy already knows how common
    each option is, so that is divided out, and a call more or less costs nothing in itself.
    """

    def __init__(self, categories: Sequence[int]) -> None:
        super().__init__()
        numbers = torch.tensor(categories)
        self.same_category = nn.Buffer((numbers[:, None] == numbers).float(), persistent=False)
        self.shares = nn.Parameter(torch.zeros(_STYLES))
        self.options = nn.Parameter(0.001 * torch.randn(_STYLES + 1, len(categories)))
        """[style, option]. The last row is for all programs together."""

    def log_probabilities(self, counts: Tensor) -> tuple[Tensor, Tensor]:
        """From [..., option] to two of [...]: with styles, and with each option taken by itself."""
        with without_autocast(counts.device):
            logits = _LOGIT_SCALE * self.options
            totals = logits.exp() @ self.same_category
            rows = counts @ (logits - totals.log()).T
            return (rows[..., :-1] + self.shares.log_softmax(0)).logsumexp(-1), rows[..., -1]

    def forward(self, counts: Tensor) -> Tensor:
        together, apart = self.log_probabilities(counts)
        return together - apart

    def head(self, counts: Tensor) -> Tensor:
        """From [pair, right or wrong, option]. It learns from the right programs, and is scored on the pairs."""
        together, apart = self.log_probabilities(counts)
        losses = -(together + apart)[:, 0] / counts[:, 0].sum(1).clamp(min=1)
        return _pair_score(losses.sum(), together - apart)


class ValueLayers(nn.Module):
    """A picture's score is a sum over its cells, each of which sees fewer pixels than a window holds.

    What two programs draw alike therefore cancels, and the layers can learn from small windows on the rest.
    """

    def __init__(self, channels: int, categories: Sequence[int], width: int) -> None:
        super().__init__()
        convolutions = (
            Conv(4 * channels, width, gain=2.0),
            Conv(width, 2 * width, stride=2),
            Conv(2 * width, 2 * width),
            Conv(2 * width, 4 * width, stride=2),
        )
        self.cells = nn.Sequential(*(layer for conv in convolutions for layer in (conv, nn.ReLU(inplace=True))))
        self.hidden = nn.Linear(4 * width, 4 * width)
        self.picture = nn.Linear(4 * width, 1, bias=False)
        self.styles = Styles(categories)
        nn.init.zeros_(self.picture.weight)  # an untrained value leaves the search as it is

    def score_pictures(self, planes: Tensor) -> Tensor:
        """From uint8 [program, channel, row, column] to [program]."""
        patches = functional.pixel_unshuffle(planes, 2).contiguous(memory_format=torch.channels_last)
        features = self.hidden(self.cells(patches.float().div_(255)).permute(0, 2, 3, 1)).relu()
        with without_autocast(planes.device):  # only small differences between these sums matter
            return _CELL_SCALE * self.picture(features.float().sum((1, 2)))[:, 0]

    def heads(self, windows: Tensor, counts: Tensor) -> dict[str, Tensor]:
        """The scores on a batch of `ValueBatches`."""
        scores = self.score_pictures(windows.flatten(0, 1)).unflatten(0, (-1, 2))
        loss = functional.softplus(scores[:, 1] - scores[:, 0]).sum()
        return {"value.picture": _pair_score(loss, scores), "value.style": self.styles.head(counts)}


def _pair_score(loss: Tensor, scores: Tensor) -> Tensor:
    """From [pair, right or wrong]. A pair that scores alike is no choice."""
    margins = scores[:, 0] - scores[:, 1]
    return head_score(loss, (margins > 0).sum(), (margins != 0).sum())


class ValueTorchInference:
    """`ValueInference` by torch."""

    def __init__(self, layers: ValueLayers) -> None:
        self._layers = layers

    @torch.inference_mode()
    def score_pictures(self, planes: Array) -> Array:
        return self._layers.score_pictures(self._tensor(planes)).cpu().numpy()

    @torch.inference_mode()
    def score_style(self, counts: Array) -> Array:
        return self._layers.styles(self._tensor(counts)).cpu().numpy()

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._layers.picture.weight.device)
