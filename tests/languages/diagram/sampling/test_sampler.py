"""Synthetic examples."""

from itertools import pairwise

import numpy as np
import pytest

from tests.support.diagrams import diagram, samples
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.grammar import GRAMMAR, HEADS, ROUTES, STYLES
from unrender.languages.diagram.scale import reading_size
from unrender.program.parser import parse
from unrender.program.printer import to_text


@pytest.fixture(scope="module")
def examples():
    return samples(60)


@pytest.fixture(scope="module")
def drawn(examples):
    """The figures of the examples, after a trip through their text, which shows that they are valid programs."""
    return [Figure.of(parse(to_text(example.program, GRAMMAR), GRAMMAR)) for example in examples]


def test_samples_hold_every_kind_of_part(drawn):
    nodes = [node for sample in drawn for node in sample.nodes.values()]
    edges = [edge for sample in drawn for edge in sample.edges]
    assert {node.style for node in nodes} == set(STYLES) and any(node.dividers for node in nodes)
    assert {end for edge in edges for end in (edge.head, edge.tail)} == {None, *HEADS}
    assert {edge.route for edge in edges} == set(ROUTES)
    for field in ("source", "target", "arrow", "solid", "text", "two_way", "head_text"):
        assert {bool(getattr(edge, field)) for edge in edges} == {False, True}, field


def test_samples_are_near_the_scale_at_which_the_network_reads(drawn):
    assert 34 < np.median(list(map(reading_size, drawn))) < 46


def test_a_sample_lies_on_its_own_ink_and_not_on_that_of_another(examples):
    fits = [diagram.fits(first.problem, [first.program, second.program]) for first, second in pairwise(examples[:16])]
    own, other = np.median(fits, axis=0)
    assert own > 0.8 > 0.5 > other


def test_a_seed_gives_the_same_sample_again(examples):
    (again,) = samples(1, first=3)
    assert again.program == examples[3].program and np.array_equal(again.problem.target, examples[3].problem.target)
