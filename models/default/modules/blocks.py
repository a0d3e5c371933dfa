"""What the lattice encoders and the plain encoder are both made of."""

from torch import Tensor, nn

from unrender.models.common.layers import Conv


class ResidualBlock(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.first = Conv(width, width, dilation=dilation)
        self.second = Conv(width, width, gain=0.2)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.second(self.first(features).relu_())


def residual_blocks(width: int, count: int) -> list[nn.Module]:
    """Every second block is dilated, so that it reaches further."""
    return [ResidualBlock(width, dilation=1 + index % 2) for index in range(count)]


def patches(planes: Tensor, side: int) -> Tensor:
    """Cuts uint8 [batch, channel, row, column] into floats from 0 to 1 [batch, row / side, column / side, pixel]."""
    tiles = planes.unflatten(3, (-1, side)).unflatten(2, (-1, side))
    return tiles.permute(0, 2, 4, 1, 3, 5).flatten(3).float().div_(255)
