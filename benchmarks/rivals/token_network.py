"""What the two token models of the grid share. They differ only in how they spell a call.

Both read the canvas anew before each call, as the modular models do.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor
from unrender.models.network import Batch, Losses, Network

from benchmarks.rivals import small_grid
from benchmarks.rivals.encoders import Encoder, EncoderConfig, Pooling, hidden_matrices
from benchmarks.rivals.episode import Offer, OfferEpisode
from unrender.contracts.language import Language
from unrender.contracts.policy import Episode, Transition
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.sampling import pairs
from unrender.program.statements import Call, Program

NO_CALL = -1
_TRIES, _STEPS = 16, 3
_SYNTAX_ERROR = -5.0
"""Its reward, in cells. It is below that of most calls, or a model would learn to write nonsense and spoil nothing."""


class TokenConfig(EncoderConfig):
    loss: Literal["cross_entropy", "policy_gradient"] = "cross_entropy"
    entropy: float = 0.1


class Draws(NamedTuple):
    """[state, try]: the action, or `NO_CALL`, and its log-probability."""

    actions: Tensor
    chances: Tensor


class TokenNetwork(Network):
    """An action is a place in `pairs.actions()`. The policy gradient sees pairs only, never their programs."""

    Config = TokenConfig
    config: TokenConfig
    paints: Tensor

    def __init__(self, language: Language, config: TokenConfig) -> None:
        super().__init__(language, config)
        self.encoder = Encoder(language, config, pictures=2)
        self.pooling = Pooling(self.encoder.shape, config)
        self._actions = {call: action for action, call in enumerate(pairs.actions())}
        # Colour 0 is in no action, so it marks what an action leaves alone. The last row is that of `NO_CALL`.
        paints = [language.execute(calls) for calls in [*([call] for call in self._actions), []]]
        self.register_buffer("paints", torch.from_numpy(np.stack(paints)), persistent=False)

    @abstractmethod
    def chances(self, vectors: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        """The log-probability of each action, in the state of its row."""

    @abstractmethod
    def draw(self, vectors: Tensor, tries: int) -> Draws: ...

    @abstractmethod
    def likeliest(self, vectors: Tensor) -> list[list[tuple[int, float]]]:
        """For each state, actions with their probabilities in falling order."""

    def hidden_matrices(self) -> list[Tensor]:
        return hidden_matrices(self)

    def _vectors(self, targets: Tensor, canvases: Tensor) -> Tensor:
        return self.pooling(self.encoder(small_grid.pictures(targets, canvases)))

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        targets, canvases, good = [], [], []
        unroll = self.language.grammar.unroll
        for (problem, _), visits in traces:
            if self.config.loss == "policy_gradient":
                targets.append(problem.target)
                canvases.append(start_of(problem))
                continue
            unfinished = [visit for visit in visits if visit.children]
            for index in rng.permutation(len(unfinished))[:states_per_trace]:
                state, children = unfinished[index]
                good += [(len(targets), self._actions[call]) for call in unroll(children or ())]
                targets.append(problem.target)
                canvases.append(paint(unroll(state), problem.start))
        arrays = {"targets": targets, "canvases": canvases, "good": good}
        return {name: torch.from_numpy(np.array(each)) for name, each in arrays.items()}

    def forward(self, batch: Batch) -> Losses:
        targets, canvases = batch["targets"], batch["canvases"]
        if self.config.loss == "policy_gradient":
            return Losses(self._policy_gradient(targets, canvases), {})
        rows, actions = batch["good"].T
        chances = self.chances(self._vectors(targets, canvases), rows, actions)
        own = rows == torch.arange(len(targets), device=rows.device)[:, None]
        return Losses(-torch.where(own, chances, -torch.inf).logsumexp(1).mean(), {})

    def _policy_gradient(self, targets: Tensor, canvases: Tensor) -> Tensor:
        """Each state tries several calls, which earn the cells that they gain, and goes on from the best."""
        loss = self.paints.new_zeros((), dtype=torch.float32)
        for _ in range(_STEPS):
            actions, chances = self.draw(self._vectors(targets, canvases), _TRIES)
            painted = torch.where(self.paints[actions] > 0, self.paints[actions], canvases[:, None])
            gains = (painted == targets[:, None]).sum((2, 3)) - (canvases == targets).sum((1, 2))[:, None]
            rewards = torch.where(actions == NO_CALL, _SYNTAX_ERROR, gains)
            # Spoiling is cheap to avoid, and would drown the little that a first good call gains.
            rewards = torch.where(rewards < 0, rewards / 10, rewards)
            advantages = rewards - self.config.entropy * chances.detach()
            advantages = advantages - advantages.mean(1, keepdim=True)
            loss = loss - ((advantages * chances).mean(1) * (canvases != targets).any((1, 2))).mean()
            canvases = painted[torch.arange(len(painted)), rewards.argmax(1)]
        return loss

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return OfferEpisode(self.language.grammar, partial(self._offers, problem))

    @torch.inference_mode()
    def _offers(self, problem: Problem, states: list[Program]) -> list[Offer]:
        return list(map(_offer, self.likeliest(self._vectors(*small_grid.canvases(problem, states)))))


def _offer(actions: list[tuple[int, float]]) -> Offer:
    calls: dict[str, list[tuple[Call, float]]] = defaultdict(list)
    for action, probability in actions:
        if probability:
            calls[(call := pairs.actions()[action]).function].append((call, probability))
    shares = {name: sum(probability for _, probability in own) for name, own in calls.items()}
    return Offer(Transition(shares), lambda name: [(call, each / shares[name]) for call, each in calls[name]])
