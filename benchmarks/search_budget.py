"""Scores the shipped weights on the unseen synthetic scenes that have many calls, at each budget of simulations."""

import argparse
import itertools
import statistics
from pathlib import Path

from benchmarks.runs import verdict
from unrender.cli.loading import load_on_one_thread
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import TOP_KS, Scores
from unrender.search.solver import Solver


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--min-calls", type=int, default=15)
    parser.add_argument("--simulations", type=int, nargs="+", default=[1, 4, 16, 64])
    options = parser.parse_args()
    language, policy = load_on_one_thread(None, options.model, {})
    unseen = (unseen_example(language, number) for number in itertools.count())
    long = (example for example in unseen if len(example.program) >= options.min_calls)
    examples = list(itertools.islice(long, options.scenes))
    print("| simulations | top-1 | top-10 | top-100 | median seconds |\n|---|---|---|---|---|")
    top_1_counts = []
    for simulations in options.simulations:
        solver, scores = Solver(language, policy, simulations=simulations), Scores()
        for example in examples:
            scores.add(solver, example)
        shares = " | ".join(f"{scores.within(k) / len(examples):.1%}" for k in TOP_KS)
        print(f"| {simulations} | {shares} | {statistics.median(scores.seconds):.2f} |", flush=True)
        top_1_counts.append(scores.within(1))
    rises = top_1_counts == sorted(top_1_counts) and top_1_counts[0] < top_1_counts[-1]
    verdict({"top-1 rises with simulations": rises})


if __name__ == "__main__":
    main()
