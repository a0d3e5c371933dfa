"""Loads a language with its model, and caches the pair."""

import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from threading import Lock, RLock
from typing import TYPE_CHECKING, Any

from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.installs import needing_full_install
from unrender.languages.registry import BUILT_IN, PICTURE_LANGUAGE, built_in_language, load_language, onnx_policy_of
from unrender.models.model_file import Model, load_model

if TYPE_CHECKING:
    from unrender.evaluation.comparison import ModelRecord

_ADDING_GRAPHS = ". Or add ONNX graphs to the model, with `unrender export MODEL -o MODEL` in any full install"
_LOADING_LOCK, _THREADS_LOCK = RLock(), Lock()
_host_threads: list[int] = []
"""The host program's number of torch threads, once for each block of `one_thread` that is running."""


def load_policy(language: str | None, model: Path | None) -> tuple[Language, Policy]:
    """With no model, it loads the shipped weights. Files are read again only if they have changed.

    The policy runs in ONNX Runtime if the model has graphs. Otherwise it is the torch network.
    """
    return _load(language, model)[:2]


def model_record(language: str | None, model: Path | None) -> "ModelRecord":
    """Says which model `load_policy` gives for the same arguments."""
    from unrender.evaluation.comparison import ModelRecord

    return ModelRecord(str(model or "the shipped weights"), *_load(language, model)[2])


@contextmanager
def one_thread() -> Iterator[None]:
    """Keeps torch, if it is in use, to one thread. The search's batches are too small to gain from more."""
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    with _THREADS_LOCK:
        # A new thread starts with the number that was set last, which may be another solve's 1.
        _host_threads.append(_host_threads[0] if _host_threads else torch.get_num_threads())
        torch.get_num_threads()  # a thread's first use of torch would undo the next line
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _THREADS_LOCK:
            torch.set_num_threads(_host_threads.pop())


def _load(language: str | None, model: Path | None) -> tuple[Language, Policy, tuple[Any, ...]]:
    if model is None:
        if (language := language or PICTURE_LANGUAGE) not in BUILT_IN:
            name = load_language(language).name
            raise UnrenderError(f"no weights are shipped for the {name} language; train it, and give --model")
        model = Path(str(files("unrender.models") / "weights" / f"{language}.safetensors"))
    code = [Path(language)] if language and language not in BUILT_IN and os.path.isfile(language) else []  # noqa: PTH113
    with _LOADING_LOCK:
        return _loaded(language, model, tuple(map(_file_version, [model, *code])))


def _file_version(path: Path) -> tuple[int, int, int]:
    with naming(path):
        status = path.stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns


@lru_cache(maxsize=4)
def _loaded(language_name: str | None, path: Path, _cache_key: object) -> tuple[Language, Policy, tuple[Any, ...]]:
    """The last item has the fields of a `ModelRecord`, after its path."""
    language = load_language(language_name) if language_name else None
    model = load_model(path)
    run = (origin.run_name, origin.run_id, origin.seed, origin.version) if (origin := model.origin) else ()
    with naming(path):
        language = language or built_in_language(model.language)
        model.require_language(language)
    return language, _policy(language, model, path), (model.steps, *run)


def _policy(language: Language, model: Model, path: Path) -> Policy:
    if not (onnx_policy := onnx_policy_of(language.name)):
        subject, alternative = f"the {language.name} language", ""
    elif not model.graphs:
        subject, alternative = f"{path}: a model with no ONNX graphs for this release", _ADDING_GRAPHS
    else:
        with naming(path):
            return pkgutil.resolve_name(onnx_policy)(model.graphs, model.weights)
    with needing_full_install(subject, alternative):
        import torch

        # Building a network must not move the caller's random state.
        with naming(path), one_thread(), torch.random.fork_rng([]):
            return model.network(language).eval()
