"""The encoder of a state, and the modules that answer questions about it."""

import torch
from torch import Tensor, nn
from unrender.models.network import Batch
from unrender.models.shape.evidence import FEATURES
from unrender.models.shape.questions import CONTROLS, NAMES, OPTIONS

_HEAD = 32
_OPTION_WIDTH = 64


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _table(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding(rows, width, _weight=0.2 * torch.randn(rows, width))


class _Block(nn.Module):
    """Tokens attend to `memory`, or else to one another."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.mlp = _mlp(width, 2 * width, width)

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> Tensor:
        own = self.norms[0](tokens)
        heard = own if memory is None else memory
        query, key, value = (
            each.unflatten(2, (-1, _HEAD)).transpose(1, 2)
            for each in (self.query(own), self.key(heard), self.value(heard))
        )
        # On a CPU, torch's fused attention takes ten times as long to train in bf16.
        attention = (query * _HEAD**-0.5 @ key.mT).softmax(3)
        tokens = tokens + self.out((attention @ value).transpose(1, 2).flatten(2))
        return tokens + self.mlp(self.norms[1](tokens))


class Encoder(nn.Module):
    """Gives 68 tokens: a summary, a profile along each axis, and a token for each cube of 8 x 8 x 8 voxels."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.patches = nn.Linear(2 * 4**3, width // 2)
        self.cubes = nn.Linear(8 * (width // 2), width)
        self.planes = nn.Linear(FEATURES, 8)
        self.profiles = nn.Linear(8 * OPTIONS, width)
        self.places = _table(68, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)

    def forward(self, batch: Batch) -> Tensor:
        # Four voxels in a row are moved as one word, which is several times quicker.
        words = batch["voxels"].view(torch.int32).view(-1, 2, 4, 2, 4, 4, 2, 4, 4, 2)
        patches = words.permute(0, 2, 5, 8, 3, 6, 9, 1, 4, 7).contiguous().view(torch.uint8).view(-1, 64, 8, 128)
        profiles = self.profiles(self.planes(batch["profiles"]).relu().flatten(2))
        cubes = self.cubes(self.patches(patches.to(profiles.dtype)).relu_().flatten(2))
        tokens = torch.cat([profiles.mean(1, keepdim=True), profiles, cubes], dim=1) + self.places.weight.to(
            cubes.dtype
        )
        for block in self.blocks:
            tokens = block(tokens)
        return self.norm(tokens)


class Transitions(nn.Module):
    """The control transition module, whose last choice is EOP, and the function transition under each control."""

    def __init__(self, width: int, writable: Tensor) -> None:
        """`writable` is bool [control, function]."""
        super().__init__()
        self.control = _mlp(width, width, len(CONTROLS) + 1)
        self.function = _mlp(width, width, writable.numel())
        self.writable: Tensor
        self.register_buffer("writable", writable, persistent=False)

    def forward(self, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities [state, control] and [state, control, function]."""
        functions = self.function(memory[:, 0]).float().unflatten(1, self.writable.shape)
        controls = self.control(memory[:, 0]).float()
        return controls.log_softmax(1), functions.masked_fill(~self.writable, -torch.inf).log_softmax(2)


class Parameters(nn.Module):
    """Each function has a module of its own, between a shared look at the state and a shared scorer of options."""

    def __init__(self, width: int, functions: int) -> None:
        super().__init__()
        self.functions, self.controls = _table(functions, width), _table(len(CONTROLS), width)
        self.names, self.answers = _table(len(NAMES), width), _table(1 + len(NAMES) * OPTIONS, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        self.own = nn.ModuleList(_mlp(width, width // 4, width) for _ in range(functions))
        self.wishes = nn.Linear(width, 3 * _OPTION_WIDTH + 3 * OPTIONS)
        self.options = nn.Linear(FEATURES, _OPTION_WIDTH)
        self.rivals = nn.Linear(_OPTION_WIDTH, _OPTION_WIDTH)
        self.mix = nn.Linear(_OPTION_WIDTH, _OPTION_WIDTH)

    def forward(self, memory: Tensor, batch: Batch) -> Tensor:
        """Log-probabilities [question, option]."""
        asked = self.functions(batch["functions"]) + self.controls(batch["controls"]) + self.names(batch["names"])
        asked = (asked + self.answers(batch["earlier"]).sum(1)).to(memory.dtype)
        seats = batch["states"], batch["seats"]
        tokens = memory.new_zeros(len(memory), int(seats[1].max()) + 1, memory.shape[2]).index_put_(seats, asked)
        tokens = tokens + memory[:, :1]
        for block in self.blocks:
            tokens = block(tokens, memory)
        context, order = self.norm(tokens[seats]), batch["functions"].argsort()
        groups = context[order].split(batch["functions"].bincount(minlength=len(self.own)).tolist())
        own = torch.cat([module(group) for module, group in zip(self.own, groups, strict=True) if len(group)])
        wishes = self.wishes(context + own[order.argsort()])
        first, second, weights, places, distances = wishes.split([_OPTION_WIDTH] * 3 + [OPTIONS, 2 * OPTIONS], dim=1)

        options = (self.options(batch["evidence"]) + first[:, None]).relu_()
        options = (self.mix(options) + (second + self.rivals(options.mean(1)))[:, None]).relu_()
        from_anchor = torch.arange(OPTIONS, device=memory.device) + OPTIONS - batch["anchors"][:, None]
        logits = (options * weights[:, None]).sum(2).float() + places + distances.gather(1, from_anchor)
        return logits.masked_fill(~batch["allowed"], -torch.inf).log_softmax(1)
