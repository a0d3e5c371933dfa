"""Prints what a refactoring must not change: seeded samples, losses and weights, and answers in every format.

Run it before and after, on one machine, and compare the two outputs with `diff`. It goes through the commands and the
documented members of a language, so `PYTHONPATH=OTHER_CLONE python -P benchmarks/fingerprint.py` measures another
clone.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

import unrender
from unrender.languages.registry import load_language

_EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
_INPUTS = {
    "drawing": "sketch.png",
    "grid": "grids/pair.json",
    "shape": "chair.obj",
    "diagram": "diagrams/flowchart.jpg",
}
_SHORT_RUN = (
    "mode=serial",
    "schedule={steps: 8, warmup_steps: 2}",
    "learner={batch_size: 4, steps_per_call: 2, threads: 1}",
    "replay.min_traces=8",
    "explorers={count: 1, traces_per_call: 4, max_weight_age_steps: 2, network_share: 0.3}",
    "evaluator.problems=0",
    "metrics={port: 0, interval_seconds: 3600}",  # so that one line holds the mean loss of all the steps
)


def _digest(value: object) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()[:12]


def _samples(name: str) -> Iterator[str]:
    language = load_language(name)
    for seed in range(40):
        problem, program = language.sample(np.random.default_rng(seed))
        yield f"sample {seed}: target {_digest(problem.target.tobytes())}, program {_digest(program)}"
        if seed < 6:
            calls = language.grammar.unroll(program)
            views = language.picture(problem), language.overlay(problem, calls), language.preview(problem, calls, 100)
            written = {form: _digest(write(program, problem)) for form, write in language.writers.items()}
            yield f"  fit {language.fits(problem, [program])}, views {[*map(_digest, views)]}, files {written}"


def _answers(name: str) -> Iterator[str]:
    language = load_language(name)
    sources: list[Any] = [_EXAMPLES / _INPUTS[name]]
    for seed in range(100, 104):
        problem = language.sample_for_test(np.random.default_rng(seed)).problem
        if problem.start is None:
            sources.append(problem.target)
        else:
            sources.append({"input": problem.start, "output": problem.target})
    settings: list[dict[str, Any]] = [
        {"top": 5},
        {"tune": False, "search": "beam", "simulations": 2, "max_statements": 3},
    ]
    for number, source in enumerate(sources):
        for options in settings:
            with warnings.catch_warnings(action="ignore"):
                result = unrender.solve(source, language=name, ocr=number == 0, **options)
            programs = [(_digest(found.text), found.fit, found.partial) for found in result.programs]
            yield f"answer {number} {options}: {programs}, files {_digest([*map(result.to, language.writers)])}"


def _training(name: str) -> Iterator[str]:
    shipped = files("unrender.models") / "weights" / f"{name}.safetensors"
    for start, init in {"random": [], "shipped": ["--init", str(shipped)]}.items():
        with tempfile.TemporaryDirectory() as folder:
            command, run, model = (
                [sys.executable, "-P", "-m", "unrender"],
                f"{folder}/run",
                f"{folder}/model.safetensors",
            )
            train = ["train", "--cluster=local.yaml", "--language", name, "--run-dir", run, *init]
            for arguments in ([*train, *(f"--set={key}" for key in _SHORT_RUN)], ["export", run, "-o", model]):
                if (done := subprocess.run([*command, *arguments], capture_output=True, text=True)).returncode:
                    sys.exit(done.stderr)
            last = json.loads(Path(run, "metrics.jsonl").read_text().splitlines()[-1])
            weights = [(key, array.tobytes()) for key, array in sorted(safetensors.numpy.load_file(model).items())]
            losses = {key: value for key, value in sorted(last.items()) if "loss" in key}
            yield f"8 steps from {start} weights: weights {_digest(weights)}, {losses}"


def main() -> None:
    parts = {"samples": _samples, "answers": _answers, "training": _training}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", action="append", choices=list(_INPUTS))
    parser.add_argument("--part", action="append", choices=list(parts))
    options = parser.parse_args()
    for name in options.language or _INPUTS:
        for part in options.part or parts:
            for line in parts[part](name):
                print(name, line, flush=True)


if __name__ == "__main__":
    main()
