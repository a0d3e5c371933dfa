"""Loads a model for a command that solves."""

import gc
import sys
from collections.abc import Mapping
from pathlib import Path

from unrender.api.loading import load_policy
from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.languages.registry import apply_options


def load_on_one_thread(name: str | None, model: Path | None, options: Mapping[str, object]) -> tuple[Language, Policy]:
    """Returns the language under the user's options, and its policy. Torch gains nothing from a second thread here."""
    gc.disable()  # what libraries make on import lasts until the exit, and scanning it slows the start and the end
    try:
        language, policy = load_policy(name, model)
    finally:
        gc.freeze()
        gc.enable()
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    return apply_options(language, options), policy
