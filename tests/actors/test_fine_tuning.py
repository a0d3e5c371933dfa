"""A short run from the shipped weights."""

import pytest

from tests.support.helpers import ROOT, traces
from tests.support.networks import losses_on, policy_alone
from tests.support.runs import newest_checkpoint
from unrender.actors.launch import Launch
from unrender.deploy.cluster_file import load_config
from unrender.models.model_file import load_model

SHIPPED = ROOT / "models" / "weights" / "drawing.safetensors"
NOISE = 0.02
"""Twice the standard error of the change in loss, as a share. Rates three times as high raise the loss by 4%."""


@pytest.mark.slow
def test_a_minute_at_the_default_rates_leaves_the_shipped_weights_no_worse(drawing, tmp_path):
    """It compares losses, since the share solved of a few hundred problems moves by two points at any change."""
    config = load_config("local.yaml", ["mode=serial", "schedule.steps=100", "evaluator.problems=0", "metrics.port=0"])
    Launch(drawing, config, tmp_path, init=SHIPPED).run()
    unseen = [traces(drawing, 16, seed) for seed in range(24)]
    models = load_model(SHIPPED), newest_checkpoint(tmp_path).model
    policies = [policy_alone(model.network(drawing)) for model in models]
    before, after = (sum(losses_on(policy, batch).total.item() for batch in unseen) for policy in policies)
    assert after <= before * (1 + NOISE)
