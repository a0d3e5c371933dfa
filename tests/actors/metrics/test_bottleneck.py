import pytest

from unrender.actors.metrics.bottleneck import find_bottleneck
from unrender.deploy.cluster_file import load_config


def line(waiting, batches=0, traces=0, batchers=2, states=100):
    return {
        "throughput": {"learner": states},
        "wait_share": {"learner": waiting},
        "learner_wait_share": {"batches": batches, "traces": traces},
        "batchers_alive": batchers,
    }


@pytest.mark.parametrize(
    ("reading", "settings", "expected"),
    [
        (line(0.1, batches=0.1), [], ("learner", "learner.threads")),
        (line(0.1), ["learner.device=cuda"], ("learner", "learner.ranks")),
        (line(0.6, batches=0.4, traces=0.1), ["learner.batchers=2"], ("batchers", "learner.batchers")),
        (line(0.6, batches=0.4, batchers=0), ["learner.batchers=0"], ("batchers", "learner.batchers")),
        (line(0.6, batches=0.4, batchers=0), ["learner.batchers=2"], ("batchers", "learner.ranks")),
        (line(0.6, batches=0.1, traces=0.4), [], ("explorers", "explorers.count")),
        (line(0.6, batches=0.1, traces=0.1), [], ("supervisor", "learner.steps_per_call")),
        (line(1, states=0), [], None),
        (line(0.6, traces=0.6), ["mode=serial"], None),
    ],
)
def test_the_bottleneck_is_what_the_learner_waits_for_most(reading, settings, expected):
    assert find_bottleneck(reading, load_config("local.yaml", settings)) == expected
