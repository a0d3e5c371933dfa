"""The shape network's torch modules and its losses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from unrender.arrays import Array
from unrender.models.common.layers import mlp
from unrender.models.common.scores import detached, loss_of, row_scores, summed_loss
from unrender.models.common.tensors import as_tensors
from unrender.models.network import Batch, Losses
from unrender.models.shape.features import OPTION_FEATURES
from unrender.models.shape.questions import CONTROLS, OPTIONS, QUESTION_NAMES, can_write

_ATTENTION_HEAD_WIDTH = 32
_OPTION_WIDTH = 64
_SUMMARY = 0
"""The place of the summary among a state's tokens."""
_TOKENS = 1 + 3 + 4**3
_TRANSITION_WEIGHT = 2


def _embedding(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding(rows, width, _weight=0.2 * torch.randn(rows, width))


class _AttentionBlock(nn.Module):
    """Tokens attend to `memory`, or else to one another."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.mlp = mlp(width, 2 * width, width)

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> Tensor:
        attention_norm, mlp_norm = self.norms
        own = attention_norm(tokens)
        attended = own if memory is None else memory
        query, key, value = (
            projected.unflatten(2, (-1, _ATTENTION_HEAD_WIDTH)).transpose(1, 2)
            for projected in (self.query(own), self.key(attended), self.value(attended))
        )
        # On a CPU, torch's fused attention takes ten times as long to train in bf16.
        attention = (query * _ATTENTION_HEAD_WIDTH**-0.5 @ key.mT).softmax(3)
        tokens = tokens + self.out((attention @ value).transpose(1, 2).flatten(2))
        return tokens + self.mlp(mlp_norm(tokens))


class ShapeEncoder(nn.Module):
    """Gives a state 68 tokens: a summary, a profile along each axis, and one for each cube of 8 x 8 x 8 voxels."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        self.patches = nn.Linear(2 * 4**3, width // 2)
        self.cubes = nn.Linear(8 * (width // 2), width)
        self.planes = nn.Linear(OPTION_FEATURES, 8)
        self.profiles = nn.Linear(8 * OPTIONS, width)
        self.places = _embedding(_TOKENS, width)
        self.blocks = nn.ModuleList(_AttentionBlock(width) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)

    def forward(self, batch: Batch) -> Tensor:
        """From the input of `state_arrays` to [state, token, width]."""
        # A cube is cut into 8 patches of 4 x 4 x 4 voxels, giving [state, cube, patch, voxel of either grid].
        # Four voxels in a row are moved as one word, which is several times quicker.
        words = batch["voxels"].view(torch.int32).view(-1, 2, 4, 2, 4, 4, 2, 4, 4, 2)
        patches = words.permute(0, 2, 5, 8, 3, 6, 9, 1, 4, 7).contiguous().view(torch.uint8).view(-1, 64, 8, 128)
        profiles = self.profiles(self.planes(batch["profiles"]).relu().flatten(2))
        cubes = self.cubes(self.patches(patches.to(profiles.dtype)).relu_().flatten(2))
        tokens = torch.cat([profiles.mean(1, keepdim=True), profiles, cubes], dim=1)
        tokens = tokens + self.places.weight.to(cubes.dtype)
        for block in self.blocks:
            tokens = block(tokens)
        return self.norm(tokens)


class ShapeTransition(nn.Module):
    """The control transition module, whose last choice is EOP, and the function transition under each control."""

    writable: Tensor
    """bool [control, function]."""

    def __init__(self, width: int, functions: Sequence[str]) -> None:
        super().__init__()
        writable = torch.tensor([[can_write(function, control) for function in functions] for control in CONTROLS])
        self.control = mlp(width, width, len(CONTROLS) + 1)
        self.function = mlp(width, width, writable.numel())
        self.register_buffer("writable", writable, persistent=False)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities [state, control] and [state, control, function]."""
        functions = self.function(tokens[:, _SUMMARY]).float().unflatten(1, self.writable.shape)
        controls = self.control(tokens[:, _SUMMARY]).float()
        return controls.log_softmax(1), functions.masked_fill(~self.writable, -torch.inf).log_softmax(2)


class ShapeParameters(nn.Module):
    """Answers questions. Each function has a module of its own, between shared attention and a shared option scorer.

    Stored weights fix the layers' names: `own` holds the functions' modules, `wishes` turns a question's context into
    the terms of its scorer, and `rivals` lets each option see the mean of all options.
    """

    def __init__(self, width: int, functions: int) -> None:
        super().__init__()
        self.functions, self.controls = _embedding(functions, width), _embedding(len(CONTROLS), width)
        self.names = _embedding(len(QUESTION_NAMES), width)
        self.answers = _embedding(1 + len(QUESTION_NAMES) * OPTIONS, width)
        self.blocks = nn.ModuleList(_AttentionBlock(width) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        self.own = nn.ModuleList(mlp(width, width // 4, width) for _ in range(functions))
        self.wishes = nn.Linear(width, 3 * _OPTION_WIDTH + 3 * OPTIONS)
        self.options = nn.Linear(OPTION_FEATURES, _OPTION_WIDTH)
        self.rivals = nn.Linear(_OPTION_WIDTH, _OPTION_WIDTH)
        self.mix = nn.Linear(_OPTION_WIDTH, _OPTION_WIDTH)

    def forward(self, tokens: Tensor, batch: Batch) -> Tensor:
        """From the states' tokens and `question_arrays` to log-probabilities [question, option]."""
        terms = self.wishes(self._context(tokens, batch)).split([_OPTION_WIDTH] * 3 + [OPTIONS, 2 * OPTIONS], dim=1)
        first_bias, second_bias, weights, bias_by_option, bias_by_distance = terms
        options = (self.options(batch["options"]) + first_bias[:, None]).relu_()
        options = (self.mix(options) + (second_bias + self.rivals(options.mean(1)))[:, None]).relu_()
        from_anchor = torch.arange(OPTIONS, device=tokens.device) + OPTIONS - batch["anchors"][:, None]
        logits = (options * weights[:, None]).sum(2).float() + bias_by_option + bias_by_distance.gather(1, from_anchor)
        return logits.masked_fill(~batch["allowed"], -torch.inf).log_softmax(1)

    def _context(self, tokens: Tensor, batch: Batch) -> Tensor:
        """[question, width]: each question attends to its state, and then goes through its function's module."""
        asked = self.functions(batch["functions"]) + self.controls(batch["controls"]) + self.names(batch["names"])
        asked = (asked + self.answers(batch["earlier"]).sum(1)).to(tokens.dtype)
        places = batch["states"], batch["slots"]
        queries = tokens.new_zeros(*batch["used_slots"].shape, tokens.shape[2]).index_put_(places, asked)
        queries = queries + tokens[:, _SUMMARY, None]
        for block in self.blocks:
            queries = block(queries, tokens)
        rows = {
            module: batch[name] for index, module in enumerate(self.own) if (name := f"questions_of.{index}") in batch
        }
        context, order = self.norm(queries[places]), batch["functions"].argsort()
        groups = context[order].split(list(map(len, rows.values())))
        own = torch.cat([module(group) for module, group in zip(rows, groups, strict=True)])
        return context + own[order.argsort()]


class ShapeLayers(NamedTuple):
    encoder: ShapeEncoder
    transitions: ShapeTransition
    arguments: ShapeParameters


def shape_losses(layers: ShapeLayers, function_names: Sequence[str], batch: Batch) -> Losses:
    """Takes a batch of `ShapeBatches`."""
    tokens, kind_shares = layers.encoder(batch), batch["kind_shares"]
    controls, functions = layers.transitions(tokens)
    at_eop = kind_shares.sum((1, 2)) == 0
    control_shares = torch.cat([kind_shares.sum(2), at_eop[:, None]], dim=1)
    heads = {
        "transition.control": _divergence_scores(controls, control_shares).sum(0),
        "transition.function": _divergence_scores(functions.flatten(0, 1), kind_shares.flatten(0, 1)).sum(0),
    }
    total = _TRANSITION_WEIGHT * summed_loss(heads)
    if "answer_shares" in batch:
        scores = _divergence_scores(layers.arguments(tokens, batch), batch["answer_shares"])
        total = total + loss_of(scores).sum()
        by_function = scores.new_zeros(len(function_names), scores.shape[1])
        by_function.index_add_(0, batch["functions"], scores.detach())
        heads |= {f"{name}.parameters": score for name, score in zip(function_names, by_function, strict=True)}
    return Losses(total / batch["size"], detached(heads))


def _divergence_scores(log_probabilities: Tensor, shares: Tensor) -> Tensor:
    """Scores [row, field], from [row, option]. A row's loss is its KL divergence times the sum of its shares."""
    good, weights = shares > 0, shares.sum(1, keepdim=True)
    terms = torch.xlogy(shares, shares / weights.clamp(min=1e-9)) - shares * log_probabilities.masked_fill(~good, 0)
    right = good.gather(1, log_probabilities.argmax(1, keepdim=True))[:, 0]
    return row_scores(terms.sum(1), right, counted=good.any(1))


class ShapeTorchInference:
    """A `ShapeInference` on the CPU."""

    def __init__(self, layers: ShapeLayers) -> None:
        self._layers = layers

    @torch.inference_mode()
    def encode_states(self, inputs: Mapping[str, Array]) -> Array:
        return self._layers.encoder(as_tensors(inputs)).numpy()

    @torch.inference_mode()
    def transition_probabilities(self, tokens: Array) -> tuple[Array, Array]:
        controls, functions = self._layers.transitions(torch.from_numpy(tokens))
        return controls.double().exp().numpy(), functions.double().exp().numpy()

    @torch.inference_mode()
    def answer_log_probabilities(self, tokens: Array, questions: Mapping[str, Array]) -> Array:
        return self._layers.arguments(torch.from_numpy(tokens), as_tensors(questions)).numpy()
