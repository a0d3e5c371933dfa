"""Whole runs that adapt to a folder."""

import json
import shutil
from dataclasses import replace

import pytest

from benchmarks.runs import Run, kill
from tests.support.adapting import BARS_WITH_REFINER, pictures
from tests.support.helpers import TINY, same_arrays
from tests.support.language_files import loaded, written
from tests.support.runs import metrics_lines, newest_checkpoint
from unrender.actors.adaptation import solving
from unrender.actors.adaptation.store import PATH_IN_RUN, ProgramStore
from unrender.actors.launch import Launch
from unrender.actors.workers.explorer import Explorer
from unrender.cli.programs import programs
from unrender.deploy.cluster_file import load_config
from unrender.errors import UnrenderError
from unrender.languages.program_files import read_program
from unrender.learner.checkpoint import Checkpoint, Checkpoints, Progress

SETTINGS = (
    "evaluator.problems=0",
    "explorers.network_share=0",
    "explorers.max_weight_age_steps=5",
    "adapt={inputs_share: 0.5, renderings_share: 0.25}",
)
SHARES = {"inputs": 0.5, "renderings": 0.25, "sampled": 0.25}


def serial(language, run_dir, *settings):
    return Launch(language, load_config("local.yaml", [*TINY[1:], "mode=serial", *settings]), run_dir)


def adapting(language, run_dir, folder, *settings):
    return serial(language, run_dir, *SETTINGS, f"adapt.folder={folder}", "adapt.steps_per_solve=0.5", *settings)


@pytest.fixture(scope="module")
def run(bars, tmp_path_factory):
    """A finished run's directory, and the traces of its last 20 steps, by table."""
    root, drawn = tmp_path_factory.mktemp("adapt"), []
    (pictures(root / "inputs", 4) / "bad.png").write_text("no picture")
    with pytest.MonkeyPatch.context() as patch:
        network_class = bars.network()
        batch = network_class.batch

        def watched_batch(self, traces, *rest):
            drawn.extend(traces)
            return batch(self, traces, *rest)

        patch.setattr(network_class, "batch", watched_batch)
        patch.setattr(bars, "network", network_class)
        adapting(bars, root / "run", root / "inputs", "schedule.steps=60").run()
    return root / "run", {table: [trace for trace in drawn[-80:] if trace.table == table] for table in SHARES}


def test_the_learner_draws_from_each_table_by_its_share(bars, run):
    _, drawn = run
    assert {table: len(traces) / 80 for table, traces in drawn.items()} == SHARES
    for trace in drawn["inputs"] + drawn["renderings"]:
        problem, program = trace.example
        assert len(program) == 5 and bars.fits(problem, [program]) == [1] == [trace.fit]
    assert {trace.input_name for trace in drawn["inputs"]} == {"0.png", "1.png", "2.png", "3.png"}


def test_the_metrics_show_the_mean_best_fit(run):
    line = metrics_lines(run[0])[-1]
    assert (line["adapt_best_fit"], line["adapt_inputs"]) == (1, {"all": 5, "tried": 4, "skipped": 1})


def test_the_best_programs_are_written_out(bars, run, tmp_path, capsysbinary):
    run_dir, file = run[0], str(written(tmp_path, more=BARS_WITH_REFINER))
    with pytest.raises(UnrenderError, match="--language FILE"):
        programs(run_dir)
    programs(run_dir, file, "json")
    lines = [json.loads(line) for line in capsysbinary.readouterr().out.splitlines()]
    assert [line["input"] for line in lines] == [str(run_dir.parent / "inputs" / f"{n}.png") for n in range(4)]
    programs(run_dir, file, output=f"{tmp_path}/out/")
    for number in range(4):
        _, program = read_program(tmp_path / "out" / f"{number}.txt", lambda name: bars)
        assert bars.fits(bars.read(run_dir.parent / "inputs" / f"{number}.png")[0], [program]) == [1]
    with pytest.raises(UnrenderError, match="--force"):
        programs(run_dir, file, output=f"{tmp_path}/out/")
    with pytest.raises(UnrenderError, match="--adapt"):
        programs(tmp_path)


@pytest.mark.parametrize("frozen", [False, True])
def test_solvers_get_new_weights_unless_frozen_even_after_a_resume(bars, tmp_path, monkeypatch, frozen):
    used, solve = [], solving.solve
    monkeypatch.setattr(solving, "solve", lambda *given: used.append(given[1].weights()) or solve(*given))
    for steps in (10, 20):
        folder = pictures(tmp_path / "inputs", steps // 5)
        adapting(bars, tmp_path / "run", folder, f"schedule.steps={steps}", f"adapt.frozen={frozen}").run()
    assert same_arrays(used[0], used[-1]) == frozen
    assert len(used) == 4 if frozen else len(used) > 4


def test_a_run_that_is_paced_by_steps_repeats(bars, run, tmp_path):
    adapting(bars, tmp_path / "run", run[0].parent / "inputs", "schedule.steps=60").run()
    assert same_arrays(newest_checkpoint(tmp_path / "run").model.weights, newest_checkpoint(run[0]).model.weights)


def test_a_slow_solve_takes_only_its_share_of_a_serial_run(bars, run, tmp_path, monkeypatch):
    solve = Explorer.solve

    def slow_solve(*given):
        found, report = solve(*given)
        return found, report._replace(busy_seconds=3600)

    slow_solve.__name__ = "solve"
    monkeypatch.setattr(Explorer, "solve", slow_solve)
    settings = "adapt.steps_per_solve=null", "adapt.serial_share=0.99", "schedule.steps=30"
    adapting(bars, tmp_path / "run", run[0].parent / "inputs", *settings).run()
    line = metrics_lines(tmp_path / "run")[-1]
    assert (line["step"], line["adapt_inputs"]["tried"]) == (30, 1)


def test_a_run_resumes_without_its_folder_and_keeps_the_programs(bars, run, tmp_path):
    run_dir = shutil.copytree(run[0], tmp_path / "run")
    serial(bars, run_dir, *SETTINGS, "schedule.steps=65").run()
    assert ProgramStore(run_dir / PATH_IN_RUN).totals().solved == 4


def test_an_empty_folder_is_refused_before_anything_starts(bars, tmp_path):
    (tmp_path / "empty").mkdir()
    launch = adapting(bars, tmp_path / "run", tmp_path / "empty")
    for start in (launch.plan, launch.run):
        with pytest.raises(UnrenderError, match="empty: the folder to adapt to has no files"):
            start()
    assert not (tmp_path / "run").exists()


@pytest.mark.ray
@pytest.mark.slow
def test_with_one_explorer_a_solve_that_hangs_holds_up_no_step_and_programs_survive_a_kill(tmp_path):
    hangs = """
    def tidy(self, program):
        import pathlib, time

        if pathlib.Path({flag!r}).exists():
            pathlib.Path({flag!r}).write_text("hanging")
            time.sleep(600)
        return program
"""
    flag = tmp_path / "hang"
    path = written(tmp_path, more=BARS_WITH_REFINER + hangs.format(flag=str(flag)))
    settings = *SETTINGS, "explorers.count=1", "schedule.minutes=60", "metrics.interval_seconds=0.5"
    flags = f"--language {path} --adapt {pictures(tmp_path / 'inputs', 10)}"
    with Run(tmp_path / "run", "local.yaml", *settings, prefix=["sh", "-c", f'exec "$@" {flags}', "sh"]) as run:
        run.until(lambda line: line.get("adapt_best_fit") == 1 and line["adapt_inputs"]["tried"] == 10, "ten programs")
        flag.touch()
        stuck = run.until(lambda line: flag.read_text(), "a solve to hang")
        later = run.until(lambda line: line["step"] > stuck["step"] + 300, "steps while it hangs")
        assert later["replay_table_traces"]["inputs"] > stuck["replay_table_traces"]["inputs"]
        kill(run.processes())
    store = ProgramStore(tmp_path / "run" / PATH_IN_RUN)
    store.check()
    assert [best.fit for best in store.best_programs()] == [1] * 10


def test_an_input_that_cannot_be_traced_is_named_and_skipped(bars, tmp_path, monkeypatch, caplog):
    def augmented(example, rng):
        if (example.problem.target > 0).sum() == 5:
            raise ValueError("too low")
        return example

    monkeypatch.setattr(bars, "augmented", augmented)
    adapting(bars, tmp_path / "run", pictures(tmp_path / "inputs", 2), "schedule.steps=20").run()
    assert metrics_lines(tmp_path / "run")[-1]["adapt_inputs"]["skipped"] == 1
    assert caplog.text.count("skipped 0.png") == 1 and "too low" in caplog.text


def test_a_run_ends_if_no_input_can_be_traced(bars, tmp_path, monkeypatch):
    monkeypatch.setattr(bars, "rendered", None)
    with pytest.raises(UnrenderError, match="every input to adapt to was skipped"):
        adapting(bars, tmp_path / "run", pictures(tmp_path / "inputs", 2), "schedule.steps=40").run()


@pytest.mark.parametrize("output", ["", "0.png", "bad.png", "1.json"])
def test_not_even_force_replaces_an_input_or_its_label(run, tmp_path, output):
    folder = run[0].parent / "inputs"
    (folder / "1.json").write_text('{"program": []}')
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(UnrenderError, match="would replace this input or label"):
        programs(run[0], str(written(tmp_path)), "json", str(folder / output), force=True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    (folder / "1.json").unlink()


@pytest.mark.parametrize("same_grammar", [True, False])
def test_programs_survive_a_kill_before_the_first_checkpoint(bars, tmp_path, same_grammar):
    run_dir, folder = tmp_path / "run", pictures(tmp_path / "inputs", 2)
    adapting(bars, run_dir, folder, "schedule.steps=5").run()
    checkpoints = Checkpoints(run_dir)
    last = checkpoints.latest()
    shutil.rmtree(checkpoints.path(0).parent)
    checkpoints.save(Checkpoint(replace(last.model, steps=0), {}, Progress(last.progress.run_id)))
    language = bars if same_grammar else loaded(tmp_path, ('"height"', '"size"'), more=BARS_WITH_REFINER)
    adapting(language, run_dir, folder, "schedule.steps=1", "adapt.steps_per_solve=9").run()
    assert ProgramStore(run_dir / PATH_IN_RUN).totals().solved == (2 if same_grammar else 1)
    assert any(run_dir.glob("adapt-unused-*")) != same_grammar
