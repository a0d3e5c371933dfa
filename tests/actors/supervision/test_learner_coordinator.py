"""What the supervisor makes of the ranks' reports on their batchers."""

from dataclasses import replace

import pytest

from tests.support.helpers import serial
from tests.support.runs import newest_checkpoint
from unrender.errors import UnrenderError
from unrender.learner.feed import Feed

SETTINGS = ("schedule.steps=4", "evaluator.problems=0", "explorers.network_share=0", "replay.samples_per_insert=2")


def report_always(monkeypatch, **changes):
    real = Feed.report
    monkeypatch.setattr(Feed, "report", lambda feed: replace(real(feed), **changes))


def test_traces_that_are_sampled_ahead_must_be_earned_by_inserts(drawing, tmp_path, monkeypatch):
    report_always(monkeypatch, sampled_by_table={"sampled": 80})  # a call trains on 8
    serial(drawing, tmp_path, *SETTINGS).run()
    assert newest_checkpoint(tmp_path).progress.examples >= (80 + 8) / 2


def test_a_batcher_that_keeps_dying_ends_the_run(drawing, tmp_path, monkeypatch):
    report_always(monkeypatch, crashes=3, failures=["its process exited"])
    with pytest.raises(UnrenderError, match=r"a batcher of learner-0 died 3 times.*\nits process exited"):
        serial(drawing, tmp_path, *SETTINGS, "faults.max_crashes=3").run()
