"""Puts a line of metrics into words, for the progress display and for each worker's log and process title."""

from unrender.actors.backends.backend import Role
from unrender.actors.metrics.bottleneck import Bottleneck
from unrender.actors.metrics.jsonl import MetricsLine

_UNITS = {"learner": "states", "explorer": "traces", "evaluator": "problems"}


def loss_fields(line: MetricsLine) -> list[str]:
    """The loss, and the mean accuracy of the heads. Like the other functions, it leaves out what is not known."""
    fields = [f"loss {line['loss']:.3f}"] if "loss" in line else []
    if accuracies := line.get("head_accuracy", {}).values():
        fields.append(f"accuracy {sum(accuracies) / len(accuracies):.1%}")
    return fields


def score_fields(line: MetricsLine, every_measure: bool = False) -> list[str]:
    """The newest score, with the step that was scored. By default it has only the main measure of each set."""
    measures_by_data: dict[str, list[str]] = {}
    for key, value in line.get("score", {}).items():
        data, name = key.split(".", 1)
        text = f"solved {value:.0%}" if name == "solve_rate" else f"{name.replace('_', ' ')} {value:.3f}"
        measures_by_data.setdefault(data, []).append(text)
    sets = [
        ("" if data == "synthetic" else f"{data} ") + ", ".join(measures if every_measure else measures[:1])
        for data, measures in measures_by_data.items()
    ]
    return [f"{'; '.join(sets)} at step {line['scored_step']}"] if sets else []


def adaptation_fields(line: MetricsLine) -> list[str]:
    if not (inputs := line.get("adapt_inputs")):
        return []
    fit = f"mean best fit {line['adapt_best_fit']:.3f}, " if "adapt_best_fit" in line else ""
    skipped = f", {inputs['skipped']:,} skipped" if inputs["skipped"] else ""
    return [f"{fit}{inputs['tried']:,} of {inputs['all']:,} inputs tried{skipped}"]


def bottleneck_fields(bottleneck: Bottleneck | None) -> list[str]:
    return [f"bottleneck: {bottleneck.role}; raise {bottleneck.key}"] if bottleneck else []


def worker_fields(role: Role, index: int, line: MetricsLine) -> list[str]:
    """Where that worker stands. The most telling field is first, since a process title may be cut short."""
    if role == "learner":
        return _learner_fields(line)
    if role == "explorer":
        return _explorer_fields(str(index), line)
    if role == "shard":
        return _shard_fields(str(index), line)
    return score_fields(line, every_measure=True) or ["no score yet"]


def speed_field(role: Role, line: MetricsLine) -> str:
    """The throughput of all the role's workers, and how much they wait."""
    throughput = line["throughput"][role]
    text = f"{throughput:.{0 if throughput >= 10 else 1}f} {_UNITS[role]}/s, waiting {line['wait_share'][role]:.0%}"
    if role == "learner":
        waits = line["learner_wait_share"]
        return f"{text} ({waits['batches']:.0%} for batches, {waits['traces']:.0%} for traces)"
    return f"all explorers: {text}" if role == "explorer" else text


def _learner_fields(line: MetricsLine) -> list[str]:
    fields = [f"step {line['step']}", *loss_fields(line), *score_fields(line), *adaptation_fields(line)]
    if restarts := [f"{role} {count}" for role, count in line["restarts_total"].items() if count]:
        fields.append(f"restarts: {', '.join(restarts)}")
    return fields


def _explorer_fields(index: str, line: MetricsLine) -> list[str]:
    fields = [f"{line.get('explorer_traces_total', {}).get(index, 0):,} traces"]
    if (step := line.get("explorer_weights_step", {}).get(index)) is not None:
        fields.append(f"weights of step {step}, {max(0, line['step'] - step)} steps old")
    return [*fields, *adaptation_fields(line)]


def _shard_fields(index: str, line: MetricsLine) -> list[str]:
    if not line.get("replay_up", {}).get(index):
        return ["not polled yet"]
    fill, traces, size = (line[name][index] for name in ("replay_fill", "replay_traces", "replay_bytes"))
    return [f"{fill:.1%} full", f"{traces:,} traces", f"{size / 2**20:.1f} MiB"]
