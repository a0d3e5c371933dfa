from unrender.languages.drawing.grammar import GRAMMAR, circle
from unrender.program.statements import Loop


def test_evenly_spaced_calls_are_folded_into_a_loop(drawing):
    calls = tuple(circle((x, 4), 1) for x in (2, 5, 8, 11))
    (loop,) = drawing.tidy(calls)
    assert isinstance(loop, Loop)
    assert set(GRAMMAR.unroll([loop])) == set(calls)
