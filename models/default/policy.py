"""The default network as a policy. A beam over each chain of heads finds the calls that it believes in."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from unrender.models.default.parameter import Queries

from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.problem import Problem, Reflection
from unrender.program.statements import Call, Program

if TYPE_CHECKING:
    from unrender.models.default.network import ModularNetwork

_ANCHORS = 8
_BEAM = 16
_CUTOFF = 0.002
"""A partial call is dropped below this share of the likeliest."""
_SUREST = 1 - 1e-4


class _Offer(NamedTuple):
    transition: Transition
    proposals: dict[str, list[Proposal]]


class NetworkEpisode:
    """It proposes bare calls only, and none again that would leave the state's key as it is.

    The network gives each call a belief that it is good, apart from the others. The policy takes the surest call
    with that belief, else the next surest with its own, and so on, and ends the program if it takes none. So sure
    calls come first and in one order, and a search spends its simulations on the doubtful ones.

    A belief is the mean over the problem and its reflections.
    """

    @torch.inference_mode()
    def __init__(self, network: "ModularNetwork", problem: Problem, reflections: Sequence[Reflection]) -> None:
        self._network = network
        self._views = [Reflection(problem, lambda call: call), *reflections]
        planes = [torch.tensor(network.layout.planes(view.problem.target)) for view in self._views]
        self._targets = network.target(torch.stack(planes))
        self._offers: dict[Program, _Offer] = {}

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        self._consider(states)
        return [self._offers[state].transition for state in states]

    def proposals(self, requests: Sequence[Request]) -> list[list[Proposal]]:
        self._consider([request.state for request in requests])
        return [self._offers[request.state].proposals[request.function] for request in requests]

    @torch.inference_mode()
    def _consider(self, states: Sequence[Program]) -> None:
        network, views = self._network, self._views
        if not (new := [state for state in dict.fromkeys(states) if state not in self._offers]):
            return
        seen = [
            (view.problem, tuple(filter(None, map(view.reflect, network.language.grammar.unroll(state)))))
            for state in new
            for view in views
        ]
        canvases, marks = map(torch.from_numpy, network.layout.pictured(seen))
        features = network.state(torch.cat([self._targets] * len(new)), canvases, marks)
        oof, anchors = network.transition(features)
        found: list[dict[Call, float]] = [defaultdict(float) for _ in new]
        for (row, call), belief in self._beliefs(features, anchors).items():
            index, view = divmod(row, len(views))
            if original := views[view].reflect(call):
                found[index][min(network.language.grammar.spellings(original))] += belief / len(views)
        wrong = oof.double().view(len(new), -1).mean(1).sigmoid().clamp(max=_SUREST)
        self._offers.update(zip(new, map(self._offer, new, found, wrong.tolist()), strict=True))

    def _beliefs(self, features: Tensor, anchors: Tensor) -> dict[tuple[int, Call], float]:
        """By row of `features` and call. A call that is found in several spellings gets their mean."""
        layout, grammar = self._network.layout, self._network.language.grammar
        rows, places, beliefs = _likeliest(anchors.sigmoid().flatten(1), torch.arange(len(features)), _ANCHORS)
        found: dict[tuple[int, Call], list[float]] = defaultdict(list)
        for index, function in enumerate(layout.functions):
            if (own := places // layout.anchors == index).any():
                queries = Queries(features, rows[own], places[own] % layout.anchors)
                for row, call, belief in self._calls(function, queries, beliefs[own]):
                    found[row, min(grammar.spellings(call))].append(belief)
        return {key: sum(each) / len(each) for key, each in found.items()}

    def _calls(self, function: str, queries: Queries, beliefs: Tensor) -> list[tuple[int, Call, float]]:
        """The likeliest calls from these anchors, each with the row of its state and its belief."""
        module, layout = self._network.functions[function], self._network.layout
        context, chosen = module.start(queries), queries.anchors[:, None]
        for head in module.heads:
            logits, descriptions = head(queries, context)
            rows, choices, beliefs = _likeliest(beliefs[:, None] * logits.sigmoid(), queries.states, _BEAM)
            queries = queries.take(rows)
            context = head.advance(context[rows], descriptions[rows, choices])
            chosen = torch.cat([chosen[rows], choices[:, None]], dim=1)
        calls = (layout.call(function, each) for each in chosen.tolist())
        allows = self._network.language.grammar.functions[function].allows
        found = zip(queries.states.tolist(), calls, beliefs.tolist(), strict=True)
        return [(row, call, belief) for row, call, belief in found if allows(call.values)]

    def _offer(self, state: Program, found: dict[Call, float], oof: float) -> _Offer:
        grammar, key = self._network.language.grammar, partial(self._network.language.state_key, self._views[0].problem)
        drawn = set(map(grammar.canonical, grammar.unroll(state)))
        idle = {call for call in found if call in drawn and key((*state, call)) == key(state)}
        beliefs = {call: min(_SUREST, belief) for call, belief in found.items() if call not in idle}
        shares: dict[str, dict[Call, float]] = {function: {} for function in grammar.functions}
        left = 1 - oof
        for call in sorted(beliefs, key=lambda call: -beliefs[call]):
            if share := left * beliefs[call]:
                shares[call.function][call] = share
                left -= share
        functions = {function: math.fsum(calls.values()) for function, calls in shares.items()}
        proposals = {
            function: [Proposal(call, share / functions[function]) for call, share in calls.items()]
            for function, calls in shares.items()
        }
        return _Offer(Transition(functions, eop=left, oof=oof), proposals)


def _likeliest(beliefs: Tensor, owners: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The row, column and value of the best `count` entries among the rows of each owner."""
    values, columns = beliefs.topk(min(count, beliefs.shape[1]))
    candidates = torch.where(owners[:, None] == owners.unique()[:, None, None], values, -1).flatten(1)
    best, places = candidates.topk(min(count, values.numel()))
    places = places[best >= _CUTOFF * best[:, :1]]
    return places // values.shape[1], columns.flatten()[places], values.flatten()[places]
