"""No traceback for Ctrl-C during start-up, or for a standard output that cannot be written to."""

import os
import signal
import subprocess
import sys

import pytest

from unrender.cli.process import quiet_interrupts

INTERRUPTING = """
import signal, sys

class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
from unrender.cli.main import main
main()
"""


def in_shell(words, **options):
    command = ["sh", "-c", f'"$0" -m unrender {words}', sys.executable]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)
    return done.returncode, done.stderr


@pytest.mark.parametrize("module", ["rich", "typer", "numpy"])
def test_ctrl_c_during_an_import_ends_quietly(module):
    command = [sys.executable, "-c", INTERRUPTING.format(module=module), "solve", "a.png"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


def test_an_error_is_taken_for_ctrl_c_only_after_one(request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with pytest.raises(ImportError), quiet_interrupts():
        raise ImportError
    with pytest.raises(SystemExit, match="130"), quiet_interrupts():
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError from None
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("redirection", "unbuffered", "cause"),
    [(">&-", "", "Bad file descriptor"), *((">/dev/full", flag, "No space left on device") for flag in ("", "1"))],
)
def test_lost_output_gets_one_line(redirection, unbuffered, cause):
    found = in_shell(f"--version {redirection}", env=os.environ | {"PYTHONUNBUFFERED": unbuffered})
    assert found == (1, f"error: standard output: {cause}\n")


def test_a_broken_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert in_shell("--version", stdout=pipe) == (1, "")


def test_a_command_that_writes_to_a_file_needs_no_standard_output(tmp_path):
    (tmp_path / "a.txt").write_text("circle(x=4, y=4, radius=1)")
    assert in_shell("render a.txt -o a.svg >&-", cwd=tmp_path) == (0, "")
    assert "<circle" in (tmp_path / "a.svg").read_text()
