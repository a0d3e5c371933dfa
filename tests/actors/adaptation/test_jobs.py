"""The folder, the store and the order of the work, with the test in the place of the solvers."""

import os
import shutil
import sqlite3
import tracemalloc
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from tests.support.adapting import pictures, write_picture
from tests.support.helpers import ROOT
from unrender.actors.adaptation import inputs, jobs
from unrender.actors.adaptation.folder import InputFolder
from unrender.actors.adaptation.inputs import FileContents, Input, read_file
from unrender.actors.adaptation.jobs import AdaptationJobs
from unrender.actors.adaptation.solving import Found, Labelled, ReadJob, example_for
from unrender.actors.adaptation.store import PATH_IN_RUN, ProgramStore
from unrender.contracts.trace import INPUTS_TABLE, RENDERINGS_TABLE
from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.files import NewerFormatError


def found(fit=0.5, statements=3, text="a", labels_input=True, search_fit=0.25):
    return Found(text, fit, search_fit, statements, partial=False, label=text.encode(), labels_input=labels_input)


class Launch:
    """One launch's jobs, and the totals that it recorded last."""

    def __init__(self, language, folder, run_id="run"):
        self.language, self.run_dir = language, folder.with_name("run")
        self.run_dir.mkdir(exist_ok=True)
        self.jobs = AdaptationJobs(language, Config(adapt={"folder": str(folder)}), self.run_dir, run_id, self)

    def record_adaptation(self, *totals):
        self.totals = totals

    def work(self, step=0, result=None, most=10**6):
        """Does the jobs that there are for the weights of that step, and returns the files that it solved."""
        solved = []
        while len(solved) < most and (job := self.jobs.next_job(step)):
            if isinstance(job, ReadJob):
                self.jobs.on_read(job, [read_file(self.language, self.jobs.root, file) for file, _ in job.files])
            else:
                solved.append(job.input.file)
                self.jobs.on_solved(job, step, result or found())
        return solved

    def best(self):
        return {best.input.file: best.text for best in ProgramStore(self.run_dir / PATH_IN_RUN).best_programs()}


@pytest.fixture
def folder(tmp_path):
    return pictures(tmp_path / "inputs", 3)


def test_the_best_program_fits_best_and_is_then_shortest(bars, folder):
    launch = Launch(bars, folder)
    assert launch.totals == (3, 0, 0, None)
    offers = [(0.5, 3, "a", "a"), (0.4, 1, "b", "a"), (0.5, 3, "c", "a"), (0.5, 2, "d", "d"), (0.75, 9, "e", "e")]
    for step, (*offer, best) in enumerate(offers):
        assert len(launch.work(step, found(*offer))) == 3
        assert set(launch.best().values()) == {best}
    assert launch.totals == (3, 3, 0, 0.75)


def test_an_inputs_priority_falls_as_the_search_nears_its_best_program(bars, folder):
    launch, priorities = Launch(bars, folder), []
    for step, (fit, search_fit) in enumerate([(0.9, 0.1), (0.85, 0.84), (0.9, 0.9)]):
        launch.work(step, found(fit, search_fit=search_fit))
        priorities += [one.priority for one in launch.jobs.labelled(INPUTS_TABLE, 1)]
    assert priorities == [8, 4, 1]


def test_a_resumed_run_solves_first_what_has_waited_longest(bars, folder):
    first = Launch(bars, folder).work(step=5, most=2)
    resumed = Launch(bars, folder)
    assert resumed.totals == (3, 2, 0, 0.5)
    assert resumed.work(step=6)[1:] == first


def test_two_solvers_never_get_one_input(bars, folder):
    launch = Launch(bars, folder)
    launch.work()
    assert len({launch.jobs.next_job(1) for _ in range(3)}) == 3 and launch.jobs.next_job(1) is None


@pytest.mark.parametrize("resumes", [True, False])
def test_changed_removed_added_and_renamed_files_are_noticed(bars, folder, monkeypatch, resumes):
    monkeypatch.setattr(jobs, "_SCAN_SECONDS", 0)
    monkeypatch.setattr(jobs, "_MAX_SCAN_SHARE", float("inf"))
    launch = Launch(bars, folder)
    launch.work(result=found(text="old", fit=1))
    write_picture(folder / "changed.png", [3, 0, 0, 0, 3])
    (folder / "changed.png").replace(folder / "0.png")
    (folder / "1.png").unlink()
    (folder / "2.png").rename(folder / "renamed.png")
    write_picture(folder / "deeper" / "new.png", [0, 0, 3, 0, 0])
    launch = Launch(bars, folder) if resumes else launch
    launch.jobs.tick()
    assert launch.jobs.labelled(INPUTS_TABLE, 4) == []
    assert sorted(launch.work(result=found(text="new"))) == ["0.png", "deeper/new.png"]
    assert launch.best() == {"0.png": "new", "deeper/new.png": "new", "renamed.png": "old"}


def test_bad_files_are_named_and_skipped_in_each_launch(bars, folder, caplog):
    (folder / "text.png").write_text("no picture")
    (folder / "link.png").symlink_to("nowhere")
    shutil.copy(folder / "0.png", folder / os.fsdecode(b"\xff.png"))
    os.mkfifo(folder / "pipe.png")
    for name in (".hidden.png", "0.overlay.png", "notes.txt"):
        (folder / name).write_text("no input")
    for _ in range(2):
        caplog.clear()
        launch = Launch(bars, folder)
        launch.work()
        assert launch.totals == (6, 4, 2, 0.5)
        assert len(caplog.messages) == 2 and "text.png" in caplog.text and "link.png" in caplog.text


def test_an_input_that_kills_its_solvers_is_skipped_but_not_for_one_death(bars, folder, caplog):
    launch = Launch(bars, folder)
    launch.jobs.on_lost(launch.jobs.next_job(0), "killed")
    while job := launch.jobs.next_job(0):
        if isinstance(job, ReadJob):
            ((file, _),) = job.files
            if file == "0.png":
                launch.jobs.on_lost(job, "killed")
            else:
                launch.jobs.on_read(job, [read_file(bars, folder, file)])
        elif job.input.file == "1.png":
            launch.jobs.on_lost(job, "no answer")
        else:
            launch.jobs.on_solved(job, 0, found())
    assert launch.totals == (3, 1, 2, 0.5) and "0.png: 3 explorers" in caplog.text and "1.png: 3 exp" in caplog.text
    assert sorted(Launch(bars, folder).work()) == ["0.png", "1.png"]


def test_a_run_ends_if_every_solve_fails(bars, folder):
    with pytest.raises(UnrenderError, match="every input to adapt to was skipped"):
        Launch(bars, folder).work(result="the refiner is broken")


def test_tables_wait_for_enough_programs_and_then_take_them_in_turn(bars, tmp_path):
    launch = Launch(bars, pictures(tmp_path / "inputs", 12))
    launch.work(most=7)
    assert not launch.jobs.can_fill(RENDERINGS_TABLE)
    launch.work(most=2, result=found(labels_input=False))
    assert launch.jobs.can_fill(RENDERINGS_TABLE) and not launch.jobs.can_fill(INPUTS_TABLE)
    launch.work(result=found(labels_input=False))
    assert launch.jobs.can_fill(INPUTS_TABLE)
    for table, programs in ((INPUTS_TABLE, 7), (RENDERINGS_TABLE, 12)):
        turns = Counter(one.input.file for _ in range(programs) for one in launch.jobs.labelled(table, 5))
        assert list(turns.values()) == [5] * programs


@pytest.mark.parametrize("cause", ["another run", "not a database"])
def test_a_store_that_is_damaged_or_another_runs_is_set_aside(bars, folder, caplog, cause):
    (first := Launch(bars, folder)).work()
    first.jobs._store.close()
    if cause == "not a database":
        (first.run_dir / PATH_IN_RUN).write_bytes(b"damaged" * 100)
    before = (first.run_dir / PATH_IN_RUN).read_bytes()
    assert Launch(bars, folder, "other" if cause == "another run" else "run").totals == (3, 0, 0, None)
    (aside,) = first.run_dir.glob("adapt-unused-*/programs.sqlite")
    assert aside.read_bytes() == before and cause in caplog.text


def test_a_newer_store_is_refused(bars, folder):
    with closing(sqlite3.connect(Launch(bars, folder).run_dir / PATH_IN_RUN)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(NewerFormatError, match=r"programs\.sqlite"):
        Launch(bars, folder)


def test_a_folder_with_nothing_to_read_is_an_error(bars, tmp_path):
    config = Config(adapt={"folder": str(tmp_path / "in")}, evaluator={"data": str(tmp_path / "in" / "val")})
    folder = InputFolder(bars, config, tmp_path / "in" / "run")
    with pytest.raises(UnrenderError, match="in: No such file"):
        folder.require_an_input()
    for name in ("val", "run"):
        pictures(tmp_path / "in" / name, 1)
    with pytest.raises(UnrenderError, match=r"no files of these kinds: .*\.png"):
        folder.require_an_input()
    (tmp_path / "in" / "bad.png").write_text("no picture")
    with pytest.raises(UnrenderError, match=r"(?s)no input to adapt to can be read.*bad\.png"):
        folder.require_an_input()
    pictures(tmp_path / "in", 1)
    folder.require_an_input()


def test_a_large_problem_stays_in_its_file_and_is_not_used_once_that_changes(bars, folder, monkeypatch):
    monkeypatch.setattr(inputs, "_MAX_STORED_BYTES", 0)
    (input,) = read_file(bars, folder, "0.png").inputs
    assert input.packed is None and input.problem(bars, folder).target.sum() == 5 * 255
    write_picture(folder / "0.png", [3] * 5)
    assert example_for(INPUTS_TABLE, bars, folder, Labelled(input, b"", 1.0, 1.0), None) is None


@pytest.mark.slow
def test_100000_inputs_are_not_read_at_the_start_and_take_little_memory(bars, tmp_path):
    """Half are files, and half are the problems of one file."""
    (folder := tmp_path / "inputs").mkdir()
    for number in range(50_000):
        (folder / f"{number}.png").touch()
    tracemalloc.start()
    try:
        launch = Launch(bars, folder)
        job = launch.jobs.next_job(0)
        problems = [Input(job.files[0][0], str(number), number, b"packed") for number in range(50_016)]
        results = [FileContents(file, [] if index else problems, []) for index, (file, _) in enumerate(job.files)]
        launch.jobs.on_read(job, results)
        del problems, results
        kept, most = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert launch.totals == (100_000, 0, 0, None)
    assert kept < 15 << 20 and most < 40 << 20
    assert launch.jobs.next_job(0).input.part == "0"


def test_a_stored_file_of_version_1_still_opens(bars, tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "v2" / "adapt", tmp_path / "run" / "adapt")
    launch = Launch(bars, pictures(tmp_path / "inputs", 2))
    assert launch.work(step=3) == []
    assert launch.totals == (2, 2, 0, 1.0) and launch.best()["0.png"].startswith("bar(x=0, height=1)\nbar(x=1")
    for labelled in launch.jobs.labelled(INPUTS_TABLE, 2):
        problem, program = example_for(INPUTS_TABLE, bars, launch.jobs.root, labelled, np.random.default_rng(0))
        assert bars.fits(problem, [program]) == [1]


def test_the_list_of_a_files_problems_is_not_copied_for_each(bars, folder, monkeypatch):
    class Unsliced(list):
        __getitem__ = None

    monkeypatch.setattr(inputs, "problems_or_faults", lambda _, path: Unsliced(list(bars.read(path)) * 2))
    assert [input.part for input in read_file(bars, folder, "0.png").inputs] == ["1", "2"]


def test_a_bad_file_is_read_once_in_a_launch_however_many_scans_come_first(bars, folder, monkeypatch, caplog):
    monkeypatch.setattr(jobs, "_SCAN_SECONDS", 0)
    monkeypatch.setattr(jobs, "_MAX_SCAN_SHARE", float("inf"))
    (folder / "text.png").write_text("no picture")
    Launch(bars, folder).work()
    caplog.clear()
    launch = Launch(bars, folder)
    for _ in range(2):
        launch.jobs.tick()
        launch.work()
    assert len(caplog.messages) == 1


def test_a_solved_input_that_is_skipped_is_not_traced_or_counted_until_the_next_launch(bars, folder, caplog):
    launch = Launch(bars, folder)
    launch.work(most=2)
    bad, good = (one.input for one in launch.jobs.labelled(INPUTS_TABLE, 2))
    for _ in range(2):
        launch.jobs.skip(bad, "it has no variant")
    assert len(caplog.messages) == 1 and not launch.jobs.can_fill(INPUTS_TABLE)
    assert {one.input for one in launch.jobs.labelled(RENDERINGS_TABLE, 4)} == {good}
    totals = ProgramStore(launch.run_dir / PATH_IN_RUN).totals()
    assert (totals.solved, totals.with_label, totals.labelling_input) == (2, 1, 1)
    assert {one.input for one in Launch(bars, folder).jobs.labelled(INPUTS_TABLE, 4)} == {bad, good}
