"""Scores the `diagram` model on hdBPMN's val writers and on synthetic diagrams, and times it on 12-megapixel photos."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import reduce
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from benchmarks.runs import verdict
from unrender.api.loading import load_policy
from unrender.contracts.language import Tally
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.grammar import SHAPES, STYLES
from unrender.languages.diagram.matching import Comparison, compare, matched
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.diagram.sampling.sampler import sample
from unrender.search.solver import Solver

_PLAIN = ("ex00", "ex01")
_TIMED = 9
_SYNTHETIC, _UNSEEN = 200, 10**6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="hdBPMN's data folder")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--only", choices=("scores", "synthetic", "time"))
    options = parser.parse_args()
    if not (labels := hdbpmn.labels(options.data)):
        raise SystemExit(f"{options.data} holds no picture by hdBPMN's val writers")
    bars: dict[str, bool] = {}
    if options.only in (None, "scores"):
        bars |= scores({path: Figure.of(label()) for path, label in labels.items()}, options.model)
    if options.only in (None, "synthetic"):
        synthetic(options.model)
    if options.only in (None, "time"):
        bars |= timing(list(labels)[:: max(len(labels) // _TIMED, 1)][:_TIMED], options.model)
    verdict(bars)


def scores(truths: dict[Path, Figure], model: Path | None) -> dict[str, bool]:
    language, policy = load_policy("diagram", model)
    torch.set_num_threads(1)
    results: dict[Path, list[Comparison]] = {}
    for path, true in truths.items():
        (problem,) = language.read(path)
        assert not isinstance(problem, Exception)
        results[path] = [
            compare(Figure.of(each.program), true) for each in Solver(language, policy, top=5).solve(problem)
        ]
    shares = {}
    for name, prefixes in (("plain flowcharts", _PLAIN), ("all", ("",))):
        rows = [each for path, each in results.items() if path.name.startswith(prefixes)]
        nodes, edges = (reduce(Tally.plus, kind) for kind in zip(*(each[0] for each in rows), strict=True))
        first, any_of = (sum(any(each.is_whole for each in row[:count]) for row in rows) for count in (1, 5))
        shares[name] = first / len(rows)
        print(f"{name}: node F1 {nodes.f1:.3f}, edge F1 {edges.f1:.3f}, whole {first} of {len(rows)}, top-5 {any_of}")
    return {
        "node F1 at least 0.97": nodes.f1 >= 0.97,
        "edge F1 at least 0.93": edges.f1 >= 0.93,
        "35% of all graphs whole": shares["all"] >= 0.35,
        "70% of the plain flowcharts whole": shares["plain flowcharts"] >= 0.7,
    }


def synthetic(model: Path | None) -> None:
    """With the share of each shape and style that is told right, among the nodes that are found."""
    language, policy = load_policy("diagram", model)
    torch.set_num_threads(1)
    comparisons, told = [], defaultdict(list)
    for index in range(_SYNTHETIC):
        example = sample(np.random.default_rng([_UNSEEN, index]))
        found = Figure.of(Solver(language.for_scoring(), policy).solve(example.problem)[0].program)
        true = Figure.of(example.program)
        comparisons.append(compare(found, true))
        for own, wanted in ((found.nodes[a], true.nodes[b]) for a, b in matched(found, true).items()):
            told[wanted.shape].append(own.shape == wanted.shape)
            told[wanted.style].append(own.style == wanted.style)
    nodes, edges = (reduce(Tally.plus, kind) for kind in zip(*comparisons, strict=True))
    whole = sum(each.is_whole for each in comparisons)
    print(f"synthetic: node F1 {nodes.f1:.3f}, edge F1 {edges.f1:.3f}, whole {whole} of {_SYNTHETIC}")
    print(", ".join(f"{kind} {sum(told[kind])} of {len(told[kind])}" for kind in (*SHAPES, *STYLES)))


def timing(pictures: list[Path], model: Path | None) -> dict[str, bool]:
    """Each picture is enlarged to a JPEG of 12 megapixels, and solved by the command."""
    command = [sys.executable, "-m", "unrender", "solve", "--no-ocr", *(["--model", str(model)] if model else [])]
    with tempfile.TemporaryDirectory() as folder:
        photos, cold = [Path(folder, f"{each.stem}.jpg") for each in pictures], []
        for picture, photo in zip(pictures, photos, strict=True):
            with Image.open(picture) as small:
                scale = (12e6 / small.width / small.height) ** 0.5
                small.convert("RGB").resize((round(small.width * scale), round(small.height * scale))).save(
                    photo, quality=92
                )
            started = time.perf_counter()
            subprocess.run([*command, photo, "-o", photo.with_suffix(".tex")], check=True, capture_output=True)
            cold.append(time.perf_counter() - started)
        with subprocess.Popen([*command, "--format=json", photos[-1], *photos], stdout=subprocess.PIPE) as batch:
            each = [b - a for a, b in pairwise(time.perf_counter() for _ in batch.stdout or ())]
    mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"a photo: median {statistics.median(each):.2f} s, slowest {max(each):.2f} s of {len(each)}")
    print(f"cold start: median {statistics.median(cold):.2f} s, slowest {max(cold):.2f} s; peak memory {mib:.0f} MiB")
    return {
        "median under 3 s a photo, start-up aside": statistics.median(each) < 3,
        "median under 3 s from a cold start": statistics.median(cold) < 3,
        "under 1.5 GiB": mib < 1536,
    }


if __name__ == "__main__":
    main()
