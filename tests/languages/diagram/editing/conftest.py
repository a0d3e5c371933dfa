"""Runs the tasks of scripts.js in Node.js."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.helpers import ROOT
from unrender.languages.diagram.editing.description import described


@pytest.fixture(scope="package")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    shutil.copytree(ROOT / "unrender/serve/static", folder / "static")
    shutil.copytree(ROOT / "unrender/languages/diagram/editing/static", folder / "editor")
    shutil.copy(Path(__file__).with_name("scripts.js"), folder)
    (folder / "package.json").write_text('{"type": "module"}')
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", folder / "scripts.js"], **pipes) as process:

        def run(*task):
            print(json.dumps(task), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        run("setLanguage", described())
        yield run
