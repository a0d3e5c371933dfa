"""Loads a model for a command that solves."""

import gc
from collections.abc import Mapping
from pathlib import Path

from unrender.api.loading import load_policy
from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.languages.registry import apply_options


def load_on_one_thread(name: str | None, model: Path | None, options: Mapping[str, object]) -> tuple[Language, Policy]:
    """Returns the language under the user's options, and its policy. Torch gains nothing from a second thread here."""
    gc.disable()  # what torch makes on import lasts until the exit, and scanning it slows the start and the end
    try:
        import torch
    finally:
        gc.freeze()
        gc.enable()
    torch.set_num_threads(1)
    language, policy = load_policy(name, model)
    return apply_options(language, options), policy
