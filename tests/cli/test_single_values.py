"""Flags that are given more than once."""

from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from unrender.cli.single_values import Command

app = typer.Typer()


@app.command(cls=Command)
def command(
    output: Annotated[str, typer.Option("--output", "-o")] = "",
    model: list[str] | None = None,
    align: bool = True,
):
    print(output, model, align)


@pytest.mark.parametrize("arguments", ["-o a --output=b", "--align --no-align"])
def test_two_values_for_one_are_refused(arguments):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 2 and "it takes one value" in result.output


def test_lists_and_repeats_of_one_value_are_taken():
    result = CliRunner().invoke(app, "-o a --output a --model x --model y --no-align --no-align")
    assert result.output == "a ['x', 'y'] False\n"
