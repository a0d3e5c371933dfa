"""What the two token models of the grid share. They differ only in how they turn a call into tokens.

Both read the canvas anew before each call, as the modular models do.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from benchmarks.rivals.encoders import BaselineConfig, FlatProjection
from benchmarks.rivals.network import BaselineNetwork
from benchmarks.rivals.policy import BaselineEpisode, StatePrediction
from benchmarks.rivals.small_grid import grid_planes, targets_and_canvases
from unrender.contracts.language import Learning
from unrender.contracts.policy import Episode, Transition
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.sampling import pairs
from unrender.models.common.tensors import as_tensors
from unrender.models.network import Batch, Losses
from unrender.program.statements import Call, Program

NO_CALL = -1
"""The action of tokens that make no valid call."""
_SAMPLES_PER_STATE = 16
_ROLLOUT_STEPS = 3
_SYNTAX_ERROR_REWARD = -5.0
"""In cells. It is below the reward of most calls, or a model would learn to write nonsense, which spoils nothing."""


class TokenConfig(BaselineConfig):
    loss: Literal["cross_entropy", "policy_gradient"] = "cross_entropy"
    entropy: float = Field(default=0.1, description="The weight of the policy gradient's entropy bonus.")


class SampledActions(NamedTuple):
    """Both are [state, sample]. An action may be `NO_CALL`."""

    actions: Tensor
    log_probabilities: Tensor


class TokenNetwork(BaselineNetwork):
    """An action is an index into `pairs.actions()`. The policy gradient sees only the pairs, never their programs.

    The abstract methods take `vectors` [state, hidden], which encode each state's target and canvas.
    """

    Config = TokenConfig
    training_keys = ("loss", "entropy")
    config: TokenConfig
    action_cells: Tensor
    """[action, row, column]: the colour that an action paints, or 0 where it paints none. `NO_CALL` is the last."""

    def __init__(self, language: Learning, config: TokenConfig) -> None:
        super().__init__(language, config, pictures=2)
        self.pooling = FlatProjection(self.encoder.shape, config)
        self._action_of = {call: action for action, call in enumerate(pairs.actions())}
        cells = [*(language.execute([call]) for call in pairs.actions()), language.execute([])]
        self.register_buffer("action_cells", torch.from_numpy(np.stack(cells)), persistent=False)

    @abstractmethod
    def log_probabilities(self, vectors: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        """The log-probability of each of `actions`, in the state that `rows` gives for it."""

    @abstractmethod
    def sample_actions(self, vectors: Tensor, count: int) -> SampledActions:
        """Draws that many actions in each state."""

    @abstractmethod
    def likeliest_actions(self, vectors: Tensor) -> list[list[tuple[int, float]]]:
        """For each state, actions with their probabilities, the likeliest first."""

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        """`targets` and `canvases` [state, row, column], and the `good_actions` with their states in `good_rows`.

        For the policy gradient, it holds each pair's first state and no actions.
        """
        if self.config.loss == "policy_gradient":
            problems = [trace.example.problem for trace in traces]
            targets, canvases = [problem.target for problem in problems], list(map(start_of, problems))
            return as_tensors({"targets": np.array(targets), "canvases": np.array(canvases)})
        targets, canvases, good_rows, good_actions = [], [], [], []
        unroll = self.language.grammar.unroll
        for (problem, _), visits in traces:
            unfinished = [visit for visit in visits if visit.children]
            for index in rng.permutation(len(unfinished))[:states_per_trace]:
                state, children = unfinished[index]
                for call in unroll(children or ()):
                    good_rows.append(len(targets))
                    good_actions.append(self._action_of[call])
                targets.append(problem.target)
                canvases.append(paint(unroll(state), problem.start))
        return as_tensors(
            {
                "targets": np.array(targets),
                "canvases": np.array(canvases),
                "good_rows": np.array(good_rows),
                "good_actions": np.array(good_actions),
            }
        )

    def forward(self, batch: Batch) -> Losses:
        """With known programs, the loss raises the summed probability of each state's good actions."""
        targets, canvases = batch["targets"], batch["canvases"]
        if self.config.loss == "policy_gradient":
            return Losses(self._policy_gradient_loss(targets, canvases), {})
        rows = batch["good_rows"]
        log_probabilities = self.log_probabilities(self._encode(targets, canvases), rows, batch["good_actions"])
        belongs = rows == torch.arange(len(targets), device=rows.device)[:, None]  # [state, good action]
        return Losses(-torch.where(belongs, log_probabilities, -torch.inf).logsumexp(1).mean(), {})

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return BaselineEpisode(self.language.grammar, partial(self._predict, problem))

    def _encode(self, targets: Tensor, canvases: Tensor) -> Tensor:
        return self.pooling(self.encoder(grid_planes(targets, canvases)))

    def _policy_gradient_loss(self, targets: Tensor, canvases: Tensor) -> Tensor:
        """Samples several calls in each state, rewards each by the cells it gains, and goes on from the best."""
        loss = self.action_cells.new_zeros((), dtype=torch.float32)
        for _ in range(_ROLLOUT_STEPS):
            actions, log_probabilities = self.sample_actions(self._encode(targets, canvases), _SAMPLES_PER_STATE)
            painted = torch.where(self.action_cells[actions] > 0, self.action_cells[actions], canvases[:, None])
            gains = (painted == targets[:, None]).sum((2, 3)) - (canvases == targets).sum((1, 2))[:, None]
            rewards = torch.where(actions == NO_CALL, _SYNTAX_ERROR_REWARD, gains)
            # Penalties are scaled down. They are easy to avoid, and would drown the small gain of a first good call.
            rewards = torch.where(rewards < 0, rewards / 10, rewards)
            advantages = rewards - self.config.entropy * log_probabilities.detach()
            advantages = advantages - advantages.mean(1, keepdim=True)
            is_unsolved = (canvases != targets).any((1, 2))
            loss = loss - ((advantages * log_probabilities).mean(1) * is_unsolved).mean()
            canvases = painted[torch.arange(len(painted)), rewards.argmax(1)]
        return loss

    @torch.inference_mode()
    def _predict(self, problem: Problem, states: list[Program]) -> list[StatePrediction]:
        return list(map(_prediction, self.likeliest_actions(self._encode(*targets_and_canvases(problem, states)))))


def _prediction(actions: list[tuple[int, float]]) -> StatePrediction:
    """Splits the probabilities of actions into those of the functions, and of the calls given a function."""
    calls: dict[str, list[tuple[Call, float]]] = defaultdict(list)
    for action, probability in actions:
        if probability:
            call = pairs.actions()[action]
            calls[call.function].append((call, probability))
    totals = {name: sum(probability for _, probability in own) for name, own in calls.items()}
    return StatePrediction(
        Transition(totals), lambda name: [(call, probability / totals[name]) for call, probability in calls[name]]
    )
