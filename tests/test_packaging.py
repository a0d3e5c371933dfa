"""Installed from a wheel or a git URL, the package works away from the checkout."""

import os
import re
import site
import sys
import venv

import pytest

from tests.support.helpers import ROOT, TINY, sketch
from tests.support.packaging import check, commit, copy_of_source


@pytest.fixture
def source(tmp_path):
    return copy_of_source(tmp_path)


def install(requirement, folder):
    """The new environment borrows this one's libraries, but not its link to the checkout."""
    venv.create(folder / "env", symlinks=True)
    packages = next((folder / "env").glob("lib/python*/site-packages"))
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python = folder / "env" / "bin" / "python"
    options = {"cwd": folder, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    check(
        python, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "-I", requirement, **options
    )
    assert check(python, "-c", "import unrender.actors as a; print(a.__file__)", **options).startswith(str(packages))
    assert not (packages / "actors").exists()
    return options


def train_and_solve(requirement, folder, *settings):
    command, options = folder / "env" / "bin" / "unrender", install(requirement, folder)
    check(
        command, "train", "--cluster", "local.yaml", *(f"--set={setting}" for setting in (*TINY, *settings)), **options
    )
    check(command, "export", "runs/drawing", "-o", "model.safetensors", **options)
    output = check(command, "solve", sketch(folder / "a.png"), "--model", "model.safetensors", **options)
    assert output.startswith("# unrender drawing program")
    assert "circle[radius=1]" in check(command, "solve", "a.png", "--language=drawing", "--format=tikz", **options)
    check(command, "evaluate", "--language=drawing", "--problems", 1, "--report", "report.html", **options)
    assert (folder / "runs" / "drawing" / "monitoring" / "grafana.json").exists()


@pytest.mark.ray
@pytest.mark.slow
def test_a_wheel_built_from_the_source_archive(source, tmp_path):
    check(sys.executable, "-m", "build", "--no-isolation", source)
    train_and_solve(next((source / "dist").glob("*.whl")), tmp_path, "schedule.steps=4", "evaluator.problems=0")


@pytest.mark.slow
@pytest.mark.needs("git")
def test_a_git_url(source, tmp_path):
    commit(source)
    train_and_solve(f"git+{source.as_uri()}", tmp_path, "schedule.steps=4", "mode=serial")


@pytest.mark.ray
@pytest.mark.slow
def test_the_tutorial_from_a_wheel(source, tmp_path):
    """Each block of commands of part one after the install, as written, but with a number of steps for the minutes."""
    check(sys.executable, "-m", "build", "--no-isolation", source)
    options = install(next((source / "dist").glob("*.whl")), tmp_path)
    page = (ROOT / "docs" / "tutorial.md").read_text().partition("## Part two")[0]
    page = page.replace("--minutes 2", "--set schedule.steps=200")
    (tmp_path / "garden.py").write_text(re.findall(r"(?s)```python\n(.*?)```", page)[0])
    blocks = re.findall(r"(?s)```sh\n(.*?)```", page)[1:]
    *_, solved, _, scores = (check("sh", "-ec", f". env/bin/activate\n{block}", **options) for block in blocks)
    assert set(solved.splitlines()[2:]) == set((tmp_path / "mine.txt").read_text().splitlines())
    assert float(re.search(r"top-1 +([\d.]+)%", scores)[1]) > 90
    assert all((tmp_path / name).exists() for name in ("sheet.png", "overlay.png", "report.html"))
