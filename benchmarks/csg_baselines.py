"""Two ways to solve the pictures of examples/csg.py with no network, at a given CPU time and length.

    python -m benchmarks.csg_baselines FOLDER --seconds 0.3

They use the language's own shapes, fit and refiner, so an evaluation costs them no more than it costs the solver.
"""

import argparse
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from time import process_time
from typing import Any

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Problem
from unrender.files import files_in
from unrender.languages.input_files import only_problem
from unrender.languages.registry import load_language
from unrender.program.statements import Call, Program
from unrender.program.tuning import tune

CSG = Path(__file__).parents[1] / "examples" / "csg.py"
_PROBE_TRIALS = 100
_GREEDY_SHARE = 0.6
"""Of greedy search's time, this share goes to choosing calls, and the rest to refining them all together."""
_PROPOSING_SHARE = 0.4
"""Of the time for one call, this share goes to scoring proposals, and the rest to refining the best."""


def refiner_alone(language: Language, problem: Problem, seconds: float, length: int, seed: int = 0) -> Program:
    """Refines the best of many sampled programs of that length, for which it takes a tenth of the time."""
    started, rng = process_time(), np.random.default_rng(seed)
    starts: list[Program] = []
    while not starts or process_time() < started + seconds / 10:
        calls: Program = ()
        while len(calls) < length:
            calls += language.sample(rng).program
        starts.append(calls[:length])
    fits = language.fits(problem, starts)
    return _refined(language, problem, starts[fits.index(max(fits))], started + seconds)


def greedy_search(language: Language, problem: Problem, seconds: float, length: int, seed: int = 0) -> Program:
    """Adds the call that raises the fit most, again and again, and then refines the whole program.

    Calls are proposed from the regions that are still wrong, and the best one is refined before the next is chosen.
    """
    started, rng = process_time(), np.random.default_rng(seed)
    program: Program = ()
    for step in range(length):
        now, deadline = process_time(), started + seconds * _GREEDY_SHARE * (step + 1) / length
        rest = Problem(problem.target, canvas := language.execute(language.grammar.unroll(program)))
        if np.array_equal(canvas, problem.target):
            break
        scored = []
        for call in _proposals(problem.target, canvas, rng):
            scored.append((language.fits(rest, [(call,)])[0], call))
            if process_time() > now + _PROPOSING_SHARE * (deadline - now):
                break
        program += _refined(language, rest, (max(scored)[1],), deadline)
    return _refined(language, problem, program, started + seconds)


BASELINES: dict[str, Callable[[Language, Problem, float, int], Program]] = {
    "refiner alone": refiner_alone,
    "greedy search": greedy_search,
}


def _refined(language: Language, problem: Problem, program: Program, deadline: float) -> Program:
    """Runs the language's refiner until the deadline, with as many trials as the speed of the first few allows."""

    def fit(candidate: Program) -> float:
        return language.fits(problem, [candidate])[0]

    started, trials = process_time(), _PROBE_TRIALS // (5 if len(program) == 1 else 1)
    probed = tune(program, language.grammar, fit, trials)
    trials = int(trials * (deadline - (now := process_time())) / max(now - started, 1e-6))
    return tune(probed if len(probed) == len(program) else program, language.grammar, fit, max(trials, 0), seed=1)


def _proposals(target: Array, canvas: Array, rng: np.random.Generator) -> Iterator[Call]:
    """First the bounds of the largest wrong regions, and then shapes between random pixels of one region, for ever."""
    regions: list[tuple[str, Array, Array]] = []
    for op, wrong in (("add", target > canvas), ("cut", canvas > target)):
        count, labels, sizes, _ = cv2.connectedComponentsWithStats(wrong.astype(np.uint8), connectivity=4)
        depths = cv2.distanceTransform(wrong.astype(np.uint8), cv2.DIST_L2, 3)
        largest = 1 + np.argsort(-sizes[1:count, cv2.CC_STAT_AREA])[:4]
        regions += [(op, np.argwhere(labels == label)[:, ::-1], depths) for label in largest]
    regions.sort(key=lambda region: -len(region[1]))
    for op, pixels, _ in regions[:4]:
        bounds = (*pixels.min(0).tolist(), *pixels.max(0).tolist(), op)
        yield from (Call("box", (*bounds, 0.0)), Call("ellipse", bounds), Call("box", (*bounds, 0.3)))
    shares = np.cumsum([len(pixels) for _, pixels, _ in regions])
    while True:
        for region, first, second, kind in rng.random((64, 4)).tolist():
            op, pixels, depths = regions[int(shares.searchsorted(region * shares[-1]))]
            ends: Any = pixels[int(first * len(pixels))].tolist() + pixels[int(second * len(pixels))].tolist()
            x1, y1, x2, y2 = ends
            if kind < 0.65:
                depth = max(depths[y1, x1], depths[y2, x2], depths[(y1 + y2) // 2, (x1 + x2) // 2])
                yield Call("stroke", (*ends, op, float(min(max(round(2 * depth), 2), 20))))
            else:
                corners = (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2), op)
                yield Call("box", (*corners, 0.0)) if kind < 0.85 else Call("ellipse", corners)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=0.3, help="CPU time for each picture")
    parser.add_argument("--length", type=int, help="the most calls; by default the language's limit")
    parser.add_argument("--every", type=int, default=1, help="take every Nth picture")
    arguments, language = parser.parse_args(), load_language(CSG)
    cv2.setNumThreads(1)
    paths = files_in(arguments.folder, language.suffixes)[:: arguments.every]
    problems = [only_problem(language, path) for path in paths]
    for name, solve in BASELINES.items():
        started, length = process_time(), arguments.length or language.max_statements
        programs = [solve(language, problem, arguments.seconds, length) for problem in problems]
        seconds = (process_time() - started) / len(problems)
        fit = statistics.mean(language.fits(a, [b])[0] for a, b in zip(problems, programs, strict=True))
        calls = statistics.mean(map(len, programs))
        print(f"{name}: IoU {fit:.3f} on {len(problems)} pictures, with {calls:.1f} calls and {seconds:.3f} s each")


if __name__ == "__main__":
    main()
