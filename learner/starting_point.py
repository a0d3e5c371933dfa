"""What a launch starts from: the run's checkpoint, an exported model, or random weights."""

import hashlib
import uuid
from collections.abc import Container, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.learner.checkpoint import Checkpoint, Progress
from unrender.models.model_file import Model, load_model
from unrender.models.network import build_network, network_config


def starting_point(
    language: Language,
    model_keys: Mapping[str, Any],
    seed: int,
    saved: Checkpoint | None,
    init: Path | None,
    replaceable: Container[str] = (),
) -> Checkpoint:
    """Returns `saved` if it has taken a step, or else step 0 of a new run, with the weights in `init` or random ones.

    `model_keys` is the config's `model` group. Where it contradicts the weights that are used, they win for the
    `replaceable` keys, and any other key is an error.
    """
    model, digest = None, None
    if init:
        model, digest = load_model(init), hashlib.sha256(init.read_bytes()).hexdigest()
    if saved and saved.progress.step:
        if init and digest != saved.progress.init_digest:
            raise UnrenderError("--init starts a new run, but the run directory holds one; choose another --run-dir")
        source, remedy = "the run directory's checkpoint", "choose another --run-dir"
        return replace(saved, model=_reconfigured(saved.model, language, model_keys, replaceable, source, remedy))
    if model:
        model = _reconfigured(model, language, model_keys, replaceable, source=str(init), remedy="leave out --init")
    else:
        torch.manual_seed(seed)
        network = build_network(language, model_keys)
        model = Model(language.name, network.config.model_dump(), network.weights(), steps=0)
    return Checkpoint(replace(model, steps=0), optimizer={}, progress=Progress(uuid.uuid4().hex, digest))


def _reconfigured(
    model: Model,
    language: Language,
    model_keys: Mapping[str, Any],
    replaceable: Container[str],
    source: str,
    remedy: str,
) -> Model:
    """Returns the model with this launch's values for the network's `training_keys`.

    Other keys must agree with it or be `replaceable`. `source` and `remedy` go into the error if they are neither.
    """
    with naming(source):
        training_keys = model.network(language).training_keys
        fixed = {key: value for key, value in model.config.items() if key not in training_keys}
        for key, value in model_keys.items():
            if key not in replaceable and value != (found := fixed.get(key, value)):
                raise UnrenderError(f"its model.{key} is {found}, not {value}; {remedy}, or keep that network")
    if not training_keys:
        return model
    return replace(model, config=network_config(language, {**model_keys, **fixed}).model_dump())
