"""Refuses a flag that takes one value when it is given several. Typer would use the last in silence."""

from copy import copy
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption


class Command(TyperCommand):
    """The base of every subcommand."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        single = [flag for flag in self.params if isinstance(flag, TyperOption) and not flag.multiple]
        parser = self.make_parser(ctx)
        for repeatable in map(copy, single):  # each takes its original's place in the parser, and collects all values
            repeatable.multiple = True
            repeatable.add_to_parser(parser, ctx)
        given, _, _ = parser.parse_args(list(args))
        for flag in single:
            if len(values := dict.fromkeys(given.get(flag.name or "", ()))) > 1:
                cause = f"it takes one value, but was given {' and '.join(map(str, values))}"
                raise typer.BadParameter(cause, ctx, flag)
        return super().parse_args(ctx, args)
