"""The default network as a policy. A beam over each chain of heads gives whole calls in order of probability."""

from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor

from unrender.models.parameter import Queries
from unrender.program.language import Problem
from unrender.program.policy import Proposal, Request, Transition
from unrender.program.statements import Program, Statement

if TYPE_CHECKING:
    from unrender.models.modular import ModularNetwork

_ANCHORS = 6
_BEAM = 24
_CUTOFF = 0.003
"""A partial call is dropped below this share of the likeliest."""
_CACHED_STATES = 512


class _Encoded(NamedTuple):
    features: Tensor
    """[point, width]"""
    anchors: Tensor
    """Probabilities given the function, [function, point]."""
    transition: Transition


class NetworkEpisode:
    """It proposes bare calls only, and none that the state already holds."""

    @torch.inference_mode()
    def __init__(self, network: "ModularNetwork", problem: Problem) -> None:
        self._network = network
        self._problem = problem
        self._target = network.target(torch.tensor(network.language.planes(problem.target))[None])
        self._cache: OrderedDict[Program, _Encoded] = OrderedDict()

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        return [encoded.transition for encoded in self._encoded(states)]

    def proposals(self, requests: Sequence[Request]) -> list[list[Proposal]]:
        states = defaultdict(list)
        for request in requests:
            states[request.function].append(request.state)
        answers = {function: iter(self._calls(function, each)) for function, each in states.items()}
        return [next(answers[request.function]) for request in requests]

    @torch.inference_mode()
    def _encoded(self, states: Sequence[Program]) -> list[_Encoded]:
        network, layout = self._network, self._network.layout
        if new := [state for state in dict.fromkeys(states) if state not in self._cache]:
            canvases, marks = map(torch.from_numpy, layout.pictured([(self._problem, state) for state in new]))
            features = network.state(self._target.expand(len(new), -1, -1, -1), canvases, marks)
            oof, log_next = network.transition(features)
            anchors = log_next[:, :-1].unflatten(1, (len(layout.functions), -1))
            going = torch.cat([anchors.logsumexp(2), log_next[:, -1:]], dim=1).double().exp()
            shares = torch.cat([going * (-oof.double()).sigmoid()[:, None], oof.double().sigmoid()[:, None]], dim=1)
            for state, each, given, row in zip(new, features, anchors.softmax(2), shares.tolist(), strict=True):
                transition = Transition(dict(zip(layout.functions, row[:-2], strict=True)), eop=row[-2], oof=row[-1])
                self._cache[state] = _Encoded(each, given, transition)
        encoded = [self._cache[state] for state in states]
        while len(self._cache) > _CACHED_STATES:
            self._cache.popitem(last=False)
        return encoded

    @torch.inference_mode()
    def _calls(self, function: str, states: Sequence[Program]) -> list[list[Proposal]]:
        module = self._network.functions[function]
        encoded = self._encoded(states)
        features = torch.stack([each.features for each in encoded])
        anchors = torch.stack([each.anchors[self._network.layout.functions.index(function)] for each in encoded])
        rows, choices, probabilities = _likeliest(anchors, torch.arange(len(states)), _ANCHORS)
        queries = Queries(features, rows, choices)
        context, chosen = module.start(queries), choices[:, None]
        for head in module.heads:
            logits, descriptions = head(queries, context)
            rows, choices, probabilities = _likeliest(probabilities[:, None] * logits.softmax(1), queries.states, _BEAM)
            queries = Queries(features, queries.states[rows], queries.anchors[rows])
            context = head.advance(context[rows], descriptions[rows, choices])
            chosen = torch.cat([chosen[rows], choices[:, None]], dim=1)
        found: list[list[tuple[list[int], float]]] = [[] for _ in states]
        for state, each, probability in zip(
            queries.states.tolist(), chosen.tolist(), probabilities.tolist(), strict=True
        ):
            found[state].append((each, probability))
        return [self._merged(function, state, each) for state, each in zip(states, found, strict=True)]

    def _merged(self, function: str, state: Program, found: list[tuple[list[int], float]]) -> list[Proposal]:
        """Adds up the spellings of each call."""
        grammar = self._network.language.grammar
        drawn = set(map(grammar.canonical, grammar.unroll(state)))
        merged: dict[Statement, float] = defaultdict(float)
        for choices, probability in found:
            call = self._network.layout.call(function, choices)
            if grammar.functions[function].allows(call.values) and grammar.canonical(call) not in drawn:
                merged[grammar.canonical(call)] += probability
        return sorted(map(Proposal._make, merged.items()), key=lambda proposal: -proposal.probability)


def _likeliest(probabilities: Tensor, owners: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The row, column and value of the best `count` entries among the rows of each owner."""
    rows, columns = [], []
    for owner in owners.unique():
        own = (owners == owner).nonzero()[:, 0]
        flat = probabilities[own].flatten()
        values, places = flat.topk(min(count, len(flat)))
        places = places[values >= _CUTOFF * values[0]]
        rows.append(own[places // probabilities.shape[1]])
        columns.append(places % probabilities.shape[1])
    row, column = torch.cat(rows), torch.cat(columns)
    return row, column, probabilities[row, column]
