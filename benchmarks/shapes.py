"""Scores `shape` on real and on unseen synthetic shapes, or else its tuner with no network.

Times are the process's CPU time on one thread. Each shape is searched once, and that time counts in every mode.
"""

import argparse
import resource
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.runs import verdict
from unrender.cli.loading import load_on_one_thread
from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.contracts.problem import Problem
from unrender.evaluation.examples import unseen_example
from unrender.languages.input_files import good
from unrender.languages.shape.executor import bits_of, drawn_bits, iou
from unrender.languages.shape.parts import kind_of
from unrender.languages.shape.refining.tuner import tuned
from unrender.program.statements import Program
from unrender.search.solver import Solver

PAPER = {"table": 0.641, "chair": 0.642, "bed": 0.501, "sofa": 0.670, "cabinet": 0.661}
TIANS = ("synthetic_table", "synthetic_chair")
SEARCH, DEFAULT, EIGHT, NO_NETWORK = "--no-tune", "default", "--max-statements 8", "tuner alone"
SETS = ("real", "unseen", "tian")
_TURNS_ALONE = 32_000
"""They take at least as long as the network, the search and the default tuning together."""


class Outcome(NamedTuple):
    program: Program
    fit: float
    seconds: float


def right_parts(program: Program, truth: Program) -> int:
    """Statements are paired one to one by overlap. A pair counts if it overlaps and has one function and control."""
    overlaps = np.array([[iou(drawn_bits([a]), drawn_bits([b])) for b in truth] for a in program], ndmin=2)
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return sum(bool(overlaps[a, b]) and kind_of(program[a]) == kind_of(truth[b]) for a, b in pairs)


def _outcomes(
    language: Language, policy: Policy, name: str, problems: Sequence[Problem], modes: Sequence[str]
) -> dict[str, list[Outcome]]:
    steps: dict[str, Callable[[Problem, Program], Program]] = {
        SEARCH: lambda problem, _: Solver(language, policy, tune=False).solve(problem)[0].program,
        DEFAULT: language.refine,
        EIGHT: partial(language.refine_within, max_statements=8),
        NO_NETWORK: lambda problem, _: tuned(problem.target, (), turns=_TURNS_ALONE),
    }
    found: dict[str, list[Outcome]] = {}
    for mode in modes:
        starts = found.get(SEARCH, [Outcome((), 0, 0)] * len(problems))
        found[mode] = [_after(start, steps[mode], each) for start, each in zip(starts, problems, strict=True)]
        _report(f"{name} ({len(problems)})", mode, found[mode])
    return found


def _after(start: Outcome, step: Callable[[Problem, Program], Program], problem: Problem) -> Outcome:
    started = time.process_time()
    program = step(problem, start.program)
    seconds = start.seconds + time.process_time() - started
    return Outcome(program, iou(bits_of(problem.target), drawn_bits(program)), seconds)


def _report(name: str, mode: str, outcomes: Sequence[Outcome]) -> None:
    seconds = [each.seconds for each in outcomes]
    print(
        f"{name:22} {mode:19} IoU {_fit(outcomes):.3f}  statements {_statements(outcomes):.2f}  "
        f"seconds: mean {fmean(seconds):.2f}, median {median(seconds):.2f}, most {max(seconds):.2f}",
        flush=True,
    )


def _fit(outcomes: Sequence[Outcome]) -> float:
    return fmean(each.fit for each in outcomes)


def _statements(outcomes: Sequence[Outcome]) -> float:
    return fmean(len(each.program) for each in outcomes)


def _real_checks(found: dict[str, dict[str, list[Outcome]]]) -> dict[str, bool]:
    """Each class weighs the same in the means."""
    fit, statements, seconds = {}, {}, {}
    for mode in found["chair"]:
        classes = [found[name][mode] for name in PAPER]
        fit[mode], statements[mode] = fmean(map(_fit, classes)), fmean(map(_statements, classes))
        seconds[mode] = median(each.seconds for outcomes in classes for each in outcomes)
        print(f"five classes, {mode}: IoU {fit[mode]:.3f}, {statements[mode]:.2f} statements, {seconds[mode]:.2f} s")
    if DEFAULT not in fit:
        return {}
    bars = {name: 0.85 if name == "chair" else 0.97 for name in PAPER}
    return {
        **{f"{name}, {SEARCH}: the paper's {bar}": _fit(found[name][SEARCH]) >= bar for name, bar in PAPER.items()},
        **{f"{name}, {EIGHT}: at least {bar}": _fit(found[name][EIGHT]) >= bar for name, bar in bars.items()},
        "by default, a mean IoU of at least 0.92": fit[DEFAULT] >= 0.92,
        "by default, a mean of at most 5 statements": statements[DEFAULT] <= 5,
        "a median under 3 s in every mode": max(seconds.values()) < 3,
    }


def _naming_checks(found: dict[str, list[Outcome]], truths: Sequence[Program]) -> dict[str, bool]:
    shares = {}
    for mode, outcomes in found.items():
        right = sum(right_parts(each.program, truth) for each, truth in zip(outcomes, truths, strict=True))
        shares[mode], true = right / sum(len(each.program) for each in outcomes), right / sum(map(len, truths))
        print(f"right function and control, {mode}: {shares[mode]:.1%} of its statements, {true:.1%} of the true ones")
    return {
        f"{mode}: 80% of statements have the right kind": share >= 0.8
        for mode, share in shares.items()
        if mode != NO_NETWORK
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with NAME.npz for {', '.join([*PAPER, *TIANS])}")
    parser.add_argument("--model", type=Path, help="in place of the shipped weights")
    parser.add_argument("--shapes", type=int, default=200, help="the most to take from each set")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--no-network", action="store_true", help="tune from an empty program, with random parts")
    options = parser.parse_args()
    language, policy = load_on_one_thread("shape", options.model, {})
    Solver(language, policy).solve(unseen_example(language, 0).problem)  # compiles the tuner
    scored = partial(_outcomes, language, policy)
    checks: dict[str, bool] = {}
    modes = (NO_NETWORK,) if options.no_network else (SEARCH, DEFAULT, EIGHT)

    def read(name: str) -> list[Problem]:
        return list(map(good, language.read(options.data / f"{name}.npz")[: options.shapes]))

    if "real" in options.sets:
        checks |= _real_checks({name: scored(name, read(name), modes) for name in PAPER})
    if "unseen" in options.sets:
        problems, truths = zip(*(unseen_example(language, number) for number in range(options.shapes)), strict=True)
        checks |= _naming_checks(scored("unseen", problems, modes[:2]), truths)
    for name in TIANS if "tian" in options.sets else ():
        scored(name, read(name), modes[:2])
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"peak memory: {peak_mib:.0f} MiB")
    verdict(checks | {"under 1.5 GiB": peak_mib < 1536})


if __name__ == "__main__":
    main()
