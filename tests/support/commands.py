"""Runs the `unrender` command in a process of its own.

Importing torch takes most of a short command's time. So the process is forked from a server that has imported the
large libraries, but nothing of Unrender.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["torch", "torch._dynamo", "cv2", "pydantic", "typer", "rich.progress", "PIL.Image"])


def run_command(arguments, timeout, cwd=None, env=None):
    """With `env`, it starts a new interpreter, so that variables which act at start-up take effect."""
    command = [sys.executable, "-m", "unrender", *arguments]
    if env is not None:
        return subprocess.run(command, capture_output=True, text=True, timeout=timeout, cwd=cwd, env=os.environ | env)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = _context.Process(target=_main, args=(arguments, cwd or Path.cwd(), dict(os.environ), outputs))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(command, timeout)
        return subprocess.CompletedProcess(command, process.exitcode, *(path.read_text() for path in outputs))


def _main(arguments, cwd, environment, outputs):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["unrender", *arguments]
    runpy.run_module("unrender", run_name="__main__", alter_sys=True)
