"""Synthetic examples to score a model on."""

from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.contracts.problem import Example
from unrender.seeds import Stream, random_state


def unseen_example(language: Language, number: int) -> Example:
    """The same for every run, from a random stream that no run trains on."""
    with blaming(language, f"unseen example {number}"):
        return language.sample_for_test(random_state(0, Stream.EVALUATION, number))
