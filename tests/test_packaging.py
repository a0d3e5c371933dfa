"""Installed from a wheel or a git URL, the package works away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.helpers import ROOT, TINY, sketch


def check(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "runs")
    return shutil.copytree(ROOT, tmp_path / "source", symlinks=True, ignore=ignored)


def train_and_solve(requirement, folder, *settings):
    """The new environment borrows this one's libraries, but not its link to the checkout."""
    venv.create(folder / "env", symlinks=True)
    packages = next((folder / "env").glob("lib/python*/site-packages"))
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python, command = folder / "env" / "bin" / "python", folder / "env" / "bin" / "unrender"
    options = {"cwd": folder, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    check(
        python, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "-I", requirement, **options
    )
    assert check(python, "-c", "import unrender.actors as a; print(a.__file__)", **options).startswith(str(packages))
    assert not (packages / "actors").exists()
    check(command, "train", "--cluster", "local.yaml", *(f"--set={each}" for each in (*TINY, *settings)), **options)
    check(command, "export", "runs/drawing", "-o", "model.safetensors", **options)
    output = check(command, "solve", sketch(folder / "a.png"), "--model", "model.safetensors", **options)
    assert output.startswith("# unrender drawing program")
    assert "circle[radius=1]" in check(command, "solve", "a.png", "--format", "tikz", **options)
    check(command, "evaluate", "--problems", 1, "--report", "report.html", **options)
    assert (folder / "runs" / "drawing" / "monitoring" / "grafana.json").exists()


@pytest.mark.ray
def test_a_wheel_built_from_the_source_archive(source, tmp_path):
    check(sys.executable, "-m", "build", "--no-isolation", source)
    train_and_solve(next((source / "dist").glob("*.whl")), tmp_path, "schedule.steps=4", "evaluator.problems=0")


@pytest.mark.slow
@pytest.mark.needs("git")
def test_a_git_url(source, tmp_path):
    for step in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m."]):
        check("git", *step, cwd=source)
    train_and_solve(f"git+{source.as_uri()}", tmp_path, "schedule.steps=4", "mode=serial")
