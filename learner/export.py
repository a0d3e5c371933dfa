"""Exports a run's newest weights as a model file."""

from pathlib import Path

from unrender.errors import UnrenderError
from unrender.learner.checkpoint import Checkpoints
from unrender.models.model_file import Model, save_model


def export(run_dir: Path, output: Path) -> Model:
    """Writes the model of the newest checkpoint to `output`, and returns it. The run may still be training."""
    if output.suffix != ".safetensors":
        raise UnrenderError(f"{output}: a model file's name must end in .safetensors")
    checkpoint = Checkpoints(run_dir).latest()
    if checkpoint is None:
        raise UnrenderError(f"{run_dir}: not a run directory with a checkpoint")
    if not checkpoint.progress.step:
        raise UnrenderError(f"{run_dir}: the run has saved no training yet")
    if output.resolve().parent == (run_dir / "checkpoints").resolve():
        raise UnrenderError(f"{output}: choose a place outside the run's checkpoints")
    save_model(output, checkpoint.model)
    return checkpoint.model
