import numpy as np

from benchmarks.rivals.reward import call_f1, statement_gains
from tests.support.baselines import clean_examples
from unrender.languages.drawing.grammar import circle


def test_wrong_and_repeated_calls_cost(drawing):
    example, wrong = clean_examples(drawing)[0], circle((12, 13), 1)
    box, ring = example.program
    programs = [(ring, box), (box, wrong), (box, box), ()]
    assert [call_f1(drawing, example.program, program) for program in programs] == [1, 0.5, 0.5, 0]
    assert np.sign(statement_gains(drawing, example, (box, wrong, box))).tolist() == [1, -1, -1]
