"""What the tests of installs share."""

import shutil
import subprocess

from tests.support.helpers import ROOT


def check(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def copy_of_source(folder):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "env", "runs")
    return shutil.copytree(ROOT, folder / "source", ignore=ignored)


def commit(source):
    for step in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m."]):
        check("git", *step, cwd=source)
