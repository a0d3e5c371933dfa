"""Scores `shape` on real and on unseen synthetic shapes, and compares it with its tuner alone.

Times are the process's CPU time on one thread. Each shape is searched once, and that time counts in every mode.
"""

import argparse
import resource
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.runs import verdict
from unrender.cli.loading import load_on_one_thread
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.evaluation.examples import unseen_example
from unrender.languages.input_files import unless_error
from unrender.languages.shape.executor import bits_of, drawn_bits, iou
from unrender.languages.shape.parts import kind_of
from unrender.languages.shape.refining.tuner import tuned
from unrender.program.statements import Program
from unrender.search.solver import Solver

PAPER_IOUS = {"table": 0.641, "chair": 0.642, "bed": 0.501, "sofa": 0.670, "cabinet": 0.661}
"""The five classes of real shapes, with the IoU that the paper reports for each."""
TIAN_CLASSES = ("synthetic_table", "synthetic_chair")
"""The synthetic shapes of Tian et al. (2019)."""
SETS = ("real", "unseen", "tian")

# The modes of solving, as `--modes` and the output name them. The last two have no network: one has the default
# objective, and one seeks the best fit with as many statements as the default answer has.
MODES = UNTUNED, TUNED, EIGHT_STATEMENTS, TUNER_ALONE, EQUAL_LENGTH = "no-tune", "default", "eight", "alone", "equal"
_TUNER_ALONE_STEPS = 24_000
"""These take about as long as the network, the search and the default tuning together."""


class Outcome(NamedTuple):
    """The answer for one shape in one mode."""

    program: Program
    iou: float
    seconds: float


OutcomesByMode: TypeAlias = dict[str, list[Outcome]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with NAME.npz for {', '.join([*PAPER_IOUS, *TIAN_CLASSES])}")
    parser.add_argument("--model", type=Path, help="in place of the shipped weights")
    parser.add_argument("--shapes", type=int, default=200, help="the most to take from each set")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--modes", nargs="*", choices=MODES[2:], default=MODES[2:], help="besides no-tune and default")
    options = parser.parse_args()
    language, policy = load_on_one_thread("shape", options.model, {})
    Solver(language, policy).solve(unseen_example(language, 0).problem)  # compiles the tuner
    solve = partial(_solve_in_modes, Solver(language, policy, tune=False))
    real_modes = UNTUNED, TUNED, *options.modes
    synthetic_modes = [mode for mode in real_modes if mode not in (EIGHT_STATEMENTS, EQUAL_LENGTH)]

    def read(name: str) -> list[Problem]:
        return list(map(unless_error, language.read(options.data / f"{name}.npz")[: options.shapes]))

    checks: dict[str, bool] = {}
    if "real" in options.sets:
        checks |= _report_real_shapes({name: solve(name, read(name), real_modes) for name in PAPER_IOUS})
    if "unseen" in options.sets:
        examples = [unseen_example(language, number) for number in range(options.shapes)]
        outcomes = solve("unseen", [example.problem for example in examples], synthetic_modes)
        checks |= _report_part_kinds(outcomes, [example.program for example in examples])
    if "tian" in options.sets:
        for name in TIAN_CLASSES:
            solve(name, read(name), synthetic_modes)
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"peak memory: {peak_mib:.0f} MiB")
    verdict(checks | {"under 1.5 GiB": peak_mib < 1536})


def right_parts(program: Program, ground_truth: Program) -> int:
    """Counts the statements that are of the right kind.

    Statements are paired one to one with the true ones, by overlap. A pair counts if the two overlap, and have the
    same function and control.
    """
    overlaps = np.array([[iou(drawn_bits([a]), drawn_bits([b])) for b in ground_truth] for a in program], ndmin=2)
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return sum(bool(overlaps[a, b]) and kind_of(program[a]) == kind_of(ground_truth[b]) for a, b in pairs)


def _solve_in_modes(
    solver: Solver[Language], name: str, problems: Sequence[Problem], modes: Sequence[str]
) -> OutcomesByMode:
    """Prints a line for each mode. `solver` does not tune, and the modes that use it start from its programs."""
    steps: dict[str, Callable[[Problem, Program], Program]] = {
        UNTUNED: lambda problem, _: solver.solve(problem)[0].program,
        TUNED: solver.language.refine,
        EIGHT_STATEMENTS: partial(solver.language.refine_within, max_statements=8),
        TUNER_ALONE: lambda problem, _: tuned(problem.target, (), steps=_TUNER_ALONE_STEPS),
        EQUAL_LENGTH: lambda problem, default: tuned(problem.target, (), len(default), _TUNER_ALONE_STEPS),
    }
    outcomes: OutcomesByMode = {}
    for mode in modes:
        starts = outcomes.get(UNTUNED, [Outcome((), 0, 0)] * len(problems))
        if mode in (TUNER_ALONE, EQUAL_LENGTH):
            starts = [default._replace(seconds=0) for default in outcomes[TUNED]]
        outcomes[mode] = list(map(partial(_run_step, steps[mode]), problems, starts))
        _print_outcomes(f"{name} ({len(problems)})", mode, outcomes[mode])
    return outcomes


def _run_step(step: Callable[[Problem, Program], Program], problem: Problem, start: Outcome) -> Outcome:
    """Applies `step` to the program of `start`, and adds the time that it takes to the time of `start`."""
    started = time.process_time()
    program = step(problem, start.program)
    seconds = start.seconds + time.process_time() - started
    return Outcome(program, iou(bits_of(problem.target), drawn_bits(program)), seconds)


def _print_outcomes(name: str, mode: str, outcomes: Sequence[Outcome]) -> None:
    seconds = [outcome.seconds for outcome in outcomes]
    print(
        f"{name:22} {mode:8} IoU {_mean_iou(outcomes):.3f}  statements {_mean_length(outcomes):.2f}  "
        f"seconds: mean {fmean(seconds):.2f}, median {median(seconds):.2f}, most {max(seconds):.2f}",
        flush=True,
    )


def _mean_iou(outcomes: Sequence[Outcome]) -> float:
    return fmean(outcome.iou for outcome in outcomes)


def _mean_length(outcomes: Sequence[Outcome]) -> float:
    return fmean(len(outcome.program) for outcome in outcomes)


def _report_real_shapes(by_class: Mapping[str, OutcomesByMode]) -> dict[str, bool]:
    """Prints each mode's means, in which every class weighs the same, and returns the checks."""
    ious, lengths, seconds = {}, {}, {}
    for mode in by_class["chair"]:
        classes = [by_mode[mode] for by_mode in by_class.values()]
        ious[mode], lengths[mode] = fmean(map(_mean_iou, classes)), fmean(map(_mean_length, classes))
        seconds[mode] = median(outcome.seconds for outcomes in classes for outcome in outcomes)
        print(f"five classes, {mode}: IoU {ious[mode]:.3f}, {lengths[mode]:.2f} statements, {seconds[mode]:.2f} s")
    chairs = {mode: _mean_iou(outcomes) for mode, outcomes in by_class["chair"].items()}
    checks = {
        f"{name}, {UNTUNED}: the paper's {paper_iou}": _mean_iou(by_class[name][UNTUNED]) >= paper_iou
        for name, paper_iou in PAPER_IOUS.items()
    }
    if EIGHT_STATEMENTS in ious:
        for name, by_mode in by_class.items():
            target = 0.85 if name == "chair" else 0.97
            checks[f"{name}, in eight statements: at least {target}"] = _mean_iou(by_mode[EIGHT_STATEMENTS]) >= target
    if EQUAL_LENGTH in ious:
        checks["0.02 over the tuner alone, at equal time and length"] = ious[TUNED] >= ious[EQUAL_LENGTH] + 0.02
    return checks | {
        f"chairs, {UNTUNED}: at least 0.72": chairs[UNTUNED] >= 0.72,
        "by default, chairs at least 0.83": chairs[TUNED] >= 0.83,
        "by default, a mean IoU of at least 0.935": ious[TUNED] >= 0.935,
        "by default, a mean of at most 4.5 statements": lengths[TUNED] <= 4.5,
        "a median under 3 s in every mode": max(seconds.values()) < 3,
    }


def _report_part_kinds(by_mode: OutcomesByMode, ground_truths: Sequence[Program]) -> dict[str, bool]:
    """Prints each mode's precision and recall for `right_parts`, and returns the checks."""
    checks = {}
    for mode, outcomes in by_mode.items():
        programs = [outcome.program for outcome in outcomes]
        right = sum(map(right_parts, programs, ground_truths))
        precision, recall = right / sum(map(len, programs)), right / sum(map(len, ground_truths))
        print(f"right function and control, {mode}: {precision:.1%} of its statements, {recall:.1%} of the true ones")
        if mode != TUNER_ALONE:
            checks[f"{mode}: 80% of statements have the right kind"] = precision >= 0.8
    return checks


if __name__ == "__main__":
    main()
