import pytest

from unrender.languages.drawing.grammar import circle, line, rectangle
from unrender.languages.drawing.sampling.legibility import LegibleScene


@pytest.mark.parametrize(
    "unreadable", [line((3, 2), (8, 2)), line((6, 2), (9, 2)), line((9, 9), (10, 9), solid=False), circle((15, 8), 1)]
)
def test_a_scene_refuses_what_is_not_legible(unreadable):
    scene = LegibleScene()
    assert scene.add(line((2, 2), (6, 2)))
    assert not scene.add(unreadable)


THREE_SIDES = [line((2, 2), (6, 2)), line((6, 2), (6, 5)), line((6, 5), (2, 5))]
BAR = rectangle((4, 2), (6, 5))


@pytest.mark.parametrize(
    ("earlier", "refused", "accepted"),
    [
        (THREE_SIDES, line((2, 5), (2, 2)), line((2, 5), (2, 2), arrow=True)),
        ([BAR], line((4, 2), (9, 2)), line((2, 2), (9, 2))),
        ([BAR], line((2, 2), (9, 2), solid=False), line((2, 2), (9, 2))),
        ([line((4, 2), (9, 2))], BAR, rectangle((5, 2), (7, 5))),
        ([BAR], rectangle((6, 2), (8, 5)), rectangle((6, 2), (8, 4))),
        ([BAR], rectangle((5, 2), (8, 4)), rectangle((5, 3), (8, 4))),
        ([line((2, 2), (8, 2), arrow=True)], line((3, 5), (8, 2)), line((3, 5), (8, 2), arrow=True)),
        ([line((2, 2), (6, 2))], line((6, 2), (9, 2)), line((6, 2), (9, 2), solid=False)),
    ],
    ids=["closes", "on a side", "dashed axis", "on a line", "whole side", "overlapping", "arrowhead", "continues"],
)
def test_a_call_with_two_readings_is_refused_where_a_similar_one_is_accepted(earlier, refused, accepted):
    scene = LegibleScene()
    assert all(map(scene.add, earlier))
    assert not scene.add(refused)
    assert scene.add(accepted)
    assert scene.calls == [*earlier, accepted]
