"""Options that several subcommands share."""

import gc
from pathlib import Path
from typing import Annotated, Literal

import typer

from unrender.api.loading import adjusted, load_policy
from unrender.program.language import Language
from unrender.program.policy import Policy

LanguageName = Annotated[
    str | None,
    typer.Option("--language", metavar="L", help="A name or a .py file. By default, the model's or input's."),
]
ModelPath = Annotated[
    Path | None, typer.Option("--model", help="A file from `unrender export`. By default, the shipped weights.")
]
Simulations = Annotated[
    int | None,
    typer.Option(min=1, max=100_000, help="Descents of the search. 1 is greedy. By default, the language's."),
]
SearchName = Annotated[
    Literal["h2mcts", "greedy", "beam", "dfs", "smc"],
    typer.Option(help="With beam and smc, --simulations is the width or the number of particles."),
]
NoTune = Annotated[bool, typer.Option("--no-tune", help="Give what network and search found, with no refiner.")]
NoAlign = Annotated[bool, typer.Option("--no-align", help="Leave a diagram's nodes where they were drawn.")]
NoOcr = Annotated[bool, typer.Option("--no-ocr", help="Leave a diagram's labels empty, even with the ocr extra.")]
MaxStatements = Annotated[int | None, typer.Option(min=1, max=500, help="The most calls to write.")]
Up = Annotated[
    Literal["x", "y", "z", "-x", "-y", "-z"] | None,
    typer.Option(case_sensitive=False, help="The axis of a mesh or voxels that points up. By default, the format's."),
]


def load_on_one_thread(
    language_name: str | None, model_path: Path | None, up: str | None = None, align: bool = True, ocr: bool = True
) -> tuple[Language, Policy]:
    """The search's batches are too small to gain from more."""
    gc.disable()  # what torch makes on import lasts until the exit, and looking through it slows the start and the end
    try:
        import torch
    finally:
        gc.freeze()
        gc.enable()
    torch.set_num_threads(1)
    language, policy = load_policy(language_name, model_path)
    return adjusted(language, up, align, ocr), policy
