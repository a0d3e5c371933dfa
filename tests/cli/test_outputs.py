"""How `solve` and `render` treat files, batches and pipes. They run in this process, and the search is replaced."""

import io
import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import Image, ImageOps
from typer.testing import CliRunner

from tests.support.grids import PAIR
from tests.support.shape_files import chair_mesh
from unrender.cli import listing_file, standard_input
from unrender.cli.language_flags import CommandWithLanguageFlags
from unrender.cli.render import render
from unrender.cli.solve import solve
from unrender.contracts.answer import Answer
from unrender.errors import UnrenderError
from unrender.languages.registry import BUILT_IN, load_language
from unrender.program.parser import parse
from unrender.search.solver import Solver

PROGRAMS = {"grid": "dot(row=0, column=0, color={})", "drawing": "circle(x=8, y=8, radius={})"}
DRAWING = "--language drawing"


class Search:
    """Answers with a program that holds `number`. At the nth problem, it first calls `events[n]`."""

    def __init__(self):
        self.number, self.solved, self.events = 1, 0, {}

    def __call__(self, solver, problem):
        self.solved += 1
        self.events.pop(self.solved, lambda: None)()
        language = solver.language
        return [Answer(parse(PROGRAMS[language.name].format(self.number), language.grammar), 1.0, False)]

    def restart(self, number):
        self.number, self.solved = number, 0


@pytest.fixture(autouse=True)
def search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    search = Search()
    monkeypatch.setattr(Solver, "solve", lambda solver, problem: search(solver, problem))
    monkeypatch.setattr("unrender.cli.solve.load_on_one_thread", lambda name, *_: (load_language(name), None))
    return search


def run(line, status=0, stdin=None):
    """Returns the bytes of standard output, and the messages with the error that ended the command."""
    app = typer.Typer(rich_markup_mode=None)
    for command in (solve, render):
        app.command(cls=CommandWithLanguageFlags)(command)
    done = CliRunner().invoke(app, line.split(), input=stdin)
    if not isinstance(done.exception, UnrenderError | SystemExit | None):
        raise done.exception
    assert done.exit_code == status, (done.stderr, done.exception)
    return done.stdout_bytes, done.stderr + str(done.exception)


def grids(*names, value=PAIR):
    Path("in").mkdir(exist_ok=True)
    for name in names:
        Path("in", f"{name}.json").write_text(json.dumps(value))


def photo(name="a.png"):
    ImageOps.expand(Image.new("L", (56, 56)), 100, 255).save(name)
    return Path(name).read_bytes()


def edit(name, old="color=1", new="color=9"):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))
    return Path(name).read_text()


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def colors(name):
    """The number in each program of a listing."""
    return [int(piece[0]) for piece in Path(name).read_text().split("color=")[1:]]


def raising(error):
    def event():
        raise error

    return event


def test_rendering_keeps_the_photo_and_needs_no_flag_after_an_edit():
    before = photo()
    run(f"solve a.png {DRAWING} -o a.txt")
    assert "a.png: the file is kept" in run("render a.txt -o a.png", 1)[1]
    assert Path("a.png").read_bytes() == before
    for output in ("b.png", "b.gif", "b.tex", "b.svg"):
        run(f"render a.txt -o {output}")
        first = Path(output).read_bytes()
        edit("a.txt", "radius=1", "radius=2")
        run(f"render a.txt -o {output}")
        assert Path(output).read_bytes() != first
        edit("a.txt", "radius=2", "radius=1")
    run("render a.txt -o a.png --force")
    assert Path("a.png").read_bytes() != before


def test_rendering_makes_no_file_of_a_folders_name():
    assert "give --format" in run("render - -o figures/", 1, "circle(x=8, y=8, radius=1)")[1]
    assert names() == []
    run("render - --format svg -o figures/", 0, "circle(x=8, y=8, radius=1)")
    assert names("figures") == ["stdin.svg"]


def test_json_renders_again_to_the_picture_of_its_name():
    photo()
    run(f"solve a.png {DRAWING} -o b.json")
    run("render b.json -o b.png")
    first = Path("b.png").read_bytes()
    edit("b.json", '"radius": 1', '"radius": 2')
    run("render b.json -o b.png")
    assert Path("b.png").read_bytes() != first


@pytest.mark.parametrize(("form", "suffix"), [("text", "txt"), ("json", "json")])
def test_solving_a_folder_again_keeps_corrections_without_solving_them(search, form, suffix):
    grids("a", "b")
    run(command := f"solve in -o out --format {form}")
    corrected = edit(f"out/a.{suffix}")
    search.restart(2)
    assert f"out/a.{suffix}: the file is kept, since it has changed" in run(command, 1)[1]
    assert (Path(f"out/a.{suffix}").read_text(), colors(f"out/b.{suffix}"), search.solved) == (corrected, [2], 1)
    run(f"{command} --force")
    assert colors(f"out/a.{suffix}") == [2]


@pytest.mark.parametrize("inputs", ["in/a.json", "in"])
def test_a_listing_with_no_checksum_is_replaced_only_by_the_same(search, inputs):
    grids("a", "b")
    Path("all.txt").write_bytes(listing := run(f"solve {inputs}")[0])
    search.restart(2)
    assert "no record of writing it" in run(f"solve {inputs} -o all.txt", 1)[1]
    assert Path("all.txt").read_bytes() == listing
    search.restart(1)
    run(f"solve {inputs} -o all.txt")
    assert "checksum" in Path("all.txt").read_text()


def test_an_overlay_keeps_a_picture(search):
    grids("a")
    before = photo("a.overlay.png")
    assert "a.overlay.png: the file is kept" in run("solve in -o . --overlay .", 1)[1]
    assert (Path("a.overlay.png").read_bytes(), colors("a.txt")) == (before, [1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in -o protected.txt --force", "write-protected"),
        ("in/a.json -o protected.txt --force", "write-protected"),
        ("in -o notes.txt", "no record of writing it"),
        ("in -o notes.txt --skip-existing", "no record of writing it"),
        ("in -o notes.txt/all.txt", "notes.txt is not a folder"),
        ("in -o dangling.txt", "notes.txt is not a folder"),
        ("in -o notes.txt/", "notes.txt is not a folder"),
        (f"in -o {'a' * 300}.txt", "too long"),
        ("in -o in/a.json --force", "would replace this input"),
        ("in -o link.json --force", "would replace this input"),
        ("in/a.json -o A.png --overlay a.png", "cannot share one file"),
        ("in --skip-existing", "needs -o"),
    ],
    ids=lambda text: text[:40],
)
def test_a_target_that_cannot_take_the_results_is_found_before_solving(search, arguments, cause):
    grids("a", "b")
    for name in ("protected.txt", "notes.txt"):
        Path(name).write_text("mine")
    Path("protected.txt").chmod(0o444)
    Path("dangling.txt").symlink_to("notes.txt/a")
    Path("link.json").symlink_to("in/a.json")
    before = names()
    assert cause in run(f"solve {arguments}", 1)[1]
    assert (search.solved, names()) == (0, before)


def test_skip_existing_reads_and_solves_only_what_is_missing(search):
    grids("a", "b", "c")
    run(command := "solve in -o out --overlay out --skip-existing")
    corrected = edit("out/a.txt")
    Path("in/a.json").write_text("it is never read")
    Path("out/b.txt").unlink()
    Path("out/c.overlay.png").unlink()
    search.restart(2)
    run(command)
    assert (Path("out/a.txt").read_text(), colors("out/b.txt"), colors("out/c.txt")) == (corrected, [2], [1])
    assert (search.solved, len(names("out"))) == (2, 6)


@pytest.mark.parametrize("output", ["all.txt", "all.jsonl"])
@pytest.mark.parametrize("inputs", ["in", "task.json"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_loses_neither_the_earlier_file_nor_the_results_so_far(search, output, inputs, number):
    grids("a", "b", "c", "d")
    Path("task.json").write_text(json.dumps([PAIR] * 4))
    run(command := f"solve {inputs} -o {output}")
    earlier = Path(output).read_bytes()
    stop = raising(KeyboardInterrupt) if number == signal.SIGINT else lambda: signal.raise_signal(number)
    for color, flag, so_far in [(2, "", [2]), (3, "--skip-existing", [2, 3])]:
        search.restart(color)
        search.events[2] = stop
        messages = run(f"{command} {flag}", 128 + number)[1]
        (journal,) = Path().glob("*.unfinished")
        assert (Path(output).read_bytes(), colors(journal)) == (earlier, so_far)
        assert journal.name in messages
    search.restart(4)
    run(f"{command} --skip-existing")
    assert (colors(output), names()) == ([2, 3, 4, 4], [output, "in", "task.json"])


@pytest.mark.parametrize(("output", "file"), [("all.txt", "all.txt"), ("out", "out/task.txt")])
def test_with_no_earlier_file_an_interrupt_leaves_the_results_in_place(search, output, file):
    grids("task", value=[PAIR] * 3)
    search.events[3] = raising(KeyboardInterrupt)
    run(f"solve in -o {output}", 130)
    assert colors(file) == [1, 1] and not list(Path().rglob("*.unfinished"))
    search.restart(2)
    run(f"solve in -o {output} --skip-existing")
    assert colors(file) == [1, 1, 2]


@pytest.mark.parametrize("output", ["all.txt", "all.jsonl"])
def test_a_kill_in_the_middle_of_a_result_is_resumed(search, output):
    grids("a", "b", "c")
    search.events[3] = lambda: shutil.copytree(".", "at-the-kill")
    run(f"solve in -o {output}")
    os.chdir("at-the-kill")
    (journal,) = Path().glob("*.unfinished")
    journal.write_bytes(journal.read_bytes()[:-5])
    search.restart(2)
    run(f"solve in -o {output} --skip-existing")
    assert (colors(output), names()) == ([1, 2, 2], [output, "in"])


def test_adding_to_a_corrected_listing_leaves_it_corrected(search):
    grids("a", "b")
    run("solve in -o all.txt")
    edit("all.txt")
    grids("c")
    run(f"solve {Path('in').absolute()} -o all.txt --skip-existing")
    assert colors("all.txt") == [9, 9, 1]
    assert "has changed" in run("solve in -o all.txt", 1)[1]


@pytest.mark.parametrize("output", ["all.txt", "all.jsonl"])
def test_one_input_is_added_to_a_listing_that_lacks_it(search, output):
    grids("a", "b")
    for color, name in enumerate("aba", 1):
        search.restart(color)
        run(f"solve in/{name}.json -o {output} --skip-existing")
    assert colors(output) == [1, 2]


def test_an_edit_during_a_batch_is_kept_and_so_are_the_results(search):
    grids("a", "b")
    run("solve in -o all.txt")
    search.restart(2)
    search.events[2] = lambda: edit("all.txt")
    messages = run("solve in -o all.txt", 1)[1]
    (journal,) = Path().glob("*.unfinished")
    assert (colors("all.txt"), colors(journal)) == ([9, 9], [2, 2]) and journal.name in messages


def test_a_batch_stops_when_its_one_file_cannot_grow(search, monkeypatch):
    grids("a", "b")
    monkeypatch.setattr(listing_file, "scratch_path", lambda *_: Path("gone", "journal"))
    assert "all.txt: No such file" in run("solve in -o all.txt", 1)[1]
    assert search.solved == 1


def test_every_result_gets_a_file_of_its_own_and_resumes_to_it(search):
    grids("task", value={"train": [PAIR, PAIR]})
    grids("task.train-1", "b", "B", "c" * 250)
    command = "solve in --format png -o out --overlay out"
    assert "train 1 goes to out/task.train-1.~2.png" in run(command)[1]
    assert len({name.casefold() for name in names("out")}) == 2 * search.solved == 12
    Path("out/task.train-1.~2.png").unlink()
    search.restart(1)
    run(f"{command} --skip-existing")
    assert (search.solved, len(names("out"))) == (1, 12)


def test_the_file_of_one_problem_is_never_an_input(search):
    grids("task", value=[PAIR, PAIR])
    Path("task.pair-1.svg").symlink_to("in/task.json")
    assert "would replace this input" in run("solve in --format svg -o . --force", 1)[1]
    assert json.loads(Path("in/task.json").read_text()) == [PAIR, PAIR]


@pytest.mark.parametrize("error", [ZeroDivisionError("a bug"), MemoryError(), SystemExit(0), UnrenderError("no")])
def test_no_file_ends_a_batch(search, error):
    grids("a", "b", "c")
    Path("out/b.txt").mkdir(parents=True)
    search.events[1] = raising(error)
    first, second, _ = run("solve in -o out", 1)[1].splitlines()
    assert first.startswith("error: in/a.json: ") and "b.txt: it is a folder" in second
    assert colors("out/c.txt") == [1]


def test_an_error_that_an_interrupt_caused_stops_the_batch(search):
    grids("a", "b")
    (error := ImportError()).__context__ = KeyboardInterrupt()
    search.events[1] = raising(error)
    run("solve in", 130)
    assert search.solved == 1


def test_a_folder_names_what_it_leaves_out():
    grids("a", ".hidden")
    Path("in/deeper").mkdir()
    Path("in/paper.pdf").touch()
    run("solve in -o in")
    messages = run("solve in -o in")[1]
    assert all(name in messages for name in (".hidden.json", "deeper", "paper.pdf")) and "a.txt" not in messages


def test_the_work_before_the_first_result_does_not_grow_with_each_file(search, monkeypatch):
    grids(*range(200))
    looks, stat, stem = [], os.stat, Path.stem
    monkeypatch.setattr(os, "stat", lambda *given, **named: looks.append(given) or stat(*given, **named))

    class Compared(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            looks.append(other)
            return str.__eq__(self, other)

    monkeypatch.setattr(Path, "stem", property(lambda path: Compared(stem.fget(path))))
    search.events[1] = raising(KeyboardInterrupt)
    run("solve in -o out --format json", 130)
    assert search.solved == 1 and len(looks) < 200


def test_a_pipeline_goes_from_a_picture_to_a_picture():
    program = run(f"solve - {DRAWING} -o -", stdin=photo("a.webp"))[0]
    assert b"# -: fit" in program
    assert Image.open(io.BytesIO(run("render - --format png -o -", stdin=program)[0])).size == (256, 256)
    assert run("render - --format svg -o -", stdin="circle(x=8, y=8, radius=1)")[0].startswith(b"<svg")
    assert names() == ["a.webp"]


def test_standard_input_is_told_by_its_content_and_may_be_part_of_a_batch():
    grids("a")
    lines = run("solve - in -o - --format json", stdin=f"{json.dumps(PAIR)}\n" * 2)[0].splitlines()
    assert [json.loads(line)["input"] for line in lines] == ["-", "-", "in/a.json"]
    assert run("solve - --format png -o -", stdin=json.dumps(PAIR, indent=1))[0].startswith(b"\x89PNG")
    run("solve - -o out/", stdin=json.dumps(PAIR))
    assert names("out") == ["stdin.txt"]


@pytest.mark.parametrize("form", ["obj", "stl", "ply", "glb", "npy", "binvox"])
def test_a_shape_on_standard_input_gets_its_suffix(monkeypatch, form):
    shape = load_language("shape")
    program = parse("leg(x=0, y=0, z=0, dx=2, dy=2, dz=2)", shape.grammar)
    content = shape.writers[form](program, None)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode() if form == "obj" else content)))
    with standard_input.StandardInput() as piped:
        assert piped.with_guessed_suffix().suffix == f".{form}"
    assert not piped.path.exists()


def test_3mf_and_gltf_on_standard_input_are_told_from_other_archives_and_json(monkeypatch):
    np.savez(arrays := io.BytesIO(), voxels=np.ones((2, 2, 2)))
    scene = chair_mesh().export(file_type="gltf", embed_buffers=True)["model.gltf"]
    contents = {".3mf": chair_mesh().export(file_type="3mf"), ".npz": arrays.getvalue(), ".gltf": scene}
    for suffix, content in contents.items():
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        with standard_input.StandardInput() as piped:
            assert piped.with_guessed_suffix().suffix == suffix


@pytest.mark.parametrize(
    ("line", "stdin", "message"),
    [
        ("solve -", "", "standard input: it is empty"),
        ("solve -", "x" * 101, "standard input: larger than the limit"),
        ("solve -", "words", "error: standard input: not a PNG"),
        ("render - -o a.png", "circle(x=1, y=99, radius=1)", "standard input: line 1"),
        ("render - -o -", "circle(x=8, y=8, radius=1)", "give --format"),
    ],
)
def test_bad_standard_input_is_called_by_that_name(monkeypatch, line, stdin, message):
    monkeypatch.setattr(standard_input, "MAX_BYTES", 100)
    assert message in run(line, 1, stdin)[1]


def test_a_pipe_and_a_device_are_written_to():
    grids("a", "b")
    run(f"solve in -o {os.devnull} --skip-existing")
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        run("solve in -o pipe")
        assert reader.read() == run("solve in")[0]
    assert names() == ["in", "pipe"]


def test_the_help_names_each_languages_limit_of_statements():
    text = " ".join(run("solve --help")[0].decode().split())
    assert [name for name in BUILT_IN if f"{load_language(name).max_statements:,} for a {name}" not in text] == []
