"""Scores the `diagram` model on hdBPMN's val writers and on synthetic diagrams, and times it on 12-megapixel photos."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from benchmarks.runs import verdict
from unrender.api.loading import load_policy
from unrender.arrays import Array
from unrender.contracts.language import Tally
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.grammar import SHAPES, STYLES
from unrender.languages.diagram.matching import Comparison, compare, matched
from unrender.languages.diagram.perspective import in_picture
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.diagram.sampling.sampler import sample
from unrender.languages.input_files import only_problem
from unrender.pictures import images
from unrender.search.solver import Solver

_PLAIN_FLOWCHARTS = ("ex00", "ex01")
"""How the file names of hdBPMN's two plain exercises begin."""
_TIMED_PICTURES = 9
_PHOTO_PIXELS = 12e6
_SYNTHETIC_DIAGRAMS = 200
_SYNTHETIC_SEED = 10**6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="hdBPMN's data folder")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--only", choices=("scores", "turned", "synthetic", "time"))
    parser.add_argument(
        "--degrees", type=float, default=20, help="how far `turned` turns the pictures, each way in turn"
    )
    parser.add_argument("--every", type=int, default=1, help="score only every nth picture")
    options = parser.parse_args()
    if not (readers := hdbpmn.ground_truth_readers(options.data)):
        raise SystemExit(f"{options.data} holds no picture by hdBPMN's val writers")
    torch.set_num_threads(1)
    checks: dict[str, bool] = {}
    ground_truths = {path: Figure.of(readers[path]()) for path in list(readers)[:: options.every]}
    if options.only in (None, "scores"):
        checks |= score_hdbpmn(ground_truths, options.model)
    if options.only in (None, "turned"):
        checks |= score_turned(ground_truths, options.model, options.degrees)
    if options.only in (None, "synthetic"):
        score_synthetic(options.model)
    if options.only in (None, "time"):
        stride = max(len(readers) // _TIMED_PICTURES, 1)
        checks |= time_photos(list(readers)[::stride][:_TIMED_PICTURES], options.model)
    verdict(checks)


def score_hdbpmn(ground_truths: Mapping[Path, Figure], model: Path | None) -> dict[str, bool]:
    """Prints the scores on the plain flowcharts and on all the pictures, and returns the checks."""
    language, policy = load_policy("diagram", model)
    solver = Solver(language, policy, top=5)
    comparisons = {}
    for path, ground_truth in ground_truths.items():
        answers = solver.solve(only_problem(language, path, remedy="hdBPMN has one diagram in a picture"))
        comparisons[path] = [compare(Figure.of(answer.program), ground_truth) for answer in answers]
    plain = [by_rank for path, by_rank in comparisons.items() if path.name.startswith(_PLAIN_FLOWCHARTS)]
    _, plain_whole_share = _report("plain flowcharts", plain)
    total, whole_share = _report("all", list(comparisons.values()))
    return {
        "node F1 at least 0.97": total.nodes.f1 >= 0.97,
        "edge F1 at least 0.93": total.edges.f1 >= 0.93,
        "35% of all graphs whole": whole_share >= 0.35,
        "70% of the plain flowcharts whole": plain_whole_share >= 0.7,
    }


def score_turned(ground_truths: Mapping[Path, Figure], model: Path | None, degrees: float) -> dict[str, bool]:
    """Prints the scores on the pictures as they are and turned. A true box becomes the bounds of its turned outline."""
    language, policy = load_policy("diagram", model)
    solver = Solver(language.for_scoring(), policy)

    def compared(pixels: Array, ground_truth: Figure) -> list[Comparison]:
        return [compare(Figure.of(solver.solve(language.convert(pixels))[0].program), ground_truth)]

    upright, turned = [], []
    for index, (path, ground_truth) in enumerate(ground_truths.items()):
        with images.opened(path) as picture:
            pixels = np.asarray(images.upright(picture).picture.convert("RGB"))
        upright.append(compared(pixels, ground_truth))
        pixels, matrix = _turned(pixels, degrees * (-1) ** index)
        turned.append(compared(pixels, in_picture(ground_truth, matrix)))
    (before, _), (after, _) = _report("upright", upright), _report(f"turned by {degrees:g} degrees", turned)
    return {
        "turning costs at most 0.03 of node F1": after.nodes.f1 >= before.nodes.f1 - 0.03,
        "turning costs at most 0.03 of edge F1": after.edges.f1 >= before.edges.f1 - 0.03,
    }


def score_synthetic(model: Path | None) -> None:
    """Prints the scores on unseen samples, and how often each shape and style is right among the nodes found."""
    language, policy = load_policy("diagram", model)
    solver = Solver(language.for_scoring(), policy)
    comparisons, is_right = [], defaultdict(list)
    for index in range(_SYNTHETIC_DIAGRAMS):
        example = sample(np.random.default_rng([_SYNTHETIC_SEED, index]))
        found, ground_truth = Figure.of(solver.solve(example.problem)[0].program), Figure.of(example.program)
        comparisons.append(compare(found, ground_truth))
        for found_id, true_id in matched(found, ground_truth).items():
            found_node, true_node = found.nodes[found_id], ground_truth.nodes[true_id]
            is_right[true_node.shape].append(found_node.shape == true_node.shape)
            is_right[true_node.style].append(found_node.style == true_node.style)
    total, whole = _total(comparisons), sum(comparison.is_whole for comparison in comparisons)
    print(f"synthetic: node F1 {total.nodes.f1:.3f}, edge F1 {total.edges.f1:.3f}, whole {whole} of {len(comparisons)}")
    print(", ".join(f"{kind} {sum(is_right[kind])} of {len(is_right[kind])}" for kind in (*SHAPES, *STYLES)))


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


def _report(name: str, pictures: Sequence[Sequence[Comparison]]) -> tuple[Comparison, float]:
    """Prints one line about pictures, each given as the comparisons of its answers, best first.

    Returns the total of the best answers, and the share of them in which the whole graph is right.
    """
    best = [by_rank[0] for by_rank in pictures]
    total, whole = _total(best), sum(comparison.is_whole for comparison in best)
    whole_in_top_5 = sum(any(comparison.is_whole for comparison in by_rank) for by_rank in pictures)
    print(
        f"{name}: node F1 {total.nodes.f1:.3f}, edge F1 {total.edges.f1:.3f}, "
        f"whole {whole} of {len(pictures)}, top-5 {whole_in_top_5}"
    )
    return total, whole / len(pictures)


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
