"""The encoder: from a picture's planes to the dense maps, with their losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from unrender.models.common.layers import Conv
from unrender.models.diagram import layout as at
from unrender.models.network import Batch


class _Activation(nn.Module):
    """A ReLU, after each cell's features are normalised. Without that, the deep layers die before they are of use."""

    def forward(self, features: Tensor) -> Tensor:
        return functional.layer_norm(features.permute(0, 2, 3, 1), features.shape[1:2]).relu_().permute(0, 3, 1, 2)


class _Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(Conv(width, width), _Activation(), Conv(width, width, gain=0.2))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class _Up(nn.Module):
    """Doubles the resolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, 4 * outputs)

    def forward(self, features: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.linear(features.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), 2)


def _down(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    return nn.Sequential(Conv(inputs, outputs, 2), _Activation(), *(_Residual(outputs) for _ in range(blocks)))


class Mapper(nn.Module):
    """Down to a 32nd of the picture and back to a quarter. `width` is the number of features at an eighth."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        fine, middle, deep = width // 2, width * 3 // 2, width * 2
        self.stem = nn.Sequential(nn.Conv2d(2, fine, 6, at.FINE, 1), nn.ReLU(True), Conv(fine, fine), nn.ReLU(True))
        self.down = nn.ModuleList(
            [_down(fine, width, blocks), _down(width, middle, blocks), _down(middle, deep, blocks)]
        )
        self.up = nn.ModuleList([_Up(deep, middle), _Up(middle, width), _Up(width, fine)])
        self.middle = _Residual(middle)
        self.coarse = nn.Sequential(*(_Residual(width) for _ in range(blocks + 1)))
        self.coarse_head = nn.Sequential(nn.Linear(width, deep), nn.ReLU(), nn.Linear(deep, at.COARSE_CHANNELS))
        self.fine_head = nn.Conv2d(fine, at.FINE_CHANNELS, 3, padding=1)
        with torch.no_grad():  # most cells hold nothing
            self.get_parameter("stem.0.weight").mul_(4)
            self.get_parameter("fine_head.weight").mul_(0.3)
            self.get_parameter("fine_head.bias")[at.INK] = -4
            self.get_parameter("fine_head.bias")[at.TIP :] = -5.5
            self.get_parameter("coarse_head.2.bias")[[at.NODE, at.TEXT]] = -4.5

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """From uint8 [batch, row, column, plane] to the fine and the coarse maps, with their channels last."""
        inputs = (planes.float() - planes.new_tensor([0, 128])).div_(128).permute(0, 3, 1, 2)
        levels = [self.stem(inputs)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = self.middle(levels[2] + self.up[0](levels[3]))
        features = self.coarse(levels[1] + self.up[1](features))
        fine = self.fine_head((levels[0] + self.up[2](features)).relu_())
        return fine.permute(0, 2, 3, 1).float(), self.coarse_head(features.permute(0, 2, 3, 1)).float()

    def hidden_matrices(self) -> list[Tensor]:
        last = self.get_parameter("coarse_head.2.weight")
        return [each for each in self.parameters() if each.ndim == 2 and each is not last]

    def scores(self, batch: Batch) -> dict[str, Tensor]:
        """The fields of a `Score` for each head. Each loss is 0 at its best."""
        fine, coarse = self(batch["planes"])
        on_fine = _Marks(fine, batch["fine"], batch["fine_weights"])
        on_coarse = _Marks(coarse[..., : at.NODE_BOX.start], batch["coarse"], batch["coarse_weights"])
        misses = (coarse - batch["coarse"]).abs() * batch["coarse_weights"]
        return {
            "node.centre": on_coarse.score(at.NODE, 3) + _loss(0.1 * on_coarse.losses[at.BODY]),
            "node.box": _loss(5 * misses[..., at.NODE_BOX].sum() + 0.5 * misses[..., at.SCALE].sum()),
            "node.shape": _choice(coarse, batch, at.SHAPE, 1.5) + _loss(0.5 * on_coarse.losses[at.ROUNDED]),
            "node.style": _choice(coarse, batch, at.STYLE, 2),
            "node.plate": on_fine.score(at.CORNERS, 0.4) + _loss(0.04 * on_fine.losses[at.RIM]),
            "edge.ink": on_fine.score(at.INK, 0.3),
            "edge.direction": on_fine.score(at.FORWARD, 0.15),
            "edge.solid": on_fine.score(at.DASHED, 0.1),
            "edge.ends": on_fine.score(slice(at.TIP, at.PLAIN_END + 1), 0.9),
            "label.box": on_coarse.score(at.TEXT, 0.8) + _loss(1.5 * misses[..., at.TEXT_BOX].sum()),
        }


class _Marks:
    """Channels that each say yes or no. A choice is a cell where the answer is clearly yes."""

    def __init__(self, logits: Tensor, values: Tensor, weights: Tensor) -> None:
        values, weights = values[..., : logits.shape[-1]], weights[..., : logits.shape[-1]]
        losses = functional.binary_cross_entropy_with_logits(logits, values, weights, reduction="none")
        soft = ((values > 1e-3) & (values < 1)).nonzero(as_tuple=True)
        entropy = weights[soft] * (torch.special.entr(values[soft]) + torch.special.entr(1 - values[soft]))
        self.losses = losses.sum((0, 1, 2)).index_add(0, soft[-1], entropy, alpha=-1)
        clear = (values > 0.9).nonzero(as_tuple=True)
        self._choices = torch.bincount(clear[-1], minlength=len(self.losses))
        self._right = torch.bincount(clear[-1][logits[clear] > 0], minlength=len(self.losses))

    def score(self, channels: int | slice, weight: float) -> Tensor:
        return torch.stack([each[channels].sum() for each in (weight * self.losses, self._right, self._choices)])


def _choice(maps: Tensor, batch: Batch, channels: slice, weight: float) -> Tensor:
    cells = batch["coarse_weights"][..., channels.start].nonzero(as_tuple=True)
    logits, wanted = maps[cells][:, channels], batch["coarse"][cells][:, channels].argmax(1)
    loss = (
        functional.cross_entropy(logits, wanted, reduction="none") * batch["coarse_weights"][cells][:, channels.start]
    )
    return torch.stack([weight * loss.sum(), (logits.argmax(1) == wanted).sum(), torch.ones_like(loss).sum()])


def _loss(loss: Tensor) -> Tensor:
    return loss * loss.new_tensor([1, 0, 0])
