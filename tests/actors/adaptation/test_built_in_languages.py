"""From an input file to a loss, for each built-in language with its shipped weights."""

import numpy as np
import pytest

from tests.support.helpers import ROOT
from tests.support.networks import policy_alone
from unrender.actors.adaptation.inputs import read_file
from unrender.actors.adaptation.solving import Labelled, SolveJob
from unrender.actors.workers.explorer import Explorer
from unrender.contracts.trace import INPUTS_TABLE, RENDERINGS_TABLE
from unrender.deploy.adapt_config import AdaptConfig
from unrender.deploy.config import ExplorersConfig
from unrender.languages.registry import load_language
from unrender.models.model_file import load_model
from unrender.program.parser import parse
from unrender.replay.codec import decode

INPUTS = {"drawing": "sketch.png", "grid": "grids/pair.json", "shape": "chair.obj", "diagram": "diagrams/flowchart.jpg"}


class Pushes(list):
    def push(self, records, preferred_shard):
        self += records


@pytest.mark.slow
@pytest.mark.parametrize(("name", "file"), INPUTS.items())
def test_a_found_program_teaches_the_network(name, file):
    language, model = load_language(name), load_model(ROOT / "models" / "weights" / f"{name}.safetensors")
    root, records = ROOT / "examples", Pushes()
    explorer = Explorer(language, ExplorersConfig(), records, seed=0)
    (input,) = read_file(language, root, file).inputs
    found, _ = explorer.solve(SolveJob(input), root, AdaptConfig(), model)
    assert found.labels_input and found.fit > 0.8 and parse(found.text, language.grammar)
    network = policy_alone(model.network(language))
    for table in (INPUTS_TABLE, RENDERINGS_TABLE):
        explorer.explore_labelled(range(4), None, table, root, [Labelled(input, found.label, found.fit, 0)] * 4)
        traces = [decode(record.data) for record in records[-4:]]
        assert {record.table for record in records[-4:]} == {trace.table for trace in traces} == {table}
        assert {record.priority for record in records} == {8}
        assert network(network.batch(traces, 2, np.random.default_rng(0))).total.isfinite()
        for problem, program in (trace.example for trace in traces if trace.example.problem.target.size):
            assert language.fits(problem, [program])[0] > 0.7
