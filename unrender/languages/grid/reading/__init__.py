"""How a user's JSON file or Python value becomes a `grid` problem."""

from collections.abc import Sequence
from pathlib import Path

from unrender.contracts.language import Reading
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.languages.grid.reading.json_files import read_pairs
from unrender.languages.grid.reading.tasks import named_pairs, problems_of
from unrender.languages.grid.reading.values import problem_of


class GridReading(Reading):
    suffixes = (".json", ".jsonl")

    def read(self, path: Path) -> Sequence[Problem | UnrenderError]:
        return read_pairs(path)

    def convert(self, value: object) -> Problem:
        return problem_of(value)

    def convert_all(self, value: object) -> Sequence[Problem | UnrenderError]:
        if not (pairs := list(named_pairs(value))):
            raise UnrenderError(f"the {type(value).__name__} holds no pair")
        return problems_of(pairs, self.convert) if pairs[0][0] else [self.convert(value)]
