"""`unrender render`."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from unrender.api.exporting import exported, save_shared_files
from unrender.api.formats import LISTINGS, choose_format, encoded, suffix_of
from unrender.api.reading import PROGRAM_SUFFIXES, loaded
from unrender.api.saving import is_unchanged, save, stored
from unrender.cli import messages
from unrender.cli.file_names import FileNames
from unrender.cli.language_flags import given_options
from unrender.cli.output import DASH, Force, OutputError, as_folder, named_file, refuse_overwriting, write_out
from unrender.cli.standard_input import StandardInput
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import contents_of, naming, require_writable_folder
from unrender.languages.input_files import only_problem
from unrender.languages.program_files import label_path
from unrender.languages.registry import apply_options, load_language
from unrender.program.statements import Program

_PROGRAMS_HELP = "Program text, JSON results, labels or saved figures, or folders of them. - is standard input."
_OUTPUT_HELP = "A file, whose suffix picks the format, or a folder for one file to each program. - is standard output."


def render(
    context: typer.Context,
    programs: Annotated[list[str], typer.Argument(metavar="PROGRAM...", help=_PROGRAMS_HELP)],
    output: Annotated[str, typer.Option("--output", "-o", metavar="PATH", help=_OUTPUT_HELP)],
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
    """Draw programs, or write them in another of their language's formats."""
    named = load_language(language) if language else None

    def write(source: Path, file: Path | None, name: str) -> None:
        chosen, statements, picture, _ = loaded(source, named)
        chosen = _with_options(chosen, given_options(context))
        suffix = _format(chosen, form, file)
        if file and not force:
            _keep_described_picture(chosen, source, file, suffix)
        problem = _problem(chosen, start, part, statements) if start else None
        content = exported(chosen, suffix, statements, problem, picture, partial(messages.warning, name))
        if file:  # a language's own "json" is not a listing, and must not be marked as one
            save(file, encoded(content), None if suffix in LISTINGS else suffix, force)
            save_shared_files(chosen, suffix, file)
        else:
            write_out(content)

    with StandardInput() as standard_input:
        given = [standard_input.copy() if name == DASH else Path(name) for name in dict.fromkeys(programs)]
        sources, failed = _sources(given, language)
        files = _files(sources, output, form, is_batch=len(programs) > 1 or sources != given)
        refuse_overwriting(filter(None, [*sources, start]), files.values())
        for source, file in files.items():
            try:
                write(source, file, standard_input.named(str(source)))
            except UnrenderError as error:
                if len(sources) == 1 or isinstance(error, OutputError | _OptionError):
                    raise
                cause = str(error) if str(error).startswith(f"{source}:") else f"{source}: {error}"
                messages.error(standard_input.named(cause))
                failed = True
    if failed:
        raise typer.Exit(1)


class _OptionError(UnrenderError):
    """A value that is wrong for every program of the language."""


def _with_options(language: Language, values: Mapping[str, object]) -> Language:
    try:
        language.with_options(**{name: values[name] for name in values.keys() & language.Options.model_fields.keys()})
    except UnrenderError as error:
        raise _OptionError(str(error)) from None
    return apply_options(language, values)


def _sources(given: Sequence[Path], language: str | None) -> tuple[list[Path], bool]:
    """The program files that the arguments stand for, and whether one of them stands for none."""
    sources, failed = [], False
    for path in given:
        try:
            files = contents_of(path, PROGRAM_SUFFIXES).files
        except UnrenderError as error:
            messages.error(error)
            failed = True
            continue
        sources += [file for file in files if file == path or not language or file != Path(language)]
    if not sources:
        raise typer.Exit(1)
    return list(dict.fromkeys(sources)), failed


def _files(sources: Sequence[Path], output: str, form: str | None, is_batch: bool) -> dict[Path, Path | None]:
    """Where each program goes. None is standard output."""
    if not (folder := as_folder(named_file(output), is_batch)):
        if len(sources) > 1:
            raise UnrenderError(f"a file holds one figure, but there are {len(sources)} programs; give -o FOLDER/")
        return {sources[0]: Path(output) if named_file(output) else None}
    if not form:
        raise UnrenderError(f"{output}: for a folder, give --format")
    if not form.isidentifier():
        raise UnrenderError(f"unknown format {form!r}")
    require_writable_folder(folder)
    return dict(FileNames().one_for_each(sources, folder, suffix_of(form)))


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
