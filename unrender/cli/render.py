"""`unrender render`."""

from pathlib import Path
from typing import Annotated

import typer

from unrender.api.formats import encoded
from unrender.cli.output import refuse_overwriting
from unrender.errors import UnrenderError
from unrender.files import write_atomically
from unrender.languages.registry import DEFAULT_LANGUAGE, load_language
from unrender.program.files import read_program


def render(
    program: Annotated[Path, typer.Argument(metavar="PROGRAM", help="Program text, a JSON result or a label.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Its suffix picks the format.")],
    language: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the one that the file names.")
    ] = None,
) -> None:
    """Draw a program, or write it as TikZ or SVG."""
    refuse_overwriting([program], [output])
    chosen, statements = read_program(program, lambda named: load_language(language or named or DEFAULT_LANGUAGE))
    beside_its_json = program.suffix == ".json" and output.with_suffix(".json").resolve() == program.resolve()
    if beside_its_json and output.suffix.lower() in chosen.suffixes and output.exists():
        raise UnrenderError(f"{output}: the output would replace the picture that {program.name} describes")
    if (writer := chosen.writers.get(output.suffix.lower().removeprefix("."))) is None:
        raise UnrenderError(f"{output}: {chosen.name} renders to {', '.join(f'.{each}' for each in chosen.writers)}")
    write_atomically(output, encoded(writer(statements, None)))
