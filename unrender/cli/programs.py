"""`unrender programs`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import typer

from unrender.api.formats import suffix_of
from unrender.api.result import Result
from unrender.api.saving import save
from unrender.cli import messages
from unrender.cli.file_names import FileNames, part_stem
from unrender.cli.output import as_folder, named_file, refuse_overwriting, refuse_unwritable, write_out
from unrender.contracts.answer import Answer
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.program_files import labels_of
from unrender.languages.registry import built_in_language, load_language
from unrender.program.parser import parse

if TYPE_CHECKING:
    from unrender.actors.adaptation.store import BestProgram


def programs(
    run_dir: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="A run with --adapt. It may still be going.")],
    language: Annotated[str | None, typer.Option(metavar="L", help="The language's .py file, if it has one.")] = None,
    form: Annotated[
        Literal["text", "json"] | None, typer.Option("--format", help="By default text, or what -o's suffix says.")
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="A file, or a folder for one to each input.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Write the best program that a run has found for each input that it adapts to."""
    from unrender.actors.adaptation.store import PATH_IN_RUN, ProgramStore

    path = run_dir / PATH_IN_RUN
    if not os.path.isfile(path) or not (run := (store := ProgramStore(path)).run):  # noqa: PTH113 (it never raises)
        raise UnrenderError(f"{run_dir}: there is no {PATH_IN_RUN}, which a run with --adapt FOLDER makes")
    chosen = load_language(language) if language else built_in_language(run.language)
    if chosen.name != run.language:
        raise UnrenderError(f"{run_dir}: the run is of the {run.language} language, not of {chosen.name}")
    if not (totals := store.totals()).solved:
        raise UnrenderError(f"{run_dir}: no input has been solved yet")
    output = named_file(output)
    folder = as_folder(output, batch=True)
    form = form or ("json" if output and not folder and output.lower().endswith((".json", ".jsonl")) else "text")

    def listing(best: "BestProgram") -> bytes:
        return _listing(chosen, run.folder, best, form)

    inputs = [run.folder / name for name in store.files()] if output else []
    if folder:
        found = list(store.best_programs())
        paths = _paths_in(folder, found, suffix_of(form))
        _refuse_replacing(paths, inputs, force)
        for destination, best in zip(paths, found, strict=True):
            save(destination, listing(best), form, force)
    elif output:
        _refuse_replacing([Path(output)], inputs, force)
        save(Path(output), b"".join(map(listing, store.best_programs())), form, force)
    else:
        for best in store.best_programs():
            write_out(listing(best).decode())
    if output:
        messages.say(f"Wrote {totals.solved} programs to {output}. Their mean fit is {totals.mean_fit:.3f}.")


def _listing(language: Language, root: Path, best: "BestProgram", form: str) -> bytes:
    """What `unrender solve` would write. These formats need only the name of the problem."""
    with naming(best.input.name):
        answer = Answer(parse(best.text, language.grammar), best.fit, best.partial)
    content = Result(str(root / best.input.file), language, Problem(np.zeros(0), name=best.input.part), [answer]).to(
        form
    )
    assert isinstance(content, str)
    return content.encode()


def _paths_in(folder: Path, found: Sequence["BestProgram"], suffix: str) -> list[Path]:
    """The files lie as the inputs do. Inputs that would share a file are told apart by a number."""
    paths, names = [], FileNames()
    for best in found:
        path = folder / best.input.file
        paths.append(names.claim(path.parent, part_stem(path.stem, best.input.part), suffix))
    return paths


def _refuse_replacing(paths: Sequence[Path], inputs: Sequence[Path], force: bool) -> None:
    """Not even `force` replaces an input or its label."""
    refuse_overwriting([*inputs, *labels_of(inputs)], paths)
    refuse_unwritable(paths)
    if not force and (existing := next(filter(os.path.isfile, paths), None)):
        raise UnrenderError(f"{existing}: the file exists; choose another -o, or give --force to replace it")
