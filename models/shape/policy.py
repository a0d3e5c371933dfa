"""The shape network as a policy, on NumPy arrays. A beam over the answers gives each request a few statements."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from unrender.arrays import Array
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import bits_of, drawn_bits, voxels_of
from unrender.models.common.beam import Beam
from unrender.models.shape.features import AskedQuestion, EarlierAnswers, question_arrays, state_arrays
from unrender.models.shape.questions import CONTROLS, Question, next_question
from unrender.program.grammar import Grammar
from unrender.program.statements import Program

_BEAM_WIDTH = 8
_LOG_CUTOFF = math.log(0.02)
"""An answer is dropped if its probability is below this share of the likeliest answer to the same question."""
_LOOKAHEAD = 30.0
"""A statement that gains a tenth less than the best of its rivals loses a tenth of this from its log-probability."""
_WRONG_CELL_COST = 0.8
"""At an IoU of this much, a wrong cell costs this share of what a right one gains."""
_MIN_CONTROL_PROBABILITY = 1e-12
"""It is added to every control and to EOP, so that the controls' shares are defined even where EOP is certain."""


class ShapeInference(Protocol):
    """The trained layers, as functions of arrays."""

    def encode_states(self, inputs: Mapping[str, Array]) -> Array:
        """From the input of `state_arrays` to tokens [state, token, width]."""

    def transition_probabilities(self, tokens: Array) -> tuple[Array, Array]:
        """float64 [state, control], whose last column is EOP, and [state, control, function] given the control."""

    def answer_log_probabilities(self, tokens: Array, questions: Mapping[str, Array]) -> Array:
        """From `question_arrays` to [question, option], with minus infinity where an option is not allowed."""


class _EncodedState(NamedTuple):
    tokens: Array
    slices: Array


class ShapeEpisode:
    """A state's proposals can be asked for only after its transition."""

    def __init__(self, inference: ShapeInference, grammar: Grammar, problem: Problem) -> None:
        self._inference = inference
        self._functions = list(grammar.functions)
        self._target = problem.target
        self._target_bits = bits_of(problem.target)
        self._encoded: dict[Program, _EncodedState] = {}

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        canvases = np.stack([voxels_of(drawn_bits(state)) for state in states])
        inputs, slices = state_arrays(self._target[None].repeat(len(states), 0), canvases)
        tokens = self._inference.encode_states(inputs)
        self._encoded |= zip(states, map(_EncodedState, tokens, slices), strict=True)
        return [
            self._transition(controls, functions) if self._made_progress(state) else Transition(oof=1.0)
            for state, controls, functions in zip(
                states, *self._inference.transition_probabilities(tokens), strict=True
            )
        ]

    def _made_progress(self, state: Program) -> bool:
        """A part that draws nothing new leaves the state as it was, and the network would only propose it again."""
        return not state or bool(drawn_bits(state[-1:]) & ~drawn_bits(state[:-1]) & self._target_bits)

    def _transition(self, controls: Array, functions: Array) -> Transition:
        *by_control, eop = (controls + _MIN_CONTROL_PROBABILITY).tolist()
        return Transition(
            dict(zip(self._functions, (np.array(by_control)[:, None] * functions).sum(0).tolist(), strict=True)),
            eop,
            controls={control: share / sum(by_control) for control, share in zip(CONTROLS, by_control, strict=True)},
            under={
                control: dict(zip(self._functions, shares, strict=True))
                for control, shares in zip(CONTROLS, functions.tolist(), strict=True)
            },
        )

    def proposals(self, requests: Sequence[Request]) -> list[list[Proposal]]:
        """Each request is a search of the beam. A row leaves the beam when its answers make a whole statement."""
        encoded = [self._encoded[request.state] for request in requests]
        tokens, slices = np.stack([state.tokens for state in encoded]), np.stack([state.slices for state in encoded])
        found: list[list[Proposal]] = [[] for _ in requests]
        beam = Beam.start(np.zeros(len(requests)))
        earlier: list[EarlierAnswers] = [()] * len(requests)
        while True:
            asked, goes_on = [], np.zeros(len(beam), bool)
            for row, (index, answers) in enumerate(zip(beam.searches.tolist(), beam.choices.tolist(), strict=True)):
                _, function, control = requests[index]
                step = next_question((function, control), answers)
                if not isinstance(step, Question):
                    found[index].append(Proposal(step, math.exp(beam.scores[row])))
                elif step.allowed:
                    kind = self._functions.index(function), CONTROLS.index(control)
                    asked.append(AskedQuestion(index, *kind, step, earlier[row]))
                    goes_on[row] = True
            if not asked:
                return [self._weighed(request.state, own) for request, own in zip(requests, found, strict=True)]
            log_probabilities = self._inference.answer_log_probabilities(tokens, question_arrays(slices, asked))
            beam = _extended(beam.where(goes_on), log_probabilities.astype(float))
            earlier = [
                (*asked[parent].earlier, (asked[parent].question.name, answer))
                for parent, answer in zip(beam.parents.tolist(), beam.choices[:, -1].tolist(), strict=True)
            ]

    def _weighed(self, state: Program, proposals: list[Proposal]) -> list[Proposal]:
        """Shifts the probability among rival statements to those that add most to the fit, and sorts them by it."""
        if not proposals:
            return []
        undrawn, target = ~drawn_bits(state), self._target_bits
        added = [drawn_bits([proposal.statement]) & undrawn for proposal in proposals]
        gains = np.array(
            [(bits & target).bit_count() - _WRONG_CELL_COST * (bits & ~target).bit_count() for bits in added]
        )
        probabilities = np.array([proposal.probability for proposal in proposals])
        weights = probabilities * np.exp(_LOOKAHEAD * (gains - gains.max()) / max(np.abs(gains).max(), 1))
        weights *= probabilities.sum() / weights.sum()
        return [
            Proposal(proposals[index].statement, float(weights[index])) for index in np.argsort(-weights, stable=True)
        ]


def _extended(beam: Beam, log_probabilities: Array) -> Beam:
    likely = log_probabilities > log_probabilities.max(1, keepdims=True) + _LOG_CUTOFF
    beam = beam.extended(np.where(likely, beam.scores[:, None] + log_probabilities, -np.inf), _BEAM_WIDTH)
    return beam.where(beam.scores > -np.inf)
