"""Muon for a network's hidden matrices, and AdamW for its other parameters."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from unrender.arrays import Array
from unrender.learner.config import LearnerConfig
from unrender.models.network import Network, Weights

_MOMENTUM = 0.9


class Optimizer:
    """A parameter that has no gradient in a step is left as it is, and so is its state.

    `torch.optim.Muon` would compute in bf16 on every CPU, one matrix at a time. This one computes in `dtype`, and
    handles all matrices of one shape together.
    """

    def __init__(self, network: Network, config: LearnerConfig, dtype: torch.dtype) -> None:
        self._config = config
        self._dtype = dtype
        hidden = set(network.hidden_matrices()) if config.matrix_learning_rate else set()
        parameters = dict(network.named_parameters())
        self._muon_matrices = {name: parameter for name, parameter in parameters.items() if parameter in hidden}
        self._adam_parameters = {name: parameter for name, parameter in parameters.items() if parameter not in hidden}
        self._momenta = {name: torch.zeros_like(matrix) for name, matrix in self._muon_matrices.items()}
        self._adam = torch.optim.AdamW(self._adam_parameters.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Updates the parameters from their gradients. `rate` is a share of the two peak learning rates."""
        self._adam.param_groups[0]["lr"] = rate * self._config.learning_rate
        self._adam.step()
        self._muon_step(rate * self._config.matrix_learning_rate)

    def state(self) -> Weights:
        """Returns a copy of the state. Its arrays are named `PARAMETER/momentum`, or `PARAMETER/` and AdamW's key."""
        tensors = {f"{name}/momentum": momentum for name, momentum in self._momenta.items()}
        for name, parameter in self._adam_parameters.items():
            tensors |= {f"{name}/{key}": tensor for key, tensor in self._adam.state.get(parameter, {}).items()}
        return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}

    def load_state(self, state: Mapping[str, Array]) -> None:
        """Restores a result of `state`. A parameter starts afresh if it has since grown, or changed its optimizer."""
        shapes = {name: parameter.shape for name, parameter in (self._muon_matrices | self._adam_parameters).items()}
        sized = {name: np.shape(array) for name, array in state.items() if np.ndim(array)}
        grown = {name.split("/")[0] for name, shape in sized.items() if shape != shapes.get(name.split("/")[0])}
        for full_name, array in state.items():
            name, key = full_name.split("/")
            if name in grown:
                continue
            if key == "momentum" and name in self._momenta:
                self._momenta[name].copy_(torch.tensor(array))
            elif key != "momentum" and name in self._adam_parameters:
                parameter = self._adam_parameters[name]
                self._adam.state[parameter][key] = torch.tensor(array, device=parameter.device)

    def _muon_step(self, learning_rate: float) -> None:
        """Moves each matrix along its orthogonalized Nesterov momentum, with decoupled weight decay."""
        by_shape = defaultdict(list)
        for name, matrix in self._muon_matrices.items():
            if matrix.grad is not None:
                momentum = self._momenta[name].lerp_(matrix.grad, 1 - _MOMENTUM)
                by_shape[matrix.shape].append((matrix, matrix.grad.lerp(momentum, _MOMENTUM)))
        for shape, pairs in by_shape.items():
            updates = _orthogonalized(torch.stack([direction for _, direction in pairs]), self._dtype)
            step_size = 0.2 * learning_rate * math.sqrt(max(shape))  # as large as a typical update of AdamW
            for (matrix, _), update in zip(pairs, updates, strict=True):
                matrix.mul_(1 - learning_rate * self._config.weight_decay).sub_(update, alpha=step_size)


def _orthogonalized(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Brings all singular values near 1 by Newton-Schulz iteration, with the coefficients of Jordan et al.'s Muon.

    `matrices` and the result are [matrix, row, column].
    """
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalized(matrices.mT, dtype).mT
    result = (matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)).to(dtype)
    # The momentum of an idle unit decays into denormal numbers, which slow a CPU many times over.
    result = result.masked_fill(result.abs() < 1e-8, 0)
    for _ in range(5):
        gram = result @ result.mT
        result = torch.baddbmm(result, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445)
    return result.float()
