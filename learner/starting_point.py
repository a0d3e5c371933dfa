"""What a launch starts from: the run's checkpoint, an exported model, or random weights."""

import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from unrender.learner.checkpoint import Checkpoint, Progress
from unrender.models.model_file import Model, load_model
from unrender.models.network import build_network, network_config

from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import naming


def starting_point(
    language: Language, model_keys: Mapping[str, Any], seed: int, saved: Checkpoint | None, init: Path | None
) -> Checkpoint:
    """A run that never took a step starts anew. `model_keys` must not contradict the weights that are used."""
    model, digest = None, None
    if init:
        model, digest = load_model(init), hashlib.sha256(init.read_bytes()).hexdigest()
    if saved and saved.progress.step:
        if init and digest != saved.progress.init_digest:
            raise UnrenderError("--init starts a new run, but the run directory holds one; choose another --run-dir")
        source = "the run directory's checkpoint"
        return replace(saved, model=_with_keys(saved.model, language, model_keys, source, "choose another --run-dir"))
    if model:
        model = _with_keys(model, language, model_keys, str(init), "leave out --init")
    else:
        torch.manual_seed(seed)
        network = build_network(language, model_keys)
        model = Model(language.name, network.config.model_dump(), network.weights(), 0)
    return Checkpoint(replace(model, steps=0), {}, Progress(uuid.uuid4().hex, digest))


def _with_keys(model: Model, language: Language, model_keys: Mapping[str, Any], source: str, remedy: str) -> Model:
    """The keys that only steer training are this run's own. The others must be the model's."""
    with naming(source):
        free = model.network(language).training_keys
        for key, value in model_keys.items():
            if key not in free and value != (found := model.config.get(key, value)):
                raise UnrenderError(f"its model.{key} is {found}, not {value}; {remedy}, or keep that network")
    if not free:
        return model
    config = {key: each for key, each in model.config.items() if key not in free} | dict(model_keys)
    return replace(model, config=network_config(language, config).model_dump())
