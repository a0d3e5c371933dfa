from types import SimpleNamespace

import pytest

from unrender.actors.backends.ray import title as title_module
from unrender.actors.backends.ray.title import ProcessTitle

WEEK_SECONDS = 7 * 24 * 3600


@pytest.mark.parametrize(("name", "one_of_many", "most"), [("learner-0", False, 500), ("explorer-7", True, 3)])
def test_a_week_makes_few_titles_since_ray_keeps_metrics_for_each(monkeypatch, name, one_of_many, most):
    clock, titles = SimpleNamespace(now=0), []
    monkeypatch.setattr(title_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    title = ProcessTitle(name, one_of_many, titles.append)
    for clock.now in range(0, WEEK_SECONDS, 60):
        with title.calling("work"):
            title.offer_status(str(clock.now))
    assert len(set(titles)) <= most
    if one_of_many:
        assert titles[-2:] == ["ray::Explorer-7 working (work)", "ray::Explorer-7 waiting"]
    else:
        assert int(titles[-1].removeprefix("ray::Learner-0 ")) > 0.97 * WEEK_SECONDS
