"""`unrender export` and `unrender plot`, which read a run directory."""

from pathlib import Path
from typing import Annotated

import typer

from unrender.cli import messages

RunDir = Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The run may still be going.")]


def export(run_dir: RunDir, output: Annotated[Path, typer.Option("--output", "-o", help="MODEL.safetensors")]) -> None:
    """Save a run's newest weights as a model file."""
    from unrender.learner.export import export

    model = export(run_dir, output)
    messages.say(f"Wrote {output}: the {model.language} model of step {model.steps}")


def plot(
    run_dir: RunDir, output: Annotated[Path, typer.Option("--output", "-o", help="A PNG, SVG or PDF file.")]
) -> None:
    """Plot a run's accuracy for each function and parameter, with its loss and speed."""
    from unrender.evaluation.curves import plot_curves

    plot_curves(run_dir / "metrics.jsonl", output)
    messages.say(f"Wrote {output}")
