"""The default `with_data` of a language file: it also samples from a labelled folder."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from unrender.contracts.language import Language
from unrender.contracts.language.learning import first_refused
from unrender.contracts.problem import Example
from unrender.languages.input_files import only_problem
from unrender.languages.labelled_folders import check_labels, refuse_faults
from unrender.program.printer import to_text
from unrender.program.statements import Program

_Labels: TypeAlias = Sequence[tuple[Path, Program]]


def with_labelled_folder(language: Language, folder: Path, share: float) -> Language:
    """Checks every label once. They travel with the language, and an input is read when it is sampled."""
    labels, faults = check_labels(language, folder)
    for path, program in labels.items():
        length = len(program if language.writes_loops else language.grammar.unroll(program))
        if length > language.max_statements:
            faults.append(
                f"{path}: its label has {length} statements, more than max_statements ({language.max_statements})"
            )
    if type(language).may_follow is not Language.may_follow:
        for path, program in labels.items():
            if call := first_refused(language, only_problem(language, path), program):
                faults.append(f"{path}: `may_follow` refuses its label's {to_text((call,), language.grammar)}")
    refuse_faults(folder, faults)
    return _with_labels(language, [(path.absolute(), program) for path, program in labels.items()], share)


class _Mixed(Language):
    """Stands before a language's own class."""

    _own_class: type[Language]
    _labelled: tuple[_Labels, float]

    def sample(self, rng: np.random.Generator) -> Example:
        labels, share = self._labelled
        if rng.random() >= share:
            return self._unmixed().sample(rng)
        path, program = labels[int(rng.integers(len(labels)))]
        return self.augmented(Example(only_problem(self, path), program), rng)

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        """Never from the folder, which is trained on."""
        return self._unmixed().sample_for_test(rng)

    def _unmixed(self) -> Language:
        language = object.__new__(self._own_class)
        language.__dict__ = vars(self)  # shared, so that what the language caches stays
        return language

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_labels, (self._unmixed(), *self._labelled)


def _with_labels(language: Language, labels: _Labels, share: float) -> Language:
    mixed = object.__new__(type(language) if isinstance(language, _Mixed) else _mixed_class(type(language)))
    vars(mixed).update(vars(language), _labelled=(labels, share))
    return mixed


@cache
def _mixed_class(own_class: type[Language]) -> Any:
    return type(own_class.__name__, (_Mixed, own_class), {"_own_class": own_class})
