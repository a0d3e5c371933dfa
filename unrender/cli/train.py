"""`unrender train`, which `launch.py` also runs."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unrender.cli.language_flags import given_options
from unrender.errors import UnrenderError
from unrender.installs import require_full_install
from unrender.languages.registry import BUILT_IN, DEFAULT_LANGUAGE, apply_options, built_in_language, load_language

if TYPE_CHECKING:
    from unrender.deploy.plan import Plan


def train(
    context: typer.Context,
    cluster: Annotated[str, typer.Option(metavar="FILE", help="A cluster file: a path, or a name such as local.yaml.")],
    language: Annotated[
        str | None,
        typer.Option(
            metavar="L", help=f"A built-in name or a .py file. Default: the cluster file's, or {DEFAULT_LANGUAGE}."
        ),
    ] = None,
    run_dir: Annotated[
        Path | None, typer.Option(help="Resumed if it has a checkpoint. Default: runs/LANGUAGE.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="How long this launch trains.")] = None,
    init: Annotated[Path | None, typer.Option(help="Start a new run from an exported model.")] = None,
    adapt: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Unlabelled inputs to learn from.")] = None,
    validate: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Inputs to score on while training.")] = None,
    overrides: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go where, and start nothing.")] = False,
) -> None:
    """Train a model. Ctrl-C saves, and the same command resumes."""
    require_full_install("torch")
    from unrender.deploy.cluster_file import find_cluster_file, load_config, named_language

    if minutes is not None and not 0 < minutes < math.inf:
        raise UnrenderError(f"--minutes must be above 0, not {minutes}")
    folders = {"adapt.folder": adapt, "evaluator.data": validate}
    overrides = [*(overrides or []), *(_setting(key, folder) for key, folder in folders.items() if folder)]
    # Only the command line may name a file to run.
    chosen = built_in_language(named_language(cluster, overrides)) if language is None else load_language(language)
    config = load_config(cluster, overrides, chosen)
    chosen = apply_options(chosen, config.options | given_options(context))
    config = config.model_copy(update={"options": dict(chosen.given_options)})
    from unrender.actors.launch import Launch
    from unrender.checks.suite import require_trainable
    from unrender.cli.progress import progress_display

    if config.explorers.data:
        chosen = chosen.with_data(Path(config.explorers.data).expanduser().absolute(), config.explorers.data_share)
    if chosen.name not in BUILT_IN:
        require_trainable(chosen, config.model)
    launch = Launch(chosen, config, run_dir or Path("runs", chosen.name), minutes, init, find_cluster_file(cluster))
    if dry_run:
        _print_plan(launch.plan())
        return
    with progress_display() as show:
        signal = launch.run(show)
    if signal:
        raise typer.Exit(128 + signal)


def _setting(key: str, folder: Path) -> str:
    """The override that gives the key this folder. It is quoted, since an override's value is read as YAML."""
    return f"{key}={json.dumps(str(folder.expanduser().absolute()), ensure_ascii=False)}"


def _print_plan(plan: "Plan") -> None:
    """It succeeds even where the run would not, so that a plan for one machine can be read on another."""
    print(f"{'part':26}{'count':>5}{'memory':>11}  where")
    for part in plan.parts:
        print(f"{part.name:26}{part.count:5}{part.memory_mib / 1024:7.1f} GiB  {part.where}")
    print(f"{'in all, on this machine':31}{plan.memory_mib / 1024:7.1f} GiB")
    machine = plan.machine
    print(f"\nThis machine has {machine.cores} cores, {machine.memory_mib / 1024:.1f} GiB and {machine.gpus} GPU(s).")
    for warning in plan.warnings:
        print(f"Warning: {warning}")
    for obstacle in plan.obstacles:
        print(f"It would not start here: {obstacle}")
