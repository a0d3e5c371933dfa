"""The text of `shape`."""

import pytest

from tests.support.shapes import PROGRAM_TEXTS
from unrender.languages.shape.grammar import GRAMMAR
from unrender.program.parser import ParseError, parse


def test_a_line_that_omits_its_turn_cannot_stand_in_a_rotation():
    still, turning = (
        "line(x=0, y=0, z=0, x2=5, y2=5, z2=0, r=1)",
        "line(x=0, y=0, z=0, x2=0, y2=7, z2=0, r=1, turn=90*i)",
    )
    with pytest.raises(ParseError, match="line 2, column 5: turn must change by 90"):
        parse(f"for i in range(4):\n    {still}\n    {turning}", GRAMMAR)
    assert parse(still, GRAMMAR)[0].values[-1] == 0


def test_the_samples_use_every_function():
    calls = GRAMMAR.unroll(parse("\n".join(PROGRAM_TEXTS.values()), GRAMMAR))
    assert {call.function for call in calls} == set(GRAMMAR.functions)
