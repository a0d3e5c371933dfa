"""The optimizer, on a network of two layers whose gradients the test sets."""

import pytest
import torch
from torch import nn

from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer


class TwoLayers(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Parameter(torch.zeros(16, 64))
        self.bias = nn.Parameter(torch.zeros(16))

    def hidden_matrices(self):
        return [self.hidden]


def after_one_step(rate, **config):
    network, generator = TwoLayers(), torch.Generator().manual_seed(0)
    for parameter in network.parameters():
        parameter.grad = torch.randn(parameter.shape, generator=generator)
    Optimizer(network, LearnerConfig(**config), torch.float32).step(rate)
    return network


@pytest.mark.parametrize("rate", [1.0, 0.25])
def test_muon_and_adamw_each_step_downhill_at_their_own_learning_rate(rate):
    network = after_one_step(rate, learning_rate=0.01, matrix_learning_rate=0.5)
    assert torch.allclose(network.bias, -0.01 * rate * network.bias.grad.sign())
    assert (network.hidden * network.hidden.grad).sum() < 0
    singular_values = torch.linalg.svdvals(network.hidden.detach()) / (0.2 * 0.5 * rate * 64**0.5)
    assert 0.6 < singular_values.min() <= singular_values.max() < 1.25


def test_adamw_trains_the_matrices_too_if_muon_has_no_learning_rate():
    network = after_one_step(1.0, learning_rate=0.01, matrix_learning_rate=0)
    assert torch.allclose(network.hidden, -0.01 * network.hidden.grad.sign(), atol=1e-5)


def test_a_parameter_that_has_grown_starts_afresh_and_the_others_go_on():
    def optimizer_after_a_step(network):
        for parameter in network.parameters():
            parameter.grad = torch.ones_like(parameter)
        (optimizer := Optimizer(network, LearnerConfig(), torch.float32)).step(1)
        return optimizer

    stored, grown = optimizer_after_a_step(TwoLayers()).state(), TwoLayers()
    grown.bias = nn.Parameter(torch.zeros(20))
    optimizer = Optimizer(grown, LearnerConfig(), torch.float32)
    optimizer.load_state(stored)
    assert optimizer.state().keys() == {"hidden/momentum"} and optimizer.state()["hidden/momentum"].all()
