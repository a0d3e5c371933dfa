"""The default network as a policy."""

import numpy as np
import pytest

from tests.support.helpers import TINY_MODEL
from tests.support.networks import seeded_network
from unrender.contracts.policy import Request
from unrender.contracts.problem import Problem
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.models.default.policy import EncodedStates, ModularEpisode
from unrender.models.default.representation import representation_of

STATES = [(), (circle((4, 4), 1),), (line((1, 1), (5, 9)), rectangle((2, 2), (6, 6)))]


@pytest.fixture
def network(drawing):
    return seeded_network(drawing, TINY_MODEL)


@pytest.fixture
def begin(drawing, network):
    return lambda: network.eval().begin(drawing.sample(np.random.default_rng(0)).problem)


def test_rows_of_a_batch_do_not_leak(begin):
    for state, together in zip(STATES, begin().transitions(STATES), strict=True):
        (alone,) = begin().transitions([state])
        assert together.functions == pytest.approx(alone.functions, abs=1e-5)
        assert together.eop + together.oof + sum(together.functions.values()) == pytest.approx(1, abs=1e-5)
    requests = [Request(state, function) for state in STATES for function in GRAMMAR.functions]
    for request, together in zip(requests, begin().proposals(requests), strict=True):
        assert dict(together) == pytest.approx(dict(begin().proposals([request])[0]), abs=1e-6)


def test_with_all_its_reflections_a_picture_gets_the_answer_of_its_mirror_image(drawing, network):
    network.transition.scores.bias.data[0] = 0
    problem = Problem(drawing.execute([*STATES[1], *STATES[2]]))
    mirrored, reflect = drawing.reflections(problem)[0]

    def circles(problem, state):
        episode = network.eval().begin(problem, drawing.reflections(problem))
        return episode.proposals([Request(state, "circle")])[0]

    expected = {reflect(call): probability for call, probability in circles(problem, STATES[1])[:3]}
    assert len(expected) == 3
    assert dict(circles(mirrored, tuple(map(reflect, STATES[1])))[:3]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("function", ["circle", "line"])
def test_proposals_are_valid_new_and_in_order(network, begin, function):
    network.transition.scores.bias.data[list(GRAMMAR.functions).index(function)] = 0
    (proposals,) = begin().proposals([Request((), function)])
    calls, probabilities = zip(*proposals, strict=True)
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert all(GRAMMAR.call(function, GRAMMAR.arguments(call)) == GRAMMAR.canonical(call) for call in calls)
    assert calls[0] not in dict(begin().proposals([Request(calls[:1], function)])[0])


class TwoCircles:
    """A `ModularInference` with no weights. It gives two circles probabilities of 0.8 and 0.5, and OOF one of 0.5."""

    def encode_targets(self, planes):
        return planes

    def encode_states(self, targets, canvases, marks):
        anchors = np.zeros((len(targets), len(GRAMMAR.functions), 16 * 16))
        anchors[:, list(GRAMMAR.functions).index("circle"), [5 * 16 + 4, 9 * 16 + 8]] = 0.5, 0.8
        return EncodedStates(marks, np.zeros(len(targets)), anchors)

    def first_context(self, function, calls):
        return calls.anchors

    def score_options(self, function, head, calls, context):
        return np.tile([0.0, 1.0], (len(context), 1)), None


def test_the_policy_takes_or_passes_the_calls_of_any_inference(drawing):
    episode = ModularEpisode(TwoCircles(), representation_of(drawing), Problem(drawing.execute([])), ())
    (transition,) = episode.transitions([()])
    assert (transition.oof, transition.functions["circle"], transition.eop) == pytest.approx((0.5, 0.45, 0.05))
    calls, probabilities = zip(*episode.proposals([Request((), "circle")])[0], strict=True)
    assert calls == (circle((8, 9), 2), circle((4, 5), 2))
    assert probabilities == pytest.approx((8 / 9, 1 / 9))
