"""A policy that answers from tables. A call is named by its function and one number: f0, g1."""

from unrender.contracts.policy import Proposal, Transition
from unrender.program.statements import Call, Loop


def name(state):
    return " ".join(
        f"{statement.function}{statement.values[0]}" if isinstance(statement, Call) else "loop" for statement in state
    )


class Fake:
    """Any state that `transitions` does not list is at EOP. It records what it is asked."""

    def __init__(self, transitions, parameters):
        self._transitions, self._parameters = transitions, parameters
        self.batches, self.read = [], []

    def transitions(self, states):
        self.batches.append(list(map(name, states)))
        return [self._transitions.get(name(state), Transition(eop=1)) for state in states]

    def proposals(self, requests):
        return list(map(self._proposals, requests))

    def _proposals(self, request):
        for value, probability in enumerate(self._parameters[request.function]):
            call = Call(request.function, (value,))
            if call not in request.state:
                self.read.append(name([call]))
                yield Proposal(Loop(request.control, 3, (1,), (call,)) if request.control else call, probability)


def two_functions():
    return Fake({"": Transition({"f": 0.6, "g": 0.4})}, {"f": [0.5, 0.3, 0.15, 0.05], "g": [0.9, 0.1]})
