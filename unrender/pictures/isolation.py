"""Draws a document in a process of its own. A small file can ask a renderer for any amount of time, memory or stack."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from unrender.errors import UnrenderError
from unrender.pictures.pages import Page

MAX_SECONDS = 30
MAX_MEMORY_BYTES = 1 << 30
"""Only Linux enforces it."""


def drawn_apart(kind: str, draw: Callable[[], Page]) -> Page:
    """What `draw` returns or raises there. It must pickle, and `kind` names the file's format in errors."""
    try:
        process = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps(draw),
            capture_output=True,
            timeout=MAX_SECONDS,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
    except subprocess.TimeoutExpired:
        raise UnrenderError(f"drawing the {kind} is past the limit of {MAX_SECONDS} seconds") from None
    if process.returncode:
        said = process.stderr.decode(errors="replace").strip().splitlines()
        cause = said[-1] if process.returncode == 1 and said else "it is damaged, too large or nested too deeply"
        raise UnrenderError(f"the {kind} cannot be drawn: {cause}")
    if isinstance(outcome := pickle.loads(process.stdout), UnrenderError):
        raise outcome
    return outcome


def _main() -> None:
    draw = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for name, limit in ((resource.RLIMIT_DATA, MAX_MEMORY_BYTES), (resource.RLIMIT_CPU, 2 * MAX_SECONDS)):
            with suppress(ValueError):  # a lower limit is in force
                resource.setrlimit(name, (limit, limit))  # that on time ends it even if its parent was killed
    try:
        outcome: Page | UnrenderError = draw()
    except UnrenderError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
