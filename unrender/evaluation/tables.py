"""A comparison as tables for a person, which the terminal and the report both show. A table is a list of rows."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from string import ascii_uppercase
from typing import TypeAlias

from unrender.contracts.language import Scoring, Tally
from unrender.evaluation.comparison import Comparison, ModelRecord, ScoredModel
from unrender.evaluation.intervals import CONFIDENCE, Estimate
from unrender.evaluation.scoring import TOP_KS, Result, Scores

Table: TypeAlias = list[list[str]]

_INTERVAL = f"{CONFIDENCE:.0%} interval"
_MIN_NAME_WIDTH = 11


def as_text(comparison: Comparison) -> str:
    """The scores come last, where a terminal still shows them."""
    blocks = [_in_columns(problems_table(comparison), "  ")]
    setup, scores = setup_table(comparison), scores_table(comparison)
    if comparison.models[1:]:
        return "\n\n".join([*blocks, _in_columns(setup, " "), _in_columns(scores, "   ")])
    missed = comparison.missed(comparison.models[0])
    return "\n\n".join([*blocks, _in_columns(setup + scores + ([["missed", " ".join(missed)]] if missed else []), " ")])


def model_names(count: int) -> list[str]:
    """Short names for the columns: A, B and so on. A single model needs none."""
    if count == 1:
        return [""]
    return [ascii_uppercase[index] if count <= len(ascii_uppercase) else f"#{index + 1}" for index in range(count)]


def verdict(result: Result) -> str:
    if result.label_statements is None:
        return ""
    return "right" if result.rank == 1 else f"wrong (answer {result.rank} is right)" if result.rank else "wrong"


def setup_table(comparison: Comparison) -> Table:
    """What was scored, and how."""
    solver, models, budgets = comparison.solver, comparison.models, comparison.budgets
    names = model_names(len(models))
    rows = [[f"model {name}".strip(), _described(model.record)] for name, model in zip(names, models, strict=True)]
    budget = " to ".join(map(str, sorted({min(budgets), max(budgets)})))
    search = [solver.search, f"{budget} simulation{'' if budget == '1' else 's'}"]
    search += ["with the refiner" if solver.tune else "no refiner"]
    search += [] if solver.value else ["no value"]
    search += [f"at most {solver.max_statements} statements"] if solver.max_statements else []
    source = f"from {comparison.data}" if comparison.data else "unseen synthetic"
    problems = f"{len(models[0].scores.results)} {source}, {solver.language.name} language"
    return [*rows, ["search", ", ".join(search)], ["problems", problems]]


def scores_table(comparison: Comparison) -> Table:
    """A row for each measure. Several models get a column each, and one for each difference from the first."""
    first, *others = comparison.models
    if not others:
        return [list(row) for row in _single_rows(first).items()]
    names = model_names(len(comparison.models))
    columns = {
        name: {key: _with_bounds(key, found) for key, found in model.estimates().items()} | _costs(model.scores)
        for name, model in zip(names, comparison.models, strict=True)
    }
    for name, model in zip(names[1:], others, strict=True):
        cells = {key: _as_difference(key, found) for key, found in model.differences(first).items()}
        columns[f"{name} - {names[0]}"] = cells
    rows = [[_title(key), *(cells.get(key, "") for cells in columns.values())] for key in columns[names[0]]]
    return [["", *columns], *rows, [f"In brackets, {_INTERVAL}s. A * marks a difference whose interval leaves out 0."]]


def problems_table(comparison: Comparison) -> Table:
    """A row for each problem, under a row of headings."""
    models = comparison.models
    columns = {"problem": [result.name for result in models[0].scores.results]}
    for name, model in zip(model_names(len(models)), models, strict=True):
        columns |= {f"{name} {heading}".strip(): cells for heading, cells in _result_columns(model.scores).items()}
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _result_columns(scores: Scores) -> dict[str, list[str]]:
    results = scores.results
    columns = {"answer": list(map(verdict, results))} if scores.labelled else {}
    for kind in scores.tallies:
        columns[f"{kind}_f1"] = [f"{result.tallies.get(kind, Tally()).f1:.3f}" for result in results]
    return columns | {
        "fit": [f"{result.fit:.3f}" for result in results],
        "length": [str(result.statements) for result in results],
    }


def _described(record: ModelRecord) -> str:
    facts = {"step": record.step, "run": record.run, "seed": record.seed, "Unrender": record.version}
    return ", ".join([record.path, *(f"{name} {value}" for name, value in facts.items() if value is not None)])


def _single_rows(model: ScoredModel) -> dict[str, str]:
    scores, language = model.scores, model.solver.language
    intervals = {key: f", {_INTERVAL} {_bounds(key, found)}" for key, found in model.estimates().items()}
    rows = _labelled_rows(scores, language, intervals) if scores.labelled else _rows_by_file(scores)
    return rows | {
        "mean fit": f"{scores.summary()['mean_fit']:.3f} {intervals['mean_fit'].removeprefix(',')}",
        "median time": _costs(scores)["median time"],
    }


def _labelled_rows(scores: Scores, language: Scoring, intervals: Mapping[str, str]) -> dict[str, str]:
    """In an `exact` language a right answer is one that is short enough."""
    summary, count = scores.summary(), len(scores.results)
    statements, label_statements = summary["statements"], summary["label_statements"]

    def top(k: int, right: str) -> str:
        return f"{summary[f'top_{k}']:.1%} ({scores.within(k)} of {count} {right}){intervals[f'top_{k}']}"

    if language.exact:
        rows = {
            "exact": f"{summary['perfect_fits']} of {count}{intervals['exact_share']}",
            "top-1": top(1, "exact and no longer than the reference"),
            "statements": f"{statements}, against the reference's {label_statements}",
        }
    else:
        rows = {f"top-{k}": top(k, "right" if language.scored_by_fit else "exact") for k in TOP_KS}
        if language.scored_by_fit:
            rows["statements"] = f"{statements / count:.2f} each, against the labels' {label_statements / count:.2f}"
    f1s = {key: value for key, value in scores.measures(language).items() if key.endswith("f1")}
    return rows | {_title(key): f"{value:.3f} {intervals[key].removeprefix(',')}" for key, value in f1s.items()}


def _rows_by_file(scores: Scores) -> dict[str, str]:
    files = scores.by_file()
    row = "mean fit {mean_fit:.3f}, mean statements {mean_statements:.2f}, problems {problems}".format_map
    return {name: row(part.summary()) for name, part in (files | ({"all": scores} if len(files) > 1 else {})).items()}


def _costs(scores: Scores) -> dict[str, str]:
    statements = sum(result.statements for result in scores.results) / len(scores.results)
    return {"statements": f"{statements:.2f} each", "median time": f"{scores.summary()['median_seconds']:.2f} s"}


def _title(key: str) -> str:
    """A measure's name for a person."""
    if key.endswith("f1"):
        return f"{key.removesuffix('f1').removesuffix('_') or 'overall'} F1"
    return {"exact_share": "exact", "mean_fit": "mean fit"}.get(key, key.replace("_", "-"))


def _number(key: str, value: float, sign: str = "") -> str:
    return format(value, f"{sign}.3f" if key.endswith(("f1", "fit")) else f"{sign}.1%")


def _bounds(key: str, found: Estimate, sign: str = "") -> str:
    return f"{_number(key, found.low, sign)} to {_number(key, found.high, sign)}"


def _with_bounds(key: str, found: Estimate, sign: str = "") -> str:
    return f"{_number(key, found.value, sign)} [{_bounds(key, found, sign)}]"


def _as_difference(key: str, found: Estimate) -> str:
    return _with_bounds(key, found, "+") + ("" if found.low <= 0 <= found.high else " *")


def _in_columns(table: Sequence[Sequence[str]], gap: str) -> str:
    """A row's last cell may be of any width."""
    widths = [max(map(len, column)) for column in zip_longest(*(row[:-1] for row in table), fillvalue="")]
    widths[0] = max(widths[0], _MIN_NAME_WIDTH)
    return "\n".join(gap.join([*map(str.ljust, row[:-1], widths), row[-1]]).rstrip() for row in table)
