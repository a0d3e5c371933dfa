"""Scores the `diagram` model on hdBPMN's val writers and on synthetic diagrams, and times it on 12-megapixel photos."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from benchmarks.runs import verdict
from unrender.api.loading import load_policy
from unrender.arrays import Array
from unrender.contracts.language import Language, Tally
from unrender.contracts.problem import Example, Problem
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Figure, Node
from unrender.languages.diagram.matching import Comparison, compare, edge_key, matched
from unrender.languages.diagram.perspective import in_picture
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.kinds import flowchart
from unrender.languages.diagram.sampling.sampler import example_of, sample
from unrender.languages.input_files import only_problem
from unrender.pictures import images
from unrender.search.solver import Solver

_PLAIN_FLOWCHARTS = ("ex00", "ex01")
"""How the file names of hdBPMN's two plain exercises begin."""
_TIMED_PICTURES = 9
_PHOTO_PIXELS = 12e6
_HUGGING = 0.8
"""The IoU of a box that hugs its outline."""
_BAD = 3
"""A result with so many wrong or missing parts is a bad one."""
_SYNTHETIC_SEED = 10**6


class Outcome(NamedTuple):
    """How one picture was read."""

    comparison: Comparison
    is_whole_in_top_5: bool
    is_exact: bool
    """The graph is whole, and each node has its true shape and a box that hugs the true one."""
    is_warned: bool
    nodes: list[tuple[Node, Node]]
    """Each found node with the true one that it matches."""
    marks: list[tuple[bool, bool]]
    """For each found node and edge: whether it is wrong, and whether it is marked as doubtful."""

    @property
    def faults(self) -> int:
        return sum(tally.extra + tally.missing for tally in self.comparison)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="hdBPMN's data folder")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--only", choices=("scores", "turned", "synthetic", "time"))
    parser.add_argument("--degrees", type=float, default=20, help="how far `turned` turns, each way in turn")
    parser.add_argument("--every", type=int, default=1, help="score only every nth picture")
    options = parser.parse_args()
    if not (readers := hdbpmn.ground_truth_readers(options.data)):
        raise SystemExit(f"{options.data} holds no picture by hdBPMN's val writers")
    language, policy = load_policy("diagram", options.model)
    solver = Solver(language.for_scoring(), policy, top=5)
    checks: dict[str, bool] = {}
    ground_truths = {path: Figure.of(readers[path]()) for path in list(readers)[:: options.every]}
    if options.only in (None, "scores", "turned"):
        upright, checks = score_hdbpmn(solver, ground_truths)
        if options.only != "scores":
            checks |= score_turned(solver, ground_truths, options.degrees, upright)
    if options.only in (None, "synthetic"):
        score_synthetic(solver, options.every)
    if options.only in (None, "time"):
        stride = max(len(readers) // _TIMED_PICTURES, 1)
        checks |= time_photos(list(readers)[::stride][:_TIMED_PICTURES], options.model)
    verdict(checks)


def score_hdbpmn(solver: Solver[Language], ground_truths: Mapping[Path, Figure]) -> tuple[Comparison, dict[str, bool]]:
    """Prints the scores on the plain flowcharts and on all the pictures, and returns the latter with the checks."""
    outcomes = {
        path: _outcome(solver, only_problem(solver.language, path, remedy="a picture holds one diagram"), ground_truth)
        for path, ground_truth in ground_truths.items()
    }
    plain = [outcome for path, outcome in outcomes.items() if path.name.startswith(_PLAIN_FLOWCHARTS)]
    _report("plain flowcharts", plain)
    total = _report("all", list(outcomes.values()))
    return total, {
        "node F1 at least 0.983": total.nodes.f1 >= 0.983,
        "edge F1 at least 0.95": total.edges.f1 >= 0.95,
        "51% of all graphs whole": statistics.mean(not outcome.faults for outcome in outcomes.values()) >= 0.51,
        "70% of the plain flowcharts whole": statistics.mean(not outcome.faults for outcome in plain) >= 0.7,
    }


def score_turned(
    solver: Solver[Language], ground_truths: Mapping[Path, Figure], degrees: float, upright: Comparison
) -> dict[str, bool]:
    outcomes = []
    for index, (path, ground_truth) in enumerate(ground_truths.items()):
        with images.opened(path) as picture:
            pixels = np.asarray(images.upright(picture).picture.convert("RGB"))
        pixels, matrix = _turned(pixels, degrees * (-1) ** index)
        outcomes.append(_outcome(solver, solver.language.convert(pixels), in_picture(ground_truth, matrix)))
    turned = _report(f"turned by {degrees:g} degrees", outcomes)
    return {
        "turning costs at most 0.03 of node F1": turned.nodes.f1 >= upright.nodes.f1 - 0.03,
        "turning costs at most 0.03 of edge F1": turned.edges.f1 >= upright.edges.f1 - 0.03,
    }


def score_synthetic(solver: Solver[Language], every: int) -> None:
    """Prints the scores on unseen samples of all kinds, and on flowcharts that are drawn by hand."""
    for name, (sampler, count) in {"synthetic": (sample, 200), "synthetic flowcharts": (_flowchart, 100)}.items():
        examples = (sampler(np.random.default_rng([_SYNTHETIC_SEED, index])) for index in range(0, count, every))
        _report(name, [_outcome(solver, example.problem, Figure.of(example.program)) for example in examples])


def time_photos(pictures: Sequence[Path], model: Path | None) -> dict[str, bool]:
    """Enlarges the pictures to the size of photos, and times the command on each alone and on all in one batch."""
    command = [sys.executable, "-m", "unrender", "solve", "--no-ocr", *(["--model", str(model)] if model else [])]
    with tempfile.TemporaryDirectory() as folder:
        photos, cold = [_save_as_photo(picture, Path(folder)) for picture in pictures], []
        for photo in photos:
            started = time.perf_counter()
            subprocess.run([*command, photo, "-o", photo.with_suffix(".tex")], check=True, capture_output=True)
            cold.append(time.perf_counter() - started)
        # The batch's first photo takes the start-up, and is not timed.
        with subprocess.Popen([*command, "--format=json", photos[-1], *photos], stdout=subprocess.PIPE) as batch:
            warm = [later - earlier for earlier, later in pairwise(time.perf_counter() for _ in batch.stdout or ())]
    mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"a photo: median {statistics.median(warm):.2f} s, slowest {max(warm):.2f} s of {len(warm)}")
    print(f"cold start: median {statistics.median(cold):.2f} s, slowest {max(cold):.2f} s; peak memory {mib:.0f} MiB")
    return {
        "median under 3 s a photo, start-up aside": statistics.median(warm) < 3,
        "median under 3 s from a cold start": statistics.median(cold) < 3,
        "under 1.5 GiB": mib < 1536,
    }


def _flowchart(rng: np.random.Generator) -> Example:
    draft = Draft(RandomSource(int(rng.integers(2**63))))
    draft.by_hand = True
    flowchart.lay_out(draft)
    draft.demote_lone_texts()
    return example_of(draft, rng)


def _outcome(solver: Solver[Language], problem: Problem, truth: Figure) -> Outcome:
    answers = solver.solve(problem)
    best, found = answers[0], Figure.of(answers[0].program)
    comparisons, true_ids = [compare(Figure.of(answer.program), truth) for answer in answers], matched(found, truth)
    nodes = [(found.nodes[key], truth.nodes[true]) for key, true in true_ids.items() if not truth.nodes[true].doubtful]
    true_edges = set(map(edge_key, truth.edges))
    marks = [(node.id not in true_ids, node.doubtful) for node in found.nodes.values()]
    marks += [(edge_key(edge, true_ids) not in true_edges, edge.doubtful) for edge in found.edges]
    is_exact = comparisons[0].is_whole and all(a.shape == b.shape and a.box.iou(b.box) >= _HUGGING for a, b in nodes)
    is_warned = bool(best.warning) or best.partial or best.fit < solver.language.min_fit
    return Outcome(comparisons[0], any(each.is_whole for each in comparisons), is_exact, is_warned, nodes, marks)


def _report(name: str, outcomes: Sequence[Outcome]) -> Comparison:
    """Prints the scores, and returns the total."""
    total = _total([outcome.comparison for outcome in outcomes])
    whole, bad = [each for each in outcomes if not each.faults], [each for each in outcomes if each.faults >= _BAD]
    nodes, marks = (
        [pair for each in outcomes for pair in each.nodes],
        [pair for each in outcomes for pair in each.marks],
    )
    print(
        f"{name}: node F1 {total.nodes.f1:.3f}, edge F1 {total.edges.f1:.3f}, whole {len(whole)} of {len(outcomes)}, "
        f"top-5 {sum(each.is_whole_in_top_5 for each in outcomes)}, exact {sum(each.is_exact for each in outcomes)}\n"
        f"  nodes with the right shape {_share(a.shape == b.shape for a, b in nodes)}, "
        f"with IoU {_HUGGING} {_share(a.box.iou(b.box) >= _HUGGING for a, b in nodes)}\n"
        f"  warned: bad {_share(each.is_warned for each in bad)}, whole {_share(each.is_warned for each in whole)}; "
        f"marked: wrong parts {_share(is_marked for is_wrong, is_marked in marks if is_wrong)}, "
        f"right parts {_share(is_marked for is_wrong, is_marked in marks if not is_wrong)}",
        flush=True,
    )
    return total


def _share(answers: Iterable[bool]) -> str:
    counts = Counter(answers)
    return f"{counts[True]} of {counts.total()}"


def _total(comparisons: Sequence[Comparison]) -> Comparison:
    return Comparison(
        nodes=reduce(Tally.plus, (comparison.nodes for comparison in comparisons)),
        edges=reduce(Tally.plus, (comparison.edges for comparison in comparisons)),
    )


def _turned(pixels: Array, degrees: float) -> tuple[Array, Array]:
    """The whole picture turned on paper of its median colour, and the matrix [3, 3] that moves its points."""
    rows, columns = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    corners = np.array([(0, 0), (columns, 0), (0, rows), (columns, rows)]) @ matrix[:, :2].T
    matrix[:, 2] = -corners.min(0)
    size, paper = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist(), np.median(pixels[::8, ::8], axis=(0, 1))
    turned = cv2.warpAffine(pixels, matrix, size, flags=cv2.INTER_CUBIC, borderValue=paper.tolist())
    return turned, np.vstack([matrix, (0, 0, 1)])


def _save_as_photo(picture: Path, folder: Path) -> Path:
    photo = folder / f"{picture.stem}.jpg"
    with Image.open(picture) as image:
        scale = (_PHOTO_PIXELS / image.width / image.height) ** 0.5
        image.convert("RGB").resize((round(image.width * scale), round(image.height * scale))).save(photo, quality=92)
    return photo


if __name__ == "__main__":
    main()
