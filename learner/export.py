"""Exports a checkpoint's weights as a model file, with ONNX graphs if its language can solve with those."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from unrender.errors import UnrenderError
from unrender.languages.registry import built_in_language, onnx_policy_of
from unrender.learner.best import best_path
from unrender.learner.checkpoint import FOLDER_NAME, Checkpoint, Checkpoints, read_checkpoint
from unrender.learner.origin import origin_of
from unrender.models.model_file import Model, load_model, save_model


def run_dir_of(source: Path) -> Path | None:
    """The run directory that `source` is, or whose checkpoint it is. None for a checkpoint that lies elsewhere."""
    if not source.is_file():
        return source
    folder = source.resolve().parent
    return folder.parent if folder.name == FOLDER_NAME else None


def export(source: Path, output: Path) -> Model:
    """Writes the model of a checkpoint, or of a run directory's newest, to `output`, and returns it."""
    require_model_name(source, output)
    return export_checkpoint(choose_checkpoint(source), source, output)


def require_model_name(source: Path, output: Path) -> None:
    if output.suffix != ".safetensors":
        raise UnrenderError(f"{output}: a model file's name must end in .safetensors")
    if (run_dir := run_dir_of(source)) and output.resolve().parent == (run_dir / FOLDER_NAME).resolve():
        raise UnrenderError(f"{output}: choose a place outside the run's checkpoints")


def choose_checkpoint(source: Path, best: bool = False) -> Checkpoint:
    """Reads the checkpoint that `source` is, or else that run directory's newest or best."""
    if source.is_file() or (source.suffix == ".safetensors" and not source.is_dir()):
        if best:
            raise UnrenderError(f"{source}: --best chooses among a run's checkpoints, so give the run directory")
        return read_checkpoint(source)
    if best and best_path(source).exists():
        return read_checkpoint(best_path(source))
    checkpoint = Checkpoints(source).latest()
    if checkpoint is None:
        raise UnrenderError(f"{source}: not a run directory with a checkpoint")
    if best:
        raise UnrenderError(f"{source}: the run has no best checkpoint, since its evaluator has kept no score yet")
    if not checkpoint.progress.step:
        raise UnrenderError(f"{source}: the run has saved no training yet")
    return checkpoint


def export_checkpoint(
    checkpoint: Checkpoint, source: Path, output: Path, settings: Mapping[str, Any] | None = None, force: bool = False
) -> Model:
    """`settings` are those that the run directory records, for a checkpoint that does not hold its own."""
    model, run_dir = checkpoint.model, run_dir_of(source)
    if model.origin is None:
        progress = checkpoint.progress
        model = replace(model, origin=origin_of(run_dir or source, progress.run_id, settings, progress.init_digest))
    return export_model(model, output, run_dir, force)


def export_model(model: Model, output: Path, run_dir: Path | None = None, force: bool = False) -> Model:
    """Writes the model with new graphs, and returns that."""
    if not force and (held := _would_be_lost(output, model, run_dir)):
        raise UnrenderError(f"{output} holds {held}; choose another name, or give --force to replace it")
    if onnx_policy_of(model.language):
        from unrender.models.graphs.exporting import export_graphs  # the exporter takes seconds to import

        network = model.network(built_in_language(model.language))
        weights = network.weights()  # the graphs take them as they are after any migration
        model = replace(model, weights=weights, graphs=export_graphs(network, weights))
    save_model(output, model)
    return model


def _would_be_lost(output: Path, model: Model, run_dir: Path | None) -> str | None:
    """Describes what is at `output`, unless that is nothing, these very weights, or an older export of their run."""
    if not output.is_file() or not output.stat().st_size:
        return None
    try:
        held = load_model(output)
    except UnrenderError:
        return "something other than an exported model"
    if _same_weights(held, model):
        return None
    if not _is_of_the_run(held, model, run_dir):
        if not held.origin:
            return "a model that does not record its run"
        return f"a model of another run, or of a copy of this one ({held.origin.run_name})"
    return None if held.steps < model.steps else f"step {held.steps} of this run, which is not older than {model.steps}"


def _is_of_the_run(held: Model, model: Model, run_dir: Path | None) -> bool:
    """A copy of a run has its id but another path. Any other model is known by the weights of its step's checkpoint."""
    theirs, ours = held.origin, model.origin
    if theirs and ours and (theirs.run_id, theirs.path_digest) == (ours.run_id, ours.path_digest):
        return True
    try:
        return bool(run_dir and _same_weights(held, read_checkpoint(Checkpoints(run_dir).path(held.steps)).model))
    except UnrenderError:
        return False


def _same_weights(a: Model, b: Model) -> bool:
    return a.weights.keys() == b.weights.keys() and all(np.array_equal(a.weights[k], b.weights[k]) for k in a.weights)
