"""Trains and scores a network inside a test, with no run around it."""

import numpy as np
import torch

from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer
from unrender.models.network import Score, build_network


def seeded_network(language, model_keys):
    torch.manual_seed(0)
    return build_network(language, model_keys)


def policy_alone(network):
    """A copy without the value. The shipped `drawing` network is as its last run left it, training only that."""
    policy = build_network(network.language, network.config.model_dump() | {"value_width": 0, "value_only": False})
    weights = network.weights()
    policy.load_weights({name: weights[name] for name in policy.weights()})
    return policy


def train(network, batch_at, steps, learning_rate=0.02):
    """Takes that many steps of the learner's optimizer, on the batches that `batch_at(step)` gives."""
    optimizer = Optimizer(network, LearnerConfig(learning_rate=learning_rate), torch.float32)
    for step in range(steps):
        network(batch_at(step)).total.backward()
        optimizer.step(1 - step / steps)
        network.zero_grad()


@torch.no_grad()
def losses_on(network, traces, states_per_trace=2):
    return network(network.batch(traces, states_per_trace, np.random.default_rng(0)))


def accuracy(losses):
    """The share of right choices over all heads."""
    score = Score(*sum(losses.heads.values()).tolist())
    return score.right / score.choices
