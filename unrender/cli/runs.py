"""`unrender export` and `unrender plot`, which read run directories."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unrender.cli import messages
from unrender.cli.output import Force
from unrender.errors import UnrenderError
from unrender.installs import require_full_install

if TYPE_CHECKING:
    from unrender.evaluation.run_table import Run

_log = logging.getLogger(__name__)
_SAVE_TIMEOUT_SECONDS = 120


def export(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="RUN_DIR|CHECKPOINT|MODEL",
            help="A run that is still going saves first. A model gets this release's ONNX graphs.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="MODEL.safetensors")],
    best: Annotated[bool, typer.Option("--best", help="Take the weights that scored highest, not the newest.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a file that is not an older export of this run.")
    ] = False,
) -> None:
    """Save a run's newest or best weights, or those of one checkpoint, as a model file."""
    require_full_install("torch")
    from unrender.deploy.run_settings import recorded_settings
    from unrender.learner.export import (
        choose_checkpoint,
        export_checkpoint,
        export_model,
        require_model_name,
        run_dir_of,
    )
    from unrender.models.model_file import is_model_file, load_model

    require_model_name(source, output)
    if not best and is_model_file(source):
        model = export_model(load_model(source), output, force=force)
        messages.say(f"Wrote {output}: the {model.language} model of step {model.steps}")
        return
    if not best and source.is_dir():
        _save_if_live(source)
    checkpoint, run_dir = choose_checkpoint(source, best), run_dir_of(source)
    model = export_checkpoint(checkpoint, source, output, recorded_settings(run_dir) if run_dir else None, force)
    score = f", with {checkpoint.score}" if checkpoint.score else ""
    messages.say(f"Wrote {output}: the {model.language} model of step {model.steps}{score}")


def _save_if_live(run_dir: Path) -> None:
    from unrender.actors.save_request import SaveRequest

    if (request := SaveRequest(run_dir)).run_is_live:
        messages.say("The run is still going. Waiting for it to save.")
        try:
            request.make_and_wait(_SAVE_TIMEOUT_SECONDS)
        except UnrenderError as error:
            _log.warning("%s, so this is its last checkpoint", error)


def plot(
    run_dirs: Annotated[list[Path], typer.Argument(metavar="RUN_DIR...", help="A run may still be going.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A PNG, SVG or PDF file.")] = None,
    force: Force = False,
) -> None:
    """Plot the scores, accuracy, loss and speed of runs, and print their final scores and the settings that differ."""
    from unrender.evaluation.run_table import tables

    runs, run_dirs = [], list(dict.fromkeys(run_dirs))
    for run_dir in run_dirs:
        try:
            runs.append(_read_run(run_dir))
        except UnrenderError as error:
            messages.error(error)
    if runs:
        if output:
            from unrender.api.saving import save
            from unrender.evaluation.plots import plot_curves

            picture = plot_curves({run.name: run.curves for run in runs}, output)
            save(output, picture, output.suffix.lower()[1:], force)
        print(tables(runs))
        messages.say(f"Wrote {output}" if output else "For the curves, add -o curves.png")
    if len(runs) < len(run_dirs):
        raise typer.Exit(1)


def _read_run(run_dir: Path) -> "Run":
    from unrender.deploy.run_settings import read_settings
    from unrender.evaluation.curves import read_curves
    from unrender.evaluation.run_table import Run
    from unrender.settings import flattened

    record = read_settings(run_dir)
    settings = record.values if record else {}
    interval_steps = settings.get("evaluator", {}).get("interval_steps", 1)
    curves = read_curves(run_dir / "metrics.jsonl", interval_steps)
    return Run(str(run_dir), dict(flattened(settings)) | (record.flags if record else {}), curves)
