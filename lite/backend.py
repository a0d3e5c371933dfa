"""Builds the light install with setuptools, which takes no source from outside a project's folder.

So the build runs in a temporary folder, with copies of the clone's source and of this folder's `pyproject.toml`.
"""

import shutil
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from setuptools import build_meta

_HERE = Path(__file__).resolve().parent
_FOLDERS = ("unrender", "actors", "deploy", "learner", "models", "replay")
_FILES = ("setup.py", "README.md", "LICENSE")


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    return _built(build_meta.build_wheel, Path(wheel_directory).resolve(), config_settings)


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    return _built(build_meta.build_sdist, Path(sdist_directory).resolve(), config_settings)


def _built(build: Callable[[str, Any], str], output: Path, config_settings: Any) -> str:
    source = _HERE if (_HERE / "setup.py").exists() else _HERE.parent  # a source archive has it all in one folder
    with TemporaryDirectory() as folder, chdir(folder):
        for name in _FOLDERS:
            shutil.copytree(source / name, name, ignore=shutil.ignore_patterns("__pycache__"))
        for path in (*(source / name for name in _FILES), _HERE / "pyproject.toml", _HERE / "backend.py"):
            shutil.copy(path, path.name)
        Path("MANIFEST.in").write_text("include backend.py\n")
        return build(str(output), config_settings)
