"""What the two benchmarks of adaptation share: their flags, a run of `launch.py`, and a model's scores."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from benchmarks.runs import ROOT
from unrender.cli.loading import load_on_one_thread
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.learner.export import export
from unrender.program.statements import Program, written_calls
from unrender.search.solver import Solver


class Scores(NamedTuple):
    fits: list[float]
    statements: float
    seconds: float
    """CPU time for each problem."""

    @property
    def fit(self) -> float:
        return fmean(self.fits)

    def __str__(self) -> str:
        return f"IoU {self.fit:.3f} with {self.statements:.1f} statements in {self.seconds:.2f} s"

    def gain_over(self, other: "Scores") -> str:
        """The mean difference on the same problems, with its standard error."""
        gains = [ours - theirs for ours, theirs in zip(self.fits, other.fits, strict=True)]
        return f"{fmean(gains):+.3f} ± {stdev(gains) / len(gains) ** 0.5:.3f}"


def argument_parser(description: str | None, data: str, minutes: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help=data)
    parser.add_argument("work", type=Path, help="a folder for the runs; the same command goes on where it stopped")
    parser.add_argument("--minutes", type=float, default=minutes, help="of each run")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for every run")
    return parser


def trained(run_dir: Path, flags: Sequence[object], settings: Sequence[str]) -> Path:
    """Runs `launch.py` on two cores, unless that has been done, and returns the exported model."""
    if not (model := run_dir.with_name(f"{run_dir.name}.safetensors")).exists():
        command = [sys.executable, ROOT / "launch.py", "--run-dir", run_dir, *flags]
        command += [part for setting in settings for part in ("--set", setting)]
        cores = sorted(os.sched_getaffinity(0))[:2]
        subprocess.run(list(map(str, command)), check=True, preexec_fn=lambda: os.sched_setaffinity(0, cores))
        export(run_dir, model)
    return model


def model_scores(language: str, model: Path, problems: Sequence[Problem], tune: bool) -> Scores:
    """With the defaults of `unrender solve`, or of `unrender solve --no-tune`."""
    solver = Solver(*load_on_one_thread(language, model, {}), tune=tune)
    return scores(solver.language, problems, lambda problem: solver.solve(problem)[0].program)


def scores(language: Language, problems: Sequence[Problem], solve: Callable[[Problem], Program]) -> Scores:
    started = time.process_time()
    programs = list(map(solve, problems))
    seconds = (time.process_time() - started) / len(problems)
    fits = [language.fits(problem, [program])[0] for problem, program in zip(problems, programs, strict=True)]
    return Scores(fits, fmean(len(written_calls(program)) for program in programs), seconds)
