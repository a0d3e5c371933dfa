"""A language file's own options: as flags, as keyword arguments, and on their way to a worker."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import TINY, unrender
from tests.support.language_files import loaded, written
from unrender import UnrenderError, solve

IMPORTS = (
    "import numpy as np",
    "import enum, pathlib, typing, numpy as np\nfrom pydantic import AfterValidator, Field\n"
    "Tone = enum.Enum('Tone', {'A': 'a'})",
)
OPTIONS = """
    class Options(Settings):
        line_width: int = Field(default=1, ge=1, description="Of a bar's outline.")
        loud: bool = False
        side: typing.Literal["left", "right"] = "left"
        log: pathlib.Path | None = None
        tone: Tone | None = None
        crop: tuple[int, int] = Field(default=(0, 0), alias='cut')
        level: typing.Literal[1, 2] = 1
        doubled: typing.Annotated[int, AfterValidator(lambda value: 2 * value)] = 0

    @property
    def writers(self):
        return {**super().writers, "opt": lambda program, problem: self.options.model_dump_json(exclude_unset=True)}

    def notes_about(self, problem, program):
        return [f"the width is {self.options.line_width}"]

    def good_next(self, example, state):
        if self.options.log:
            self.options.log.touch()
        return super().good_next(example, state)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds the language, a program, an input, and a model that was trained with the `--log` flag."""
    folder = tmp_path_factory.mktemp("options")
    written(folder, IMPORTS, more=OPTIONS)
    (folder / "a.txt").write_text("bar(x=1, height=2)")
    np.save(folder / "a.npy", np.zeros((3, 5), np.uint8))
    settings = [f"--set={setting}" for setting in (*TINY, "mode=serial", "schedule.steps=2")]
    unrender("train", "--log", "trained", "--cluster=local.yaml", "--language=bars.py", *settings, cwd=folder)
    unrender("export", "runs/bars", "-o", "bars.safetensors", cwd=folder)
    return folder


def test_train_takes_them(folder):
    assert (folder / "trained").exists()


def test_render_takes_them_before_or_after_the_language(folder):
    flags = ["--line-width", 3, "--language", "bars.py", "--loud", "--side=RIGHT", "--no-align"]
    unrender("render", *flags, "a.txt", "-o", "a.opt", cwd=folder)
    assert json.loads((folder / "a.opt").read_text()) == {"line_width": 3, "loud": True, "side": "right"}


@pytest.mark.parametrize("crop", ["3,4", "[3, 4]"])
def test_a_flag_may_hold_a_list_or_a_choice_of_numbers(folder, crop):
    unrender("render", "a.txt", "--language=bars.py", "--crop", crop, "--level", 2, "-o", "b.opt", cwd=folder)
    assert json.loads((folder / "b.opt").read_text()) == {"crop": [3, 4], "level": 2}


@pytest.mark.filterwarnings("ignore:.*the program")
def test_solve_takes_them_as_flags_and_as_keywords(folder):
    done = unrender("solve", "a.npy", "--language=bars.py", "--model=bars.safetensors", "--line-width=4", cwd=folder)
    assert "note: a.npy: the width is 4" in done.stderr
    given = {"language": folder / "bars.py", "model": folder / "bars.safetensors"}
    assert solve(folder / "a.npy", line_width=5, **given).notes == ["the width is 5"]
    with pytest.raises(UnrenderError, match="line_width: input should be greater than or equal to 1, not 0"):
        solve(folder / "a.npy", line_width=0, **given)


def test_help_lists_them_beside_those_of_the_built_in_languages(folder):
    text = " ".join(unrender("solve", "--language", "bars.py", "--help", cwd=folder).stdout.split())
    assert all(part in text for part in ("--line-width", "For bars. Of a bar's outline.", "--no-ocr", "--up", "scad"))
    assert "--line-width" in unrender("check", "--level", 2, "--loud", "bars.py", "-h", cwd=folder).stdout


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [(["--side=top"], 2, "--side"), (["--hue=red"], 2, "No such option"), (["--up=z"], 1, "no option `up`")],
)
def test_a_wrong_flag_is_named(folder, flags, status, cause):
    arguments = ["render", "a.txt", "--language=bars.py", "-o", "wrong.opt", *flags]
    assert cause in unrender(*arguments, status=status, cwd=folder).stderr


def test_an_option_cannot_take_the_name_of_a_flag(tmp_path):
    path = written(tmp_path, more="    class Options(Settings): top: int = 0")
    assert "`top` of bars clashes" in unrender("solve", "a.png", "--language", path, "--top=2", status=1).stderr
    assert "`top` of bars clashes" in unrender("check", path, status=1).stderr


def test_a_program_in_a_py_file_is_never_run_for_its_flags(tmp_path):
    (tmp_path / "program.py").write_text("open('ran', 'w')")
    unrender("render", "--no-align", "-o", "--language", "program.py", status=1, cwd=tmp_path)
    assert not (tmp_path / "ran").exists()


def test_they_travel_to_a_worker_with_the_source(tmp_path):
    language = loaded(tmp_path, IMPORTS, more=OPTIONS).with_options(line_width=2, log="a.log", tone="a")
    language = language.with_options(doubled=2).with_options(loud=True)
    received = pickle.loads(pickle.dumps(language))
    assert received.options == language.options
    assert (received.options.line_width, received.options.log) == (2, Path("a.log"))
    assert received.options.doubled == 4
