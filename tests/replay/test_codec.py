from dataclasses import replace

import numpy as np

from tests.support.helpers import same_arrays, traces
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


def test_the_details_survive_the_codec(drawing):
    (plain,) = traces(drawing, 1)
    arrays = {"rows": np.arange(6, dtype=np.float16).reshape(2, 3).T, "none": np.zeros((0, 5), bool)}
    details = {"weights_step": 0, "table": "solved", "input_name": "é.png", "fit": np.float32(0)}
    back = decode(encode(replace(plain, arrays=arrays, **details)))
    assert {name: getattr(back, name) for name in details} == details
    assert same_arrays(back.arrays, arrays) and back.arrays["rows"].dtype == np.float16


def test_loops_wrong_calls_and_a_start_survive_the_codec():
    loop, wrong = Loop("translate", 3, (1, 0), (circle((1, 1), 1),)), circle((9, 9), 2)
    visits = (Visit((), (loop,)), Visit((loop,), ()), Visit((loop, wrong), None))
    back = decode(encode(Trace(Example(Problem(np.eye(2), np.ones((3, 1), bool)), (loop,)), visits)))
    assert back.visits == visits
    assert back.example.program == (loop,)
    assert back.example.problem.start.tolist() == [[True]] * 3
