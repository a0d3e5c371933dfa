"""Flags that several subcommands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unrender.languages.registry import MAX_STATEMENTS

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
NoValue = Annotated[bool, typer.Option("--no-value", help="Search and rank without the model's learned value.")]
_LIMITS = ", ".join(f"{limit:,} for a {name}" for name, limit in MAX_STATEMENTS.items())
MaxStatements = Annotated[
    int | None,
    typer.Option(min=1, max=10_000, help=f"The most calls to write. By default the search stops at {_LIMITS}."),
]
