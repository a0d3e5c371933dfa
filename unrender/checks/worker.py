"""Checks that a language is the same in a new process, in another folder, as it is in a worker."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from unrender.checks.samples import Samples, draw_samples, same_example
from unrender.errors import UnrenderError

_TIMEOUT_SECONDS = 300


def survives_sending(samples: Samples) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        message_file = Path(folder, "samples")
        message_file.write_bytes(pickle.dumps(samples))
        command = [sys.executable, "-P", "-m", __name__, message_file.name]
        environment = {**os.environ, "PYTHONHASHSEED": "random"}
        done = subprocess.run(command, capture_output=True, cwd=folder, env=environment, timeout=_TIMEOUT_SECONDS)
        if done.returncode:
            raise UnrenderError(done.stderr.decode(errors="replace").strip() or f"it died ({done.returncode})")
        return message_file.read_text() or None


def _as_a_worker(message_file: Path) -> None:
    """Leaves a warning in the file that held the samples, or exits with the fault."""
    try:
        language, examples = pickle.loads(message_file.read_bytes())
        again = draw_samples(language).examples
    except UnrenderError as error:
        sys.exit(f"{error}\nA worker gets only the Python files that are imported; give others by absolute path")
    if not all(map(same_example, examples, again)):
        sys.exit("a worker samples other examples; use no randomness but `rng`, and sort a set before going through it")
    heavy = "the language imports torch, so every explorer will; import it inside the `network` method"
    message_file.write_text(heavy if "torch" in sys.modules else "")


if __name__ == "__main__":
    _as_a_worker(Path(sys.argv[1]))
