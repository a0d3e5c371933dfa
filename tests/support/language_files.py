"""A small language file, for tests to change and load."""

from tests.support.helpers import ROOT
from unrender.languages.registry import load_language

GARDEN = ROOT / "examples" / "garden.py"
CSG = ROOT / "examples" / "csg.py"
BARS = """\
import numpy as np

from unrender.dsl import *

bar = Function("bar", [Integer("x", 0, 4), Integer("height", 1, 3)])


class Bars(Language):
    name = "bars"
    grammar = Grammar([bar])

    def execute(self, calls, start=None):
        canvas = np.zeros((3, 5), np.uint8) if start is None else start.copy()
        for _, (x, height) in calls:
            canvas[-height:, x] = 255
        return canvas

    def fits(self, problem, programs):
        return [float((self.execute(program) == problem.target).mean()) for program in programs]

    def sample(self, rng):
        program = tuple(bar(x, rng.integers(1, 4)) for x in rng.choice(5, 2, replace=False))
        return Example(Problem(self.execute(program)), program)
"""
OWN_NETWORK = """
    def network(self):
        import torch

        from unrender.dsl.network import Losses, Network, Proposal, Settings, Transition

        calls = [bar(x, height) for x in range(5) for height in (1, 2, 3)]

        def left(problem, state):
            return torch.tensor(problem.target != self.execute(state)).float().flatten()

        class Episode:
            def __init__(self, probabilities):
                self.probabilities = probabilities

            def transitions(self, states):
                ends = (self.probabilities(state)[-1] for state in states)
                return [Transition({"bar": 1 - end}, eop=end) for end in ends]

            def proposals(self, requests):
                rows = (self.probabilities(request.state)[:-1] for request in requests)
                ranked = (sorted(zip(row, calls), reverse=True) for row in rows)
                return [[Proposal(call, p / sum(q for q, _ in row)) for p, call in row] for row in ranked]

        class Tiny(Network):
            class Config(Settings):
                hidden: int = 64

            def __init__(self, language, config):
                super().__init__(language, config)
                self.first, self.last = torch.nn.Linear(15, config.hidden), torch.nn.Linear(config.hidden, 16)

            def batch(self, traces, states_per_trace, rng):
                visits = [(t.example.problem, v) for t in traces for v in t.visits if v.children is not None]
                good = [[call in v.children for call in calls] + [not v.children] for _, v in visits]
                return {"left": torch.stack([left(p, v.state) for p, v in visits]), "good": torch.tensor(good)}

            def forward(self, batch):
                probabilities = self.last(self.first(batch["left"]).relu()).log_softmax(1)
                return Losses(-probabilities.masked_fill(~batch["good"], -torch.inf).logsumexp(1).mean(), {})

            def begin(self, problem, reflections=()):
                return Episode(lambda state: self.last(self.first(left(problem, state)).relu()).softmax(0).tolist())

        return Tiny
"""
WITH_DATA = """
    folder = share = None

    class Options(Settings):
        tall: bool = False

    def with_data(self, folder, share):
        import copy

        class Mixed(Bars):
            pass

        mixed = {result}
        mixed.folder, mixed.share, mixed.read = folder, share, ((folder / "a.txt").read_text(), self.options.tall)
        return mixed

    def describe(self):
        return type(self).__name__, self.folder, self.share, getattr(self, "read", None), self.options.tall
"""
DATA_RESULTS = ("copy.copy(self)", "Mixed()", "self")
"""What `WITH_DATA` may return."""


LOOPS = (
    ("Grammar([bar])", "Grammar([bar], [Control('shift', (('x',),), 3, 5)])"),
    ("self.execute(program)", "self.execute(self.grammar.unroll(program))"),
    (
        "tuple(bar(x, rng.integers(1, 4)) for x in rng.choice(5, 2, replace=False))",
        "(Loop('shift', 3, (1,), (bar(rng.integers(3), rng.integers(1, 4)),)),)",
    ),
)
"""Changes after which every sample is a loop."""
REALS = (
    ('Integer("height", 1, 3)', 'Real("height", 0.5, 3, levels=6)'),
    ("canvas[-height:, x] = 255", "canvas[:, x] = 255 * np.clip(height - np.arange(3)[::-1], 0, 1)"),
    ("rng.integers(1, 4)", "rng.uniform(0.5, 3)"),
    (
        "float((self.execute(program) == problem.target).mean())",
        "1 - float(abs(self.execute(program) / 255 - problem.target / 255).mean())",
    ),
)
"""Changes after which a bar's height is any number, and its top pixel is grey."""


def written(folder, *changes, more="", name="bars.py"):
    """Each change is a piece of `BARS` and what replaces it."""
    source = BARS
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    (folder / name).write_text(source + more)
    return folder / name


def loaded(folder, *changes, more=""):
    return load_language(written(folder, *changes, more=more))
