"""H2MCTS on a fake policy, against trees worked by hand. A call is named by its function and one number: f0, g1."""

import pytest

from tests.support.fake_policy import Fake, name, two_functions
from unrender.contracts.policy import Transition
from unrender.program.statements import Call, Loop
from unrender.search.base import SearchConfig
from unrender.search.h2mcts import H2MCTS
from unrender.search.tree import ControlNode, Ending, FunctionNode, ParameterNode


def search(policy, key=tuple, limit=9, **config):
    return H2MCTS(policy, key, limit, SearchConfig(**{"batch_size": 1, "cutoff": 0} | config))


def found(tree):
    return [name(outcome.state) for outcome in tree.outcomes]


@pytest.mark.parametrize(
    ("beta", "order"),
    [
        # f scores 0.6 / sqrt(1 + visits) = .600 .424 .346 .300, and g .400 .283.
        (1, "f0 f1 g0 f2 f3 g1"),
        # With beta 3, f scores .600 .300 .227 .190, and g .400 .200.
        (3, "f0 g0 f1 f2 g1 f3"),
        (0, "f0 f1 f2 f3 g0 g1"),
    ],
)
def test_functions_are_taken_by_equation_11(beta, order):
    tree = search(two_functions(), beta=beta)
    tree.simulate(100)
    assert found(tree) == order.split()
    assert tree.root.exhausted
    assert [edge.node.visits for edge in tree.root.children] == [4, 2]


def test_parameters_are_taken_by_equation_11():
    # f0 scores 0.6 / sqrt(1 + visits) = .600 .424 .346, so f1 at 0.4 is the third.
    policy = Fake({"": Transition({"f": 1}), "f0": Transition({"g": 1})}, {"f": [0.6, 0.4], "g": [0.5, 0.3, 0.2]})
    tree = search(policy)
    tree.simulate(100)
    assert found(tree) == ["f0 g0", "f0 g1", "f1", "f0 g2"]


def test_parameter_children_open_lazily():
    policy = two_functions()
    search(policy).simulate(1)
    assert policy.read == ["f0", "f1"]
    assert policy.batches == [[""], ["f0"]]


def test_the_search_is_anytime():
    whole, parts = search(two_functions()), search(two_functions())
    whole.simulate(5)
    parts.simulate(2)
    assert found(parts) == found(whole)[:2]
    parts.simulate(3)
    assert found(parts) == found(whole)


def test_descents_end_at_eop_oof_or_the_limit():
    transitions = {"": Transition({"f": 1}), "f0": Transition(oof=1), "f1": Transition({"f": 0.7}, eop=0.3)}
    tree = search(Fake(transitions, {"f": [0.6, 0.4]}), limit=1)
    tree.simulate(100)
    assert [(name(outcome.state), outcome.ending) for outcome in tree.outcomes] == [
        ("f0", Ending.OOF),
        ("f1", Ending.LIMIT),
        ("f1", Ending.EOP),
    ]


def test_unlikely_children_are_cut_off():
    tree = search(two_functions(), cutoff=0.2)
    tree.simulate(100)
    assert sorted(found(tree)) == ["f0", "f1", "f2", "g0"]


def test_orders_that_reach_one_state_share_its_node():
    policy = Fake(dict.fromkeys(["", "f0", "f1"], Transition({"f": 1})), {"f": [0.5, 0.5]})
    tree = search(policy, key=frozenset)
    tree.simulate(100)
    assert policy.batches == [[""], ["f0"], ["f0 f1"], ["f1"]]
    assert found(tree) == ["f0 f1"]
    assert tree.root.exhausted


def test_a_simulation_is_one_descent_even_when_every_order_ends_alike():
    class Twenty(Fake):
        def transitions(self, states):
            return [Transition({"f": 1}) if len(state) < 20 else Transition(eop=1) for state in states]

    tree = search(Twenty({}, {"f": [0.05] * 20}), key=frozenset, limit=20)
    tree.simulate(5)
    assert 21 < len(tree.visited) <= 5 * 21


def test_descents_share_calls_to_the_policy_and_keep_to_their_own_rows():
    policy = Fake({"": Transition({"f": 1}), "f2": Transition(oof=1)}, {"f": [0.28, 0.26, 0.24, 0.22]})
    tree = search(policy, batch_size=3)
    tree.simulate(4)
    assert policy.batches == [[""], ["f0"], ["f1", "f2", "f3"]]
    assert {name(outcome.state): outcome.ending for outcome in tree.outcomes} == {
        "f0": Ending.EOP,
        "f1": Ending.EOP,
        "f2": Ending.OOF,
        "f3": Ending.EOP,
    }


def test_controls_add_a_third_level():
    tree = search(Fake({"": Transition({"f": 1}, controls={None: 0.3, "shift": 0.7})}, {"f": [1]}))
    tree.simulate(100)
    assert found(tree) == ["loop", "f0"]
    steps = tree.outcomes[0].steps
    assert [type(step.node) for step in steps[:4]] == [ParameterNode, ControlNode, FunctionNode, ParameterNode]
    assert steps[1].probability == 0.7


def test_a_control_may_have_functions_of_its_own():
    root = Transition({"f": 0.4, "g": 0.4}, eop=0.2, controls={None: 0.25, "shift": 0.75}, under={"shift": {"g": 1}})
    tree = search(Fake({"": root}, {"f": [1], "g": [1]}))
    tree.simulate(100)
    shares = {node.state: probability for probability, node in tree.root.next_states()}
    f, g = Call("f", (0,)), Call("g", (0,))
    assert shares == pytest.approx({(f,): 0.1, (g,): 0.1, (Loop("shift", 3, (1,), (g,)),): 0.6})
