"""Trains a model: `python launch.py --cluster local.yaml`. The same as `unrender train`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    python = Path(__file__).resolve().parent / ".venv" / "bin" / "python"
    if sys.prefix == sys.base_prefix and python.exists():  # `make setup` made it, but it was not activated
        os.execv(python, [str(python), *sys.argv])
    if not find_spec("typer"):
        sys.exit("error: typer is not installed; run `make setup` first")
    from unrender.cli.main import launch

    launch()
