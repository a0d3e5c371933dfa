"""`unrender render`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from unrender.api.formats import LISTINGS, choose_format, encoded
from unrender.api.saving import is_unchanged, save, stored
from unrender.cli.language_flags import given_options
from unrender.cli.output import DASH, Force, as_folder, named_file, refuse_overwriting, write_out
from unrender.cli.standard_input import StandardInput
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.detection import language_of_program
from unrender.languages.input_files import only_problem
from unrender.languages.program_files import label_path, read_program
from unrender.languages.registry import apply_options, load_language
from unrender.program.statements import Program


def render(
    context: typer.Context,
    program: Annotated[
        str, typer.Argument(metavar="PROGRAM", help="Program text, a JSON result or a label. - is standard input.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="Its suffix picks the format. - is standard output.")
    ],
    form: Annotated[
        str | None, typer.Option("--format", metavar="F", help="One of the language's, which are listed below.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="L", help="A name or a .py file. By default, the program's.")
    ] = None,
    start: Annotated[Path | None, typer.Option(help="An input file, whose start canvas is drawn on.")] = None,
    part: Annotated[str | None, typer.Option(help='Which problem of --start, such as "train 1".')] = None,
    force: Force = False,
) -> None:
    """Draw a program, or write it in another of its language's formats."""
    if as_folder(output, batch=False):
        raise UnrenderError(f"{output}: the output is a file, not a folder")
    file = Path(output) if named_file(output) else None
    with StandardInput() as standard_input:
        source = standard_input.copy() if program == DASH else Path(program)
        refuse_overwriting(filter(None, [source, start]), [file])
        chosen, statements = read_program(
            source, lambda named: load_language(language) if language else language_of_program(source, named)
        )
    chosen = apply_options(chosen, given_options(context))
    form = _format(chosen, form, file)
    if file and not force:
        _keep_described_picture(chosen, source, file, form)
    content = chosen.writers[form](statements, _problem(chosen, start, part, statements) if start else None)
    if file:  # a language's own "json" is not a listing, and must not be marked as one
        save(file, encoded(content), None if form in LISTINGS else form, force)
    else:
        write_out(content)


def _format(language: Language, named: str | None, file: Path | None) -> str:
    if named:
        if (form := choose_format(language, named, file)) not in language.writers:
            raise UnrenderError(f"{language.name} renders to {', '.join(language.writers)}, not to {named}")
        return form
    if file is None:
        raise UnrenderError(f"for standard output, give --format; {language.name} has {', '.join(language.writers)}")
    if (form := file.suffix.lower().removeprefix(".")) not in language.writers:
        raise UnrenderError(f"{file}: {language.name} renders to {', '.join(f'.{form}' for form in language.writers)}")
    return form


def _keep_described_picture(language: Language, program: Path, file: Path, form: str) -> None:
    """Rendering a label to its own picture is an easy slip, so it gets its own words."""
    with naming(file):
        is_described = file.suffix.lower() in language.suffixes and label_path(file).resolve() == program.resolve()
    if is_described and not is_unchanged(stored(file), form):
        cause = f"the output would replace the picture that {program.name} describes"
        raise UnrenderError(f"{file}: {cause}; choose another name, or give --force")


def _problem(language: Language, path: Path, part: str | None, program: Program) -> Problem:
    problem = only_problem(language, path, part, 'choose one, as with --part "train 1"')
    if problem.start is None:
        raise UnrenderError(f"{path}: a problem of the {language.name} language has no canvas to start from")
    if np.greater(language.execute(language.grammar.unroll(program)).shape, problem.start.shape).any():
        raise UnrenderError(f"{path}: the program paints past the edge of its input")
    return problem
