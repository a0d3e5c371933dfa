"""`unrender render`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from unrender.api.formats import encoded
from unrender.cli.language_flags import given_options
from unrender.cli.output import refuse_overwriting
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import write_atomically
from unrender.languages.detection import language_of_program
from unrender.languages.input_files import only_problem
from unrender.languages.program_files import read_program
from unrender.languages.registry import apply_options, load_language
from unrender.program.statements import Program


def render(
    context: typer.Context,
    program: Annotated[Path, typer.Argument(metavar="PROGRAM", help="Program text, a JSON result or a label.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Its suffix picks the format.")],
    language: Annotated[
        str | None, typer.Option(metavar="L", help="A name or a .py file. By default, the program's.")
    ] = None,
    start: Annotated[Path | None, typer.Option(help="An input file, whose start canvas is drawn on.")] = None,
    part: Annotated[str | None, typer.Option(help='Which problem of --start, such as "train 1".')] = None,
) -> None:
    """Draw a program, or write it in another of its language's formats."""
    refuse_overwriting(filter(None, [program, start]), [output])
    chosen, statements = read_program(
        program, lambda named: load_language(language) if language else language_of_program(program, named)
    )
    chosen = apply_options(chosen, given_options(context))
    beside_its_json = program.suffix == ".json" and output.with_suffix(".json").resolve() == program.resolve()
    if beside_its_json and output.suffix.lower() in chosen.suffixes and output.exists():
        raise UnrenderError(f"{output}: the output would replace the picture that {program.name} describes")
    if (writer := chosen.writers.get(output.suffix.lower().removeprefix("."))) is None:
        raise UnrenderError(f"{output}: {chosen.name} renders to {', '.join(f'.{form}' for form in chosen.writers)}")
    write_atomically(output, encoded(writer(statements, _problem(chosen, start, part, statements) if start else None)))


def _problem(language: Language, path: Path, part: str | None, program: Program) -> Problem:
    problem = only_problem(language, path, part, 'choose one, as with --part "train 1"')
    if problem.start is None:
        raise UnrenderError(f"{path}: a problem of the {language.name} language has no canvas to start from")
    if np.greater(language.execute(language.grammar.unroll(program)).shape, problem.start.shape).any():
        raise UnrenderError(f"{path}: the program paints past the edge of its input")
    return problem
