"""Cases for the tests of the paper's baselines."""

import torch

from unrender.contracts.problem import Example, Problem
from unrender.languages.drawing.grammar import circle, line, rectangle

PROGRAMS = [
    (rectangle((2, 3), (6, 9)), circle((11, 4), 2)),
    (line((12, 13), (3, 13), arrow=True), circle((5, 6), 1)),
]


def clean_examples(language):
    """`PROGRAMS`, each with its exact rendering as the target."""
    return [Example(Problem(language.execute(program)), program) for program in PROGRAMS]


def overfit(network, batch, steps, learning_rate):
    """Trains on one batch many times, and returns the network in eval mode."""
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    for _ in range(steps):
        optimizer.zero_grad()
        network(batch).total.backward()
        optimizer.step()
    return network.eval()
