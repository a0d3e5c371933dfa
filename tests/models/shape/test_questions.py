"""A statement as the answers to questions."""

import numpy as np
import pytest

from tests.support.shapes import samples
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.parts import kind_of
from unrender.models.shape.questions import CONTROLS, Question, can_write, next_question, questions_and_answers
from unrender.program.parser import parse
from unrender.program.printer import to_text

KINDS = [(name, control) for name in GRAMMAR.functions for control in CONTROLS if can_write(name, control)]


def test_the_answers_to_its_questions_give_a_statement_back():
    statements = [statement for _, program in samples(150) for statement in program]
    answered = [(statement, pairs) for statement in statements if (pairs := questions_and_answers(statement))]
    for statement, pairs in answered:
        assert next_question(kind_of(statement), (answer for _, answer in pairs)) == statement
    assert len(answered) > 0.99 * len(statements)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_any_allowed_answers_give_a_legal_statement_of_that_kind(kind):
    rng, written = np.random.default_rng(0), 0
    while written < 5:
        answers = []
        while isinstance(step := next_question(kind, answers), Question) and step.allowed:
            answers.append(int(rng.choice(step.allowed)))
        if not isinstance(step, Question):
            written += 1
            assert kind_of(step) == kind and parse(to_text((step,), GRAMMAR), GRAMMAR) == (step,)
