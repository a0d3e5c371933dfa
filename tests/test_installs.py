"""The light install: what it holds, what it can do, and what it says about the rest."""

import json
import os
import shutil
import site
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.helpers import ROOT
from tests.support.packaging import check, commit, copy_of_source
from unrender.installs import FULL_ONLY_MODULES

FULL, LITE = (tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"] for folder in (".", "lite"))
SAMPLE = ROOT / "examples" / "diagrams" / "flowchart.jpg"
OLD_MODEL = ROOT / "tests" / "stored" / "v1" / "diagram.safetensors"
COMMANDS = """
import contextlib, io, json, sys
blocked, commands = json.loads(sys.argv[1])
sys.modules.update(dict.fromkeys(blocked))
from unrender.cli.main import main
for sys.argv[1:] in commands:
    with contextlib.redirect_stderr(io.StringIO()) as errors, contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            main()
        except SystemExit as end:
            status = end.code
    print(json.dumps([status, output.getvalue() + errors.getvalue(), list(sys.modules)]))
"""


def run_commands(commands, folder, blocked=()):
    """Runs them in one new process. For each it gives the status, the messages, and the modules imported so far."""
    argument = json.dumps([sorted(blocked), [list(map(str, command)) for command in commands]])
    return list(map(json.loads, check(sys.executable, "-c", COMMANDS, argument, cwd=folder).splitlines()))


def test_the_light_install_asks_for_nothing_that_the_full_one_does_not():
    assert set(LITE["dependencies"]) <= set(FULL["dependencies"])
    shared = LITE.keys() - {"dependencies", "description"}
    assert {key: LITE[key] for key in shared} == {key: FULL[key] for key in shared}


def test_each_library_that_it_lacks_is_known():
    lacking = {Requirement(text).name for text in {*FULL["dependencies"]} - {*LITE["dependencies"]}}
    modules = {{"grpcio": "grpc"}.get(name, name.replace("-", "_")) for name in lacking}
    assert modules - {"pyyaml"} == FULL_ONLY_MODULES  # RapidOCR brings that one


def test_a_command_imports_only_what_it_needs(tmp_path):
    (tmp_path / "a.txt").write_text('node(id=1, shape="box", x1=0, y1=0, x2=90, y2=50)')
    commands = [["--version"], ["render", "a.txt", "-o", "a.svg"], ["solve", SAMPLE, "--no-ocr", "-o", "a.tex"]]
    never = {*FULL_ONLY_MODULES, "aiohttp", "yaml", "unrender.cli.train", "unrender.languages.shape.language"}
    not_yet = [{"numpy"}, {"onnxruntime", "unrender.search.solver"}, set()]
    for (status, said, modules), unneeded in zip(run_commands(commands, tmp_path), not_yet, strict=True):
        assert status == 0, said
        assert (never | unneeded).isdisjoint(modules), (never | unneeded).intersection(modules)
    assert (tmp_path / "a.tex").read_text().count(r"\node[") >= 5


def test_without_the_full_installs_libraries_a_command_says_what_to_install(tmp_path):
    (own := tmp_path / "own.py").write_text("import unrender.dsl.network")
    refused = {
        ("train", "--cluster=local.yaml"): "this command",
        ("check", "diagram"): "this command",
        ("node", "--ip=127.0.0.1", "--token-file=token"): "this command",
        ("export", OLD_MODEL, "-o", "model.safetensors"): "this command",
        ("evaluate", "--language=diagram"): "this command",
        ("solve", ROOT / "examples" / "chair.obj"): "the shape language",
        ("solve", ROOT / "examples" / "grids" / "pair.json"): "the grid language",
        ("solve", SAMPLE, "--language=drawing"): "the drawing language",
        ("solve", SAMPLE, "--language", own): "own.py: this language",
        ("solve", SAMPLE, "--model", OLD_MODEL): "`unrender export MODEL -o MODEL`",
    }
    overview, solve_help, *results = run_commands([["-h"], ["solve", "-h"], *refused], tmp_path, FULL_ONLY_MODULES)
    assert overview[0] == solve_help[0] == 0 and "train" in overview[1] and "drawio" in solve_help[1]
    for (status, said, _), words in zip(results, refused.values(), strict=True):
        assert status == 1 and words in said and "`pip install .`" in said, said
    assert list(tmp_path.iterdir()) == [own]


def required(requirements):
    """The installed distributions that these requirements lead to."""
    found, waiting = {}, [(Requirement(text), "") for text in requirements]
    while waiting:
        requirement, extra = waiting.pop()
        if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
            found[canonicalize_name(requirement.name)] = distribution = metadata.distribution(requirement.name)
            extras = requirement.extras or {""}
            waiting += [(Requirement(text), extra) for text in distribution.requires or () for extra in extras]
    return found


def new_environment(folder, distributions):
    """The tests have no network, so the libraries are copied from this environment. Pip checks that they suffice."""
    venv.create(folder, symlinks=True, with_pip=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    for file in (file for distribution in distributions for file in distribution.files):
        if file.parts[0] != ".." and Path(file.locate()).is_file():
            (packages / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), packages / file)
    return packages


def wheel_of(requirement, folder):
    options = "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"
    check(sys.executable, "-m", "pip", "wheel", *options, "-w", folder, requirement)
    return next(folder.glob("*.whl"))


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {entry.filename: entry.CRC for entry in archive.infolist() if entry.filename.startswith("unrender/")}


@pytest.fixture
def clone(tmp_path):
    commit(source := copy_of_source(tmp_path))
    check("git", "clone", "-c", "core.symlinks=false", source, tmp_path / "clone")
    return tmp_path / "clone"


@pytest.mark.slow
@pytest.mark.needs("git")
def test_a_git_url_and_a_source_archive_give_the_files_of_the_full_install(clone, tmp_path):
    from_url = wheel_of(f"git+{clone.as_uri()}#subdirectory=lite", tmp_path / "url")
    check(sys.executable, "-m", "build", "--no-isolation", clone / "lite")
    from_archive = next((clone / "lite" / "dist").glob("*.whl"))
    assert from_url.name == from_archive.name and "+lite" in from_url.name
    assert contents(from_url) == contents(from_archive) == contents(wheel_of(clone, tmp_path / "full"))


@pytest.mark.slow
@pytest.mark.needs("git")
def test_the_light_install_is_small_reads_the_sample_and_gives_way_to_the_full_one(clone, tmp_path):
    libraries = required(LITE["dependencies"])
    assert [name for name in libraries if name.startswith(("torch", "ray", "opencv"))] == ["opencv-python-headless"]
    packages = new_environment(env := tmp_path / "env", libraries.values())
    python, command = env / "bin" / "python", env / "bin" / "unrender"
    options = {"cwd": tmp_path, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    check(python, "-m", "pip", "install", "--no-index", wheel_of(clone / "lite", tmp_path / "light"), **options)
    assert sum(path.lstat().st_blocks * 512 for path in env.rglob("*")) < 600e6

    check(command, "solve", SAMPLE, "-o", "figure.txt", **options)
    check(command, "render", "figure.txt", "-o", "figure.tex", **options)
    figure = (tmp_path / "figure.tex").read_text()
    assert all(f"{{{label}}}" in figure for label in ("Start", "Read n", "yes", "no"))
    script = "import sys, unrender; print(unrender.solve(sys.argv[1])._repr_html_())"
    assert "Start" in check(python, "-c", script, SAMPLE, **options)
    with subprocess.Popen([command, "serve", "--port=0"], stderr=subprocess.PIPE, text=True, **options) as server:
        greeting = server.stderr.readline()
        server.terminate()
    assert "Serving the diagram language" in greeting
    refused = subprocess.run([command, "train", "--cluster=local.yaml"], capture_output=True, text=True, **options)
    assert refused.returncode == 1 and "needs the full install" in refused.stderr

    check(python, "-m", "pip", "install", "--no-index", "--no-deps", wheel_of(clone, tmp_path / "full"), **options)
    assert ["+lite" in path.name for path in packages.glob("unrender-*")] == [False]
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    assert "grid program" in check(command, "solve", ROOT / "examples" / "grids" / "pair.json", **options)
