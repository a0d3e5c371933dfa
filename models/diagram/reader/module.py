"""PP-OCRv6's small recogniser as a torch module, with fewer classes, grey input, and heads for scripts."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.models.diagram.reader.alphabet import MAIN, RAISED

HEIGHT, STRIDE = 32, 8
"""Pixels: the height of a line, and the width of one step of the output."""
_WIDTH, _HEADS = 120, 8
_BLOCKS = (
    *((96, 96, True), (96, 96, False), (96, 96, False)),
    *((96, 192, False), *((192, 192, True), (192, 192, False)) * 3),
    *((192, 384, False), (384, 384, True), (384, 384, False)),
)
"""Each block's channels in and out, and whether it has squeeze-and-excitation."""
_FROZEN_BLOCKS = 3
"""The stem and these blocks find strokes, and would take a third of the time of a training step."""
_LOOKALIKES = {"∘": "o", "⟨": "(", "⟩": ")", "ℓ": "l", "¡": "i"}  # noqa: RUF001


class Logits(NamedTuple):
    main: Tensor
    """[line, step, 1 + len(MAIN)]"""
    lowered: Tensor
    """[line, step, 1]: whether the main row's character is a subscript."""
    raised: Tensor
    """[line, step, 1 + len(RAISED)]"""


class _Stem(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 48, 3, 2, 1)
        self.narrow, self.wide = nn.Conv2d(48, 24, 2), nn.Conv2d(24, 48, 2)
        self.down, self.last = nn.Conv2d(96, 48, 3, 2, 1), nn.Conv2d(48, 96, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = functional.pad(self.first(x).relu_(), (0, 1, 0, 1))
        branch = self.wide(functional.pad(self.narrow(x).relu_(), (0, 1, 0, 1))).relu_()
        return self.last(self.down(torch.cat([functional.max_pool2d(x, 2, 1), branch], 1)).relu_()).relu_()


class _Block(nn.Module):
    """A block that widens also halves the height."""

    def __init__(self, inputs: int, outputs: int, is_excited: bool) -> None:
        super().__init__()
        self.is_residual = inputs == outputs
        self.spatial = nn.Conv2d(inputs, inputs, 3, (1 if self.is_residual else 2, 1), 1, groups=inputs)
        self.excite = None
        if is_excited:
            squeeze, expand = nn.Conv2d(inputs, inputs // 4, 1), nn.Conv2d(inputs // 4, inputs, 1)
            self.excite = nn.Sequential(squeeze, nn.ReLU(), expand, nn.Hardsigmoid())
        self.mix = nn.Sequential(nn.Conv2d(inputs, 2 * inputs, 1), nn.GELU(), nn.Conv2d(2 * inputs, outputs, 1))

    def forward(self, x: Tensor) -> Tensor:
        x = self.spatial(x)
        if self.excite:
            x = x * self.excite(x.mean((2, 3), keepdim=True))
        return x + self.mix(x) if self.is_residual else self.mix(x)


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.qkv, self.out = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.mix = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.SiLU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.qkv(self.norm(x)).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.transpose(2, 3) * (_WIDTH // _HEADS) ** -0.5).softmax(3)
        x = x + self.out((weights @ value).transpose(1, 2).flatten(2))
        return x + self.mix(x)


class Recogniser(nn.Module):
    """The layers up to `main` are in the order of the stock file. The rest see each row of the features apart."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _Stem()
        self.blocks = nn.Sequential(*(_Block(*block) for block in _BLOCKS))
        self.skip, self.reduce = nn.Conv2d(384, _WIDTH, 1), nn.Conv2d(384, _WIDTH, 1)
        self.local = nn.Conv2d(_WIDTH, _WIDTH, (1, 7), padding=(0, 3), groups=_WIDTH)
        self.context = nn.Sequential(_Attention(), _Attention(), nn.LayerNorm(_WIDTH, eps=1e-6))
        self.main = nn.Linear(_WIDTH, 1 + len(MAIN))
        self.rows = nn.Conv2d(384, _WIDTH, (HEIGHT // 16, 2), (1, 2))
        self.scripts = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.GELU())
        self.lowered = nn.Linear(3 * _WIDTH, 1)
        self.raised = nn.Linear(3 * _WIDTH, 1 + len(RAISED))
        self.stem.requires_grad_(False)
        self.blocks[:_FROZEN_BLOCKS].requires_grad_(False)

    def forward(self, lines: Tensor) -> Logits:
        """`lines` is [line, 1, HEIGHT, column], from -1 for black to 1 for white, in whole steps."""
        features = self.blocks(self.stem(lines))
        pooled = functional.avg_pool2d(features, (HEIGHT // 16, 2))
        x = functional.silu(self.reduce(pooled))
        x = self.context(_as_steps(x + functional.silu(self.local(x)))) + _as_steps(functional.silu(self.skip(pooled)))
        both = torch.cat([x, self.scripts(_as_steps(self.rows(features)))], 2)
        return Logits(self.main(x), self.lowered(both), self.raised(both))

    def is_new(self, name: str) -> bool:
        """Whether the stock recogniser lacks that parameter."""
        return name.startswith(("rows.", "scripts.", "lowered.", "raised."))


def _as_steps(x: Tensor) -> Tensor:
    return x[:, :, 0].transpose(1, 2)


@torch.no_grad()
def from_stock(path: Path) -> Recogniser:
    """A module that reads as the stock file does, and sees no scripts yet."""
    stock, module = onnx.load(path), Recogniser()
    layers = [layer for layer in module.modules() if isinstance(layer, nn.Conv2d | nn.Linear | nn.LayerNorm)]
    *body, (weight, bias) = _stock_layers(stock)
    body[0] = body[0][0].sum(1, keepdim=True), body[0][1]
    for layer, values in zip(layers, body, strict=False):
        for parameter, value in zip(layer.parameters(), values, strict=True):
            parameter.copy_(value.reshape(parameter.shape))
    characters = next(entry.value for entry in stock.metadata_props if entry.key == "character").splitlines()
    classes = {character: index for index, character in enumerate(["", *characters, " "])}

    def rows_for(alphabet: str) -> tuple[Tensor, Tensor]:
        indices = [0, *(classes.get(character, classes[_LOOKALIKES.get(character, "*")]) for character in alphabet)]
        is_borrowed = torch.tensor([False, *(character not in classes for character in alphabet)])
        return weight[indices], bias[indices] - 3.0 * is_borrowed

    module.main.weight[:], module.main.bias[:] = rows_for(MAIN)
    module.raised.weight.zero_()
    module.raised.weight[:, :_WIDTH], module.raised.bias[:] = (0.5 * values for values in rows_for(RAISED))
    module.raised.bias[0] += 9
    module.lowered.weight.zero_()
    module.lowered.bias.fill_(-3)
    return module


def _stock_layers(stock: onnx.ModelProto) -> Iterator[tuple[Tensor, Tensor]]:
    """The weight and bias of each layer in turn, with any batch norm folded in."""
    tensors = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in stock.graph.initializer}
    aliases = {node.output[0]: node.input[0] for node in stock.graph.node if node.op_type == "Identity"}
    steps = [
        (node.op_type, found)
        for node in stock.graph.node
        if node.op_type in ("Conv", "MatMul", "Mul", "Add", "BatchNormalization")
        and (found := [tensors[key] for name in node.input if (key := aliases.get(name, name)) in tensors])
        and found[0].numel() > 1
    ]
    for (kind, (weight,)), (_, after) in zip(steps[::2], steps[1::2], strict=True):
        if len(after) == 1:
            yield weight.T if kind == "MatMul" else weight, after[0]
        else:
            gain, shift, mean, variance = after
            scale = gain / (variance + 1e-5).sqrt()
            yield weight * scale[:, None, None, None], shift - mean * scale
