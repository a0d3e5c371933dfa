"""What a launch starts from: the run's checkpoint, an exported model, or random weights."""

import hashlib
import uuid
from collections.abc import Container, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from unrender.contracts.language import Language
from unrender.contracts.policy import value_of
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.learner.checkpoint import Checkpoint, Progress
from unrender.models.model_file import Model, load_model
from unrender.models.network import build_network, growing_keys, network_config
from unrender.models.value.representation import ValueRepresentation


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
    torch.manual_seed(seed)
    if model:
        with naming(str(init)):
            model = _with_value_as_asked(model, language, model_keys)
            model = _grown_as_asked(model, language, model_keys, replaceable)
        model = _reconfigured(model, language, model_keys, replaceable, source=str(init), remedy="leave out --init")
    else:
        network = build_network(language, model_keys)
        model = Model(language.name, network.config.model_dump(), network.weights(), steps=0)
    if model.config.get("value_width") and value_of(model.network(language)):
        ValueRepresentation(language).check_samples()
    return Checkpoint(replace(model, steps=0), optimizer={}, progress=Progress(uuid.uuid4().hex, digest))


def _with_value_as_asked(model: Model, language: Language, model_keys: Mapping[str, Any]) -> Model:
    """Returns the model with an untrained value added, or with its own dropped, if `model.value_width` asks for it."""
    width = model_keys.get("value_width")
    if width is None or bool(width) == bool(model.config.get("value_width")):
        return model
    kept = model.network(language).weights()
    network = build_network(language, {**model.config, "value_width": width, "value_only": False})
    weights = {name: kept.get(name, fresh) for name, fresh in network.weights().items()}
    return replace(model, config=network.config.model_dump(), weights=weights)


def _grown_as_asked(
    model: Model, language: Language, model_keys: Mapping[str, Any], replaceable: Container[str]
) -> Model:
    """Returns the model with the larger values that this launch asks for its network's `growing_keys`."""
    asked = {key: model_keys[key] for key in growing_keys(language) if key in model_keys and key not in replaceable}
    if not (larger := {key: value for key, value in asked.items() if value > model.config.get(key, value)}):
        return model
    network = build_network(language, {**model.config, **larger})
    network.grow_from(model.network(language))
    return replace(model, config=network.config.model_dump(), weights=network.weights())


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
        network = model.network(language)
        if model_keys.get("value_only") and "value_only" not in network.Config.model_fields:
            raise UnrenderError(
                "it has no value for model.value_only to train; model.value_width adds one to a new run"
            )
        training_keys = network.training_keys
        fixed = {key: value for key, value in model.config.items() if key not in training_keys}
        for key, value in model_keys.items():
            if key not in replaceable and value != (found := ({"value_width": 0} | fixed).get(key, value)):
                raise UnrenderError(f"its model.{key} is {found}, not {value}; {remedy}, or keep that network")
    if not training_keys:
        return model
    return replace(model, config=network_config(language, {**model_keys, **fixed}).model_dump())
