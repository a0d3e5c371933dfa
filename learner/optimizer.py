"""Muon for a network's hidden matrices, and AdamW for its other parameters."""

import math
from collections import defaultdict
from collections.abc import Mapping

import torch
from torch import Tensor
from unrender.learner.config import LearnerConfig
from unrender.models.network import Network, Weights

_MOMENTUM = 0.9


class Optimizer:
    """Parameters with no gradient stay as they are, with their state.

    `torch.optim.Muon` would work in bf16 on every CPU, one matrix at a time. Here the precision is the learner's and
    matrices of one shape go together.
    """

    def __init__(self, network: Network, config: LearnerConfig, dtype: torch.dtype) -> None:
        self._config = config
        self._dtype = dtype
        hidden = set(network.hidden_matrices()) if config.matrix_learning_rate else set()
        self._matrices = {name: each for name, each in network.named_parameters() if each in hidden}
        self._others = {name: each for name, each in network.named_parameters() if each not in hidden}
        self._momenta = {name: torch.zeros_like(each) for name, each in self._matrices.items()}
        self._adam = torch.optim.AdamW(self._others.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """`rate` is a share of the peak learning rates."""
        self._adam.param_groups[0]["lr"] = rate * self._config.learning_rate
        self._adam.step()
        rate *= self._config.matrix_learning_rate
        by_shape = defaultdict(list)
        for name, matrix in self._matrices.items():
            if matrix.grad is not None:
                momentum = self._momenta[name].lerp_(matrix.grad, 1 - _MOMENTUM)
                by_shape[matrix.shape].append((matrix, matrix.grad.lerp(momentum, _MOMENTUM)))
        for shape, pairs in by_shape.items():
            updates = _orthogonalized(torch.stack([direction for _, direction in pairs]), self._dtype)
            for (matrix, _), update in zip(pairs, updates, strict=True):
                # The factor makes the update as large as a typical one of AdamW.
                matrix.mul_(1 - rate * self._config.weight_decay).sub_(update, alpha=0.2 * rate * math.sqrt(max(shape)))

    def state(self) -> Weights:
        """Arrays named `parameter/part`."""
        tensors = {f"{name}/momentum": each for name, each in self._momenta.items()}
        for name, parameter in self._others.items():
            tensors |= {f"{name}/{part}": each for part, each in self._adam.state.get(parameter, {}).items()}
        return {name: each.cpu().numpy().copy() for name, each in tensors.items()}

    def load_state(self, state: Mapping[str, object]) -> None:
        """A parameter that has changed from one method to the other starts afresh."""
        for key, array in state.items():
            name, part = key.split("/")
            if part == "momentum" and name in self._momenta:
                self._momenta[name].copy_(torch.tensor(array))
            elif part != "momentum" and name in self._others:
                self._adam.state[self._others[name]][part] = torch.tensor(array, device=self._others[name].device)


def _orthogonalized(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Brings all singular values near 1 by Newton-Schulz iteration, with the coefficients of Jordan et al.'s Muon."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalized(matrices.mT, dtype).mT
    result = (matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)).to(dtype)
    # The momentum of an idle unit decays into denormal numbers, which slow a CPU many times over.
    result = result.masked_fill(result.abs() < 1e-8, 0)
    for _ in range(5):
        gram = result @ result.mT
        result = torch.baddbmm(result, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445)
    return result.float()
