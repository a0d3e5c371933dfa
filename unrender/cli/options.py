"""Options that several subcommands share."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from unrender.api.solving import load_policy
from unrender.program.language import Language
from unrender.program.policy import Policy

LanguageName = Annotated[str | None, typer.Option("--language", metavar="NAME", help="By default, the model's.")]
ModelPath = Annotated[
    Path | None, typer.Option("--model", help="A file from `unrender export`. By default, the shipped weights.")
]
Simulations = Annotated[int, typer.Option(min=1, max=100_000, help="Descents of the search. 1 is greedy.")]


def load_on_one_thread(language_name: str | None, model_path: Path | None) -> tuple[Language, Policy]:
    """The search's batches are too small to gain from more."""
    gc.disable()  # what torch makes on import lasts until the exit, and looking through it slows the start and the end
    try:
        import torch
    finally:
        gc.freeze()
        gc.enable()
    torch.set_num_threads(1)
    return load_policy(language_name, model_path)
