import numpy as np

from tests.support.helpers import traces
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.drawing.grammar import circle
from unrender.program.statements import Loop
from unrender.replay.codec import decode, encode


def test_traces_survive_the_codec_and_are_small(drawing):
    originals = traces(drawing, 40)
    for trace in originals:
        back = decode(encode(trace))
        assert (back.example.program, back.visits) == (trace.example.program, trace.visits)
        assert np.array_equal(back.example.problem.target, trace.example.problem.target)
    assert np.mean([len(encode(trace)) for trace in originals]) < 6000


def test_loops_wrong_calls_and_a_start_survive_the_codec():
    loop, wrong = Loop("translate", 3, (1, 0), (circle((1, 1), 1),)), circle((9, 9), 2)
    visits = (Visit((), (loop,)), Visit((loop,), ()), Visit((loop, wrong), None))
    back = decode(encode(Trace(Example(Problem(np.eye(2), np.ones((3, 1), bool)), (loop,)), visits)))
    assert back.visits == visits
    assert back.example.program == (loop,)
    assert back.example.problem.start.tolist() == [[True]] * 3
