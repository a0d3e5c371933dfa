"""Turns a language's `Options` into flags of a command."""

import inspect
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo
from typer.core import TyperCommand

from unrender.errors import UnrenderError
from unrender.languages.language_file import read_language
from unrender.languages.registry import built_in_options, is_language_file


class CommandWithLanguageFlags(TyperCommand):
    """A command that also takes the flags of the built-in languages, and of the file that its `language` names.

    The command finds their values with `given_options`.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        fields = self._fields(ctx, args)
        self.params += _as_flags(fields) if fields else []
        rest = super().parse_args(ctx, args)
        ctx.obj = {name: value for name in fields if (value := ctx.params.pop(name)) is not None}
        return rest

    def _fields(self, ctx: Any, args: list[str]) -> dict[str, tuple[str, FieldInfo]]:
        """The options by name, each with its language's name.

        Those of the built-in languages are looked up only if the command line asks for help or has an unknown flag.
        """
        taken = {flag for parameter in self.params for flag in parameter.opts}
        unknown = "-h" in args or any(word.partition("=")[0] not in taken for word in args if word.startswith("--"))
        schemas = built_in_options() if unknown else {}
        if (spec := self._language_named(ctx, args)) and is_language_file(spec):
            language = read_language(Path(spec))
            schemas[language.name] = language.Options
        fields = {name: (owner, field) for owner in schemas for name, field in schemas[owner].model_fields.items()}
        for name, (owner, field) in fields.items():
            if {"--help", *taken}.intersection(_flags(name, field)) or any(name == own.name for own in self.params):
                raise UnrenderError(f"the option `{name}` of {owner} clashes with a flag of this command; rename it")
        return fields

    def _language_named(self, ctx: Any, args: list[str]) -> str | None:
        """Uses the command's own parser, so that no other argument is mistaken for a file to run."""
        lenient = self.context_class(self, parent=ctx, resilient_parsing=True, ignore_unknown_options=True)
        spec = self.make_parser(lenient).parse_args(list(args))[0].get("language")
        return spec if isinstance(spec, str) else None


def given_options(context: typer.Context) -> dict[str, object]:
    """The values of the language flags that the user gave."""
    return context.obj


def _flags(name: str, field: FieldInfo) -> list[str]:
    word = name.replace("_", "-")
    return [f"--{word}", f"--no-{word}"] if _flag_type(field.annotation) is bool else [f"--{word}"]


def _flag_type(annotation: Any) -> Any:
    """Typer checks switches, numbers and choices of strings. Anything else goes to `Options` as a string."""
    if type(None) in (members := get_args(annotation)) and get_origin(annotation) is not Literal and len(members) == 2:
        annotation = next(member for member in members if member is not type(None))
    is_choice = get_origin(annotation) is Literal and all(isinstance(value, str) for value in get_args(annotation))
    return annotation if is_choice or annotation in (bool, int, float) else str


def _as_flags(fields: dict[str, tuple[str, FieldInfo]]) -> list[Any]:
    """Typer's public way to make flags is from a function's signature, so this builds one."""

    def command() -> None: ...

    parameters = []
    for name, (owner, field) in fields.items():
        text = f"For {owner}. {field.description or ''}"
        option = typer.Option("/".join(_flags(name, field)), help=text, case_sensitive=False, show_default=False)
        annotation = Annotated[_flag_type(field.annotation) | None, option]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command()(command)
    return list(typer.main.get_command(app).params)
