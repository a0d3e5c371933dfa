"""What users store must open in every later release. Never make the files in `stored/` again: add new ones."""

import json
import shutil
from pathlib import Path

import msgpack
import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open

from tests.support.helpers import ROOT, serial
from tests.support.shape_files import loaded_mesh
from unrender import load
from unrender.actors.launch import Launch
from unrender.contracts.policy import Request
from unrender.contracts.problem import Problem
from unrender.deploy.cluster_file import load_config
from unrender.deploy.run_settings import recorded_settings
from unrender.errors import UnrenderError
from unrender.evaluation.curves import read_curves
from unrender.files import NewerFormatError
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.drawing.grammar import circle, line
from unrender.languages.program_files import read_program
from unrender.languages.registry import load_language
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.export import choose_checkpoint
from unrender.models.diagram.candidates.features import END_FEATURES
from unrender.models.model_file import load_model
from unrender.models.network import build_network
from unrender.models.tensor_file import write_tensors
from unrender.replay import snapshot
from unrender.replay.codec import decode
from unrender.replay.owner import read_owner

V1 = Path(__file__).parent / "stored" / "v1"
V2 = V1.with_name("v2")


def read(path):
    language, program = read_program(path, lambda name: load_language(name or "drawing"))
    return language.grammar.unroll(program)


def test_a_model_says_what_it_is():
    with safe_open(V1 / "model.safetensors", "numpy") as file:
        metadata = file.metadata()
    assert (metadata["format_version"], metadata["language"]) == ("1", "drawing")
    assert json.loads(metadata["model_config"])["width"] == 16


def test_a_stored_model_still_computes_the_same(drawing):
    network = load_model(V1 / "model.safetensors").network(drawing).eval()
    episode = network.begin(Problem(drawing.execute(read(V1 / "program.txt"))))
    state, expected = (circle((2, 2), 1),), json.loads((V1 / "model-outputs.json").read_text())
    assert episode.transitions([state])[0].functions == pytest.approx(expected["functions"], rel=0.02)
    assert episode.proposals([Request(state, "line")])[0][0].probability == pytest.approx(expected["line"], rel=0.02)


def test_a_stored_run_resumes(drawing, tmp_path):
    run = shutil.copytree(V1 / "run", tmp_path / "run")
    traces = [decode(record.data) for record in snapshot.read(run / "replay" / "shard-0.msgpack")]
    assert traces
    assert all(drawing.fits(problem, [program])[0] > 0.7 for (problem, program), _ in traces)
    assert read_curves(run / "metrics.jsonl")["loss"]
    before = Checkpoints(run).latest().progress
    serial(drawing, run, "schedule.steps=202").run()
    after = Checkpoints(run).latest().progress
    assert (before.step, after.step, after.run_id) == (200, 202, before.run_id)


def test_a_stored_run_of_version_2_keeps_its_records():
    run = V2 / "run"
    newest, best = choose_checkpoint(run), choose_checkpoint(run, best=True)
    assert (newest.progress.step, newest.progress.finished, best.score.measure) == (14, True, "solve_rate")
    assert [step for step, _ in read_curves(run / "metrics.jsonl")["synthetic.mean_fit"][""]] == [12, 14]
    assert read_owner(run / "replay").run_id == newest.progress.run_id
    origin = load_model(V2 / "model.safetensors").origin
    assert origin == newest.model.origin == best.model.origin
    assert (origin.run_id, origin.seed, origin.settings) == (newest.progress.run_id, 3, recorded_settings(run))


@pytest.mark.parametrize("name", ["program.txt", "program.json"])
def test_a_stored_program_opens(name):
    assert read(V1 / name) == [*(circle((x, 2), 1) for x in (2, 6, 10)), line((3, 2), (5, 2), arrow=True)]


def test_json_may_spell_whole_numbers_with_a_point(tmp_path):
    (tmp_path / "a").write_text('{"calls": [{"function": "circle", "x": 3.0, "y": 4.0, "radius": 1.0}]}')
    assert read(tmp_path / "a") == [circle((3, 4), 1)]


def test_newer_files_ask_for_an_upgrade(tmp_path):
    write_tensors(tmp_path / "model", "model", 2, {}, {})
    write_tensors(tmp_path / "checkpoints" / "step-000000001.safetensors", "checkpoint", 3, {}, {})
    (tmp_path / "text").write_text("# unrender drawing program, format 2\n")
    (tmp_path / "json").write_text('{"format_version": 2, "calls": []}')
    for opener, name in [
        (load_model, "model"),
        (read, "text"),
        (read, "json"),
        (lambda p: Checkpoints(p).latest(), ""),
    ]:
        with pytest.raises(NewerFormatError, match="upgrade Unrender"):
            opener(tmp_path / name)


def test_other_files_are_not_taken_for_a_model(tmp_path):
    safetensors.numpy.save_file({"weight": np.zeros(3)}, tmp_path / "other")
    with pytest.raises(UnrenderError, match="not an Unrender model"):
        load_model(tmp_path / "other")
    with pytest.raises(UnrenderError, match="unrender export"):
        load_model(next((V1 / "run" / "checkpoints").iterdir()))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"calls": [{"function": "circle", "x": 1, "y": 1.5, "radius": 1}]}', "call 1: y must be"),
        ('{"calls": [3]}', 'call 1: expected an object with a "function"'),
        ('{"calls": []}\n{"calls": []}', "line 2, column 1: more than one"),
        ('{"language": "latin", "calls": []}', "unknown language"),
        ("\n", "empty"),
        ("[" * 100_000, "nested too deeply"),
        ("# unrender drawing program, format 1\n" * 2, "holds 2 programs"),
        ("#" * 2**21, "limit of 1 MiB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_program_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(UnrenderError, match=f"bad: .*{cause}"):
        read(tmp_path / "bad")


def first_transition(model, language, target, start=None):
    episode = load_model(model).network(load_language(language)).eval().begin(Problem(target, start))
    return episode.transitions([()])[0].functions


OTHER_NETWORKS = {
    "grid": ("grid", np.arange(20, dtype=np.uint8).reshape(4, 5) // 7, np.eye(4, 5, dtype=np.uint8)),
    "plain": (ROOT / "examples" / "garden.py", (np.arange(32 * 64 * 3) % 251).astype(np.uint8).reshape(32, 64, 3)),
}


@pytest.mark.parametrize("kind", OTHER_NETWORKS)
def test_stored_models_of_the_other_networks_give_the_same_beliefs(kind):
    expected = json.loads((V1 / "other-outputs.json").read_text())[kind]
    assert first_transition(V1 / f"{kind}.safetensors", *OTHER_NETWORKS[kind]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["shape-program.txt", "shape-program.json"])
def test_a_stored_shape_program_fills_the_same_voxels(name):
    stored = np.load(V1 / "shape-voxels.npz")["voxels"]
    assert np.array_equal(load_language("shape").execute(read(V1 / name)), stored)


@pytest.mark.parametrize("name", ["shape-program.txt", "shape-program.json"])
def test_a_stored_shape_program_keeps_its_fitted_model(name):
    expected = json.loads((V2 / "shape-outputs.json").read_text())
    mesh = loaded_mesh(load(V2 / name).to("stl"), "stl")
    assert mesh.bounds == pytest.approx(np.array(expected["bounds"]), rel=1e-3, abs=1e-3)
    assert mesh.volume == pytest.approx(expected["volume"], rel=5e-3)
    assert "seat_height = " in load(V1 / name).to("scad")


def test_a_stored_shape_model_gives_the_same_beliefs(monkeypatch):
    # The sample holds the likeliest legs in a beam of 4, by the network alone.
    monkeypatch.setattr("unrender.models.shape.policy._BEAM_WIDTH", 4)
    monkeypatch.setattr("unrender.models.shape.policy._LOOKAHEAD", 0)
    network = load_model(V1 / "shape.safetensors").network(load_language("shape")).eval()
    episode = network.begin(Problem(np.load(V1 / "shape-voxels.npz")["voxels"]))
    expected = json.loads((V1 / "shape-outputs.json").read_text())
    assert episode.transitions([()])[0].functions == pytest.approx(expected["functions"], rel=1e-3)
    best = episode.proposals([Request((), "leg", "translation")])[0][0]
    assert best.probability == pytest.approx(expected["legs"], rel=1e-2)


@pytest.mark.parametrize("name", ["diagram-program.txt", "diagram-program.json"])
def test_a_stored_diagram_program_holds_the_same_figure(name):
    figure = Figure.of(read(V1 / name))
    assert figure.nodes[2] == Node(2, "box", Box(220, 30, 330, 80), "filled", "é\nb", True, Box(230, 40, 320, 70), True)
    assert figure.edges == [
        Edge(None, "a"),
        Edge("a", 2, True, False, "elbowed", "go", True, (80 + 80j, 99j, 275 + 80j)),
    ]
    assert figure.labels == [Label(Box(0, 0, 50, 10), "title")]


def stored_traces(name):
    return [decode(record.data) for record in snapshot.read(V2 / name)]


def diagram_batch(traces):
    return build_network(load_language("diagram"), {"width": 8}).batch(traces, 2, np.random.default_rng(0))


def test_a_stored_trace_keeps_its_details():
    (trace,) = stored_traces("drawing-replay.msgpack")
    assert (trace.weights_step, trace.table, trace.input_name, trace.fit) == (300, "solved", "sketch.png", 0.75)
    assert trace.arrays["values"].tolist() == [[0.5, 1], [2, -4]]
    assert trace.example.program == trace.visits[-1].state == (circle((2, 2), 1),)


def test_a_stored_diagram_trace_gives_the_same_rows():
    batch = diagram_batch(stored_traces("diagram-replay.msgpack"))
    expected = json.loads((V2 / "diagram-rows.json").read_text())
    assert {name: batch[name].tolist() for name in expected["targets"]} == expected["targets"]
    stored_columns = np.r_[:38, END_FEATURES.width + np.arange(38), 2 * END_FEATURES.width + np.arange(43)]
    assert batch["edge_features"][0][:, stored_columns].tolist() == expected["first_edge_features"]
    assert {"transition.node", "transition.edge"} <= build_network(load_language("diagram"), {"width": 8})(
        batch
    ).heads.keys()


def test_a_newer_trace_asks_for_an_upgrade():
    with pytest.raises(NewerFormatError, match="upgrade Unrender"):
        decode(msgpack.packb([3]))


def test_a_diagram_trace_of_version_1_trains_the_maps_and_not_the_chooser():
    batch = diagram_batch(stored_traces("diagram-replay-of-v1-traces.msgpack"))
    assert batch["fine"].any() and "patches" in batch
    assert "node_targets" not in batch and "edge_targets" not in batch


def test_a_run_of_the_choices_resumes_on_traces_of_version_1(tmp_path):
    def train(steps, **options):
        quick = ["learner.batch_size=2", "replay={min_traces: 1, samples_per_insert: 4}", "explorers.traces_per_call=1"]
        config = load_config("diagram.yaml", [*quick, f"schedule.steps={steps}", "mode=serial", "metrics.port=0"])
        Launch(load_language("diagram"), config, tmp_path, **options).run()
        return Checkpoints(tmp_path).latest()

    before = train(1, init=ROOT / "models" / "weights" / "diagram.safetensors")
    shutil.copy(V2 / "diagram-replay-of-v1-traces.msgpack", tmp_path / "replay" / "shard-0.msgpack")
    after = train(5)
    new = [decode(record.data) for record in snapshot.read(tmp_path / "replay" / "shard-0.msgpack")]
    (old,) = (decode(record.data) for record in snapshot.read(tmp_path / "replay" / "unused-shard-0.msgpack"))
    assert not old.arrays and new and all(trace.arrays for trace in new)
    assert after.progress.step == 5
    assert not np.array_equal(*(checkpoint.model.weights["chooser.edge.0.weight"] for checkpoint in (before, after)))
