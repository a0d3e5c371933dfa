"""Turns a language's `Options` into flags of a command."""

import inspect
import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import typer

import unrender
from unrender.cli.single_values import Command
from unrender.errors import UnrenderError
from unrender.languages.language_file import read_language
from unrender.languages.registry import BUILT_IN, built_in_language, built_in_options, is_language_file
from unrender.settings import Settings


class _Option(NamedTuple):
    """One field of the `Options` of the language or languages `owner`. `help` describes it for each."""

    name: str
    owner: str
    schema: type[Settings]
    help: str

    @property
    def flag_type(self) -> Any:
        return _flag_type(self.schema.model_fields[self.name].annotation)

    @property
    def flags(self) -> list[str]:
        word = self.name.replace("_", "-")
        return [f"--{word}", f"--no-{word}"] if self.flag_type is bool else [f"--{word}"]


class CommandWithLanguageFlags(Command):
    """A command that also takes the flags of the built-in languages, and of the file that its `language` names.

    The command finds their values with `given_options`.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = self._options(ctx, args)
        self.params += _as_flags(options) if options else []
        rest = super().parse_args(ctx, args)
        given = {name: value for name in options if (value := ctx.params.pop(name)) is not None}
        ctx.obj = {name: _converted(options[name], value) for name, value in given.items()}
        return rest

    def _options(self, ctx: Any, args: list[str]) -> dict[str, _Option]:
        """Those of the built-in languages are looked up only for the help, or for a flag that is unknown."""
        taken = {flag for parameter in self.params for flag in parameter.opts}
        unknown = "-h" in args or any(word.partition("=")[0] not in taken for word in args if word.startswith("--"))
        schemas = built_in_options() if unknown else {}
        if path := self._language_file(ctx, args):
            language = read_language(path)
            schemas[language.name] = language.Options
        options: dict[str, _Option] = {}
        owners: dict[str, dict[str, list[str]]] = {}
        for owner, schema in schemas.items():
            for name, field in schema.model_fields.items():
                owners.setdefault(name, {}).setdefault(field.description or "", []).append(owner)
                text = " ".join(f"For {' and '.join(some)}. {words}" for words, some in owners[name].items())
                options[name] = _Option(name, " and ".join(chain(*owners[name].values())), schema, text)
        if options:
            _refuse_clashes(options.values(), ctx.parent.command.commands.values() if ctx.parent else [self])
        return options

    def _language_file(self, ctx: Any, args: list[str]) -> Path | None:
        """Uses the command's own parser, so that no other argument is mistaken for a file to run."""
        lenient = self.context_class(self, parent=ctx, resilient_parsing=True, ignore_unknown_options=True)
        values, unparsed, _ = self.make_parser(lenient).parse_args(list(args))
        words = [values.get("language")]
        if not any("--language" in parameter.opts for parameter in self.params):
            words += unparsed  # the language is the only positional argument, and unknown flags may stand before it
        return next((Path(word) for word in words if isinstance(word, str) and _is_file_name(word)), None)


class CommandWithFormats(CommandWithLanguageFlags):
    """Its help ends with the files that each built-in language reads and writes."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Languages"):
            formatter.write_dl([(name, _formats_of(name)) for name in BUILT_IN])


def _formats_of(name: str) -> str:
    try:
        language = built_in_language(name)
    except UnrenderError:
        return "Needs the full install."
    return f"Reads {' '.join(language.suffixes)}. Writes {', '.join(language.writers)}."


def given_options(context: typer.Context) -> dict[str, object]:
    """The values of the language flags that the user gave."""
    return context.obj


def _is_file_name(word: str) -> bool:
    return is_language_file(word) and not word.startswith("-")


def _refuse_clashes(options: Iterable[_Option], commands: Iterable[Any]) -> None:
    """It looks at all the commands, so that a name which would break `solve` is refused before any training."""
    parameters = [
        parameter
        for command in commands
        if isinstance(command, CommandWithLanguageFlags)
        for parameter in command.params
    ]
    flags = {"--help", *(flag for parameter in parameters for flag in parameter.opts)}
    names = {*inspect.signature(unrender.solve).parameters, *(parameter.name for parameter in parameters)}
    for option in options:
        if option.name in names or flags.intersection(option.flags):
            raise UnrenderError(
                f"the option `{option.name}` of {option.owner} clashes with one of Unrender's; rename it"
            )


def _converted(option: _Option, value: object) -> object:
    """A string that the option does not take is read as JSON, or else as a list with commas, if it takes that."""
    if not isinstance(value, str):
        return value
    for convert in (str, json.loads, lambda text: text.split(",")):
        with suppress(ValueError):  # of JSON or of pydantic
            option.schema.model_validate({option.name: convert(value)}, strict=False)
            return convert(value)
    return value


def _flag_type(annotation: Any) -> Any:
    """Typer checks switches, numbers and choices of strings. Any other flag is a string."""
    if type(None) in (members := get_args(annotation)) and get_origin(annotation) is not Literal and len(members) == 2:
        annotation = next(member for member in members if member is not type(None))
    is_choice = get_origin(annotation) is Literal and all(isinstance(value, str) for value in get_args(annotation))
    return annotation if is_choice or annotation in (bool, int, float) else str


def _as_flags(options: dict[str, _Option]) -> list[Any]:
    """Typer's public way to make flags is from a function's signature, so this builds one."""

    def command() -> None: ...

    parameters = []
    for name, option in options.items():
        flag = typer.Option("/".join(option.flags), help=option.help, case_sensitive=False, show_default=False)
        annotation = Annotated[option.flag_type | None, flag]  # type: ignore[name-defined]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command()(command)
    return list(typer.main.get_command(app).params)
