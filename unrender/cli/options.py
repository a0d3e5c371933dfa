"""Options that several subcommands share."""

from pathlib import Path
from typing import Annotated

import typer

from unrender.errors import UnrenderError
from unrender.languages.registry import load_language
from unrender.program.language import Language
from unrender.program.policy import Policy

LanguageName = Annotated[str | None, typer.Option("--language", metavar="NAME", help="By default, the model's.")]
ModelPath = Annotated[Path | None, typer.Option("--model", help="A file from `unrender export`.")]
Simulations = Annotated[int, typer.Option(min=1, max=100_000, help="Descents of the search. 1 is greedy.")]


def load_policy(language_name: str | None, model_path: Path | None) -> tuple[Language, Policy]:
    language = load_language(language_name) if language_name else None
    if model_path is None:
        raise UnrenderError("give --model: train with `unrender train --cluster local.yaml`, then `unrender export`")
    import torch

    from unrender.files import naming
    from unrender.models.model_file import load_model

    torch.set_num_threads(1)  # the search's batches are too small to gain from more
    model = load_model(model_path)
    with naming(model_path):
        language = language or load_language(model.language)
        return language, model.network(language).eval()
