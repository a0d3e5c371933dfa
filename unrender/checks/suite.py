"""All the checks, in order."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

from unrender.checks import pictures, programs, refining, worker
from unrender.checks.samples import Samples, draw_samples
from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.errors import UnrenderError

_SENDING = "the language survives being sent to a worker"


class CheckResult(NamedTuple):
    title: str
    verdict: Literal["ok", "warning", "FAILED", "skipped"]
    detail: str = ""


def run_checks(samples: Samples) -> Iterator[CheckResult]:
    """A check is skipped where an earlier failure would only show again."""
    stages: list[dict[str, Callable[[], str | None]]] = [
        {"sampled calls obey the grammar": partial(samples.check_all, programs.grammar_fault)},
        {"execute is repeatable and leaves `start` alone": partial(samples.check_all, programs.execute_fault)},
        {
            "sampling is seeded and repeatable": partial(programs.repeatable, samples),
            "programs print and parse back": partial(samples.check_all, programs.text_fault),
            "a sample's program fits its target": partial(programs.fitting, samples),
            "the guided search reaches the end": partial(samples.check_all, programs.search_fault),
            "traces survive the codec": partial(samples.check_all, programs.codec_fault),
            "targets and results can be shown": partial(pictures.showable, samples),
            "refining and tidying keep a program sound": partial(refining.sound, samples),
        },
        {
            _SENDING: partial(worker.survives_sending, samples),
            "the network overfits one batch": partial(_overfits, samples),
        },
    ]
    failed = False
    for stage in stages:
        skip = failed
        for title, check in stage.items():
            yield (outcome := CheckResult(title, "skipped") if skip else _outcome(samples.language, title, check))
            failed |= outcome.verdict == "FAILED"


def require_trainable(language: Language, model_keys: Mapping[str, Any]) -> None:
    """Refuses, before a run starts, what would break its first step."""
    from unrender.checks.learning import batch_of
    from unrender.models.network import build_network

    samples = draw_samples(language)
    samples.check_all(programs.grammar_fault)
    with blaming(language, "its first batch", passing=UnrenderError):
        batch_of(build_network(language, model_keys), samples)


def _outcome(language: Language, title: str, check: Callable[[], str | None]) -> CheckResult:
    try:
        with blaming(language, "this check", passing=UnrenderError):
            detail = check() or ""
    except UnrenderError as error:
        return CheckResult(title, "FAILED", str(error))
    return CheckResult(title, "warning" if detail and title == _SENDING else "ok", detail)


def _overfits(samples: Samples) -> str:
    from unrender.checks.learning import overfits  # torch takes seconds to import

    return overfits(samples)
