"""The map encoder: a U-Net from a picture's planes to its dense maps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.models.common.layers import Conv
from unrender.models.common.muon import muon_matrices
from unrender.models.diagram import channels
from unrender.models.diagram.maps import BLANK_PAPER, FINE_CELL
from unrender.models.diagram.modules.map_losses import map_scores
from unrender.models.network import Batch


class MapEncoder(nn.Module):
    """It goes down to a 32nd of the picture and back to a quarter. `width` is the number of features at an eighth."""

    blank_paper: Tensor

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.register_buffer("blank_paper", torch.tensor(BLANK_PAPER, dtype=torch.float32), persistent=False)
        fine, middle, deep = width // 2, width * 3 // 2, width * 2
        self.stem = nn.Sequential(nn.Conv2d(2, fine, 6, FINE_CELL, 1), nn.ReLU(True), Conv(fine, fine), nn.ReLU(True))
        self.down = nn.ModuleList(
            [_downsample(fine, width, blocks), _downsample(width, middle, blocks), _downsample(middle, deep, blocks)]
        )
        self.up = nn.ModuleList([_Upsample(deep, middle), _Upsample(middle, width), _Upsample(width, fine)])
        self.middle = _ResidualBlock(middle)
        self.coarse = nn.Sequential(*(_ResidualBlock(width) for _ in range(blocks + 1)))
        self.fine = nn.Sequential(*(_ResidualBlock(fine) for _ in range(blocks - 1)))
        self.coarse_head = nn.Sequential(nn.Linear(width, deep), nn.ReLU(), nn.Linear(deep, channels.COARSE_COUNT))
        self.fine_head = nn.Conv2d(fine, channels.FINE_COUNT, 3, padding=1)
        with torch.no_grad():  # most cells hold nothing, so the inputs are sparse and the probabilities start low
            self.get_parameter("stem.0.weight").mul_(4)
            self.fine_head.weight.mul_(0.3)
            fine_bias, coarse_bias = self.get_parameter("fine_head.bias"), self.get_parameter("coarse_head.2.bias")
            fine_bias[channels.INK] = fine_bias[channels.DIVIDER] = -4
            fine_bias[channels.ENDS] = fine_bias[channels.PLATE_CORNERS] = fine_bias[channels.PLATE_BORDER] = -5.5
            coarse_bias[[channels.NODE_CENTRE, channels.TEXT_CENTRE]] = -4.5

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """From uint8 [batch, row, column, plane] to the fine and the coarse map, with channels last.

        The channels that stand for probabilities hold logits.
        """
        # The planes come first before the subtraction, since ONNX Runtime is slow to broadcast along a short last axis.
        levels = [self.stem((planes.permute(0, 3, 1, 2).float() - self.blank_paper[:, None, None]).div_(128))]
        for down in self.down:
            levels.append(down(levels[-1]))
        at_4, at_8, at_16, at_32 = levels
        features = self.middle(at_16 + self.up[0](at_32))
        features = self.coarse(at_8 + self.up[1](features))
        fine = self.fine_head(self.fine((at_4 + self.up[2](features)).relu_()))
        return fine.permute(0, 2, 3, 1).float(), self.coarse_head(features.permute(0, 2, 3, 1)).float()

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self, min_linear_side=1, min_conv_side=1, leave_out=[self.coarse_head[-1]])

    def scores(self, batch: Batch) -> dict[str, Tensor]:
        """Returns the score of each head, or none if the batch has no crops."""
        if "planes" not in batch:
            return {}
        fine, coarse = self(batch["planes"])
        return map_scores(fine, coarse, batch)


class _NormalizedReLU(nn.Module):
    """Normalizes each cell's features before a ReLU. Without that, the deep layers die before they are of use."""

    def forward(self, features: Tensor) -> Tensor:
        return functional.layer_norm(features.permute(0, 2, 3, 1), features.shape[1:2]).relu_().permute(0, 3, 1, 2)


class _ResidualBlock(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(Conv(width, width), _NormalizedReLU(), Conv(width, width, gain=0.2))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class _Upsample(nn.Module):
    """Doubles the resolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, 4 * outputs)

    def forward(self, features: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.linear(features.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), 2)


def _downsample(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    """Halves the resolution."""
    return nn.Sequential(Conv(inputs, outputs, 2), _NormalizedReLU(), *(_ResidualBlock(outputs) for _ in range(blocks)))
