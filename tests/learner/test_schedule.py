import pytest

from unrender.learner.config import ScheduleConfig
from unrender.learner.schedule import Schedule


def test_the_rate_warms_up_holds_and_decays():
    schedule = Schedule(ScheduleConfig(steps=100, warmup_steps=9, decay_share=0.5), None, 0, 0)
    assert [schedule.rate(step, 0) for step in (0, 9, 50, 75, 100)] == pytest.approx([0.1, 1, 1, 0.5, 0])
    assert schedule.steps_left(97, 1e6) == 3


@pytest.mark.parametrize(
    ("configured", "minutes", "trained", "planned", "left", "now_planned"),
    [
        (None, 10, 0, 0, 600, 600),
        (None, None, 0, 0, 600, 600),
        (None, 2, 240, 600, 120, 600),  # a resume continues the schedule
        (None, None, 240, 600, 360, 600),
        (None, 10, 240, 600, 600, 840),  # or extends it
        (60, 10, 0, 0, 600, 3600),
        (60, None, 600, 3600, 3000, 3600),
        (60, None, 3600, 3600, 0, 3600),
    ],
)
def test_a_launch_trains_for_its_minutes_within_the_plan(configured, minutes, trained, planned, left, now_planned):
    schedule = Schedule(ScheduleConfig(minutes=configured), minutes, trained, planned)
    assert (schedule.seconds_left(1, trained), schedule.planned_seconds) == (left, now_planned)
