"""The alert rules, run by promtool on 40 minutes of made-up series."""

import subprocess

import pytest
import yaml

from tests.support.helpers import ROOT

RULES = ROOT / "deploy" / "monitoring" / "alerts.yml"
HEALTHY = {
    'up{job="unrender"}': "1x40",
    "unrender_learner_steps_total": "0+100x40",
    "unrender_checkpoint_time_seconds": "0+60x40",
    "unrender_replay_up": "1x40",
    "unrender_explorers_alive": "60x40",
    "unrender_restarts_total": "0x20 1x19",
    'unrender_wait_share{role="learner"}': "0.05x40",
    "ray_node_mem_used": "50x40",
    "ray_node_mem_total": "100x40",
}
FAULTS = {
    "UnrenderDown": {'up{job="unrender"}': "1x20 0x19"},
    "LearnerStalled": {"unrender_learner_steps_total": "0+100x20 2000x19"},
    "CheckpointOverdue": {"unrender_checkpoint_time_seconds": "0x40"},
    "ReplayShardDown": {"unrender_replay_up": "1x20 0x19"},
    "ExplorersMissing": {"unrender_explorers_alive": "60x20 30x19"},
    "WorkersRestarting": {"unrender_restarts_total": "0+1x40"},
    "LearnerStarved": {'unrender_wait_share{role="learner"}': "0.8x40"},
    "MemoryNearlyFull": {"ray_node_mem_used": "93x40"},
}


@pytest.mark.needs("promtool")
def test_each_fault_fires_its_own_alert_and_no_other(tmp_path):
    assert {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]} == set(FAULTS)
    cases = [
        {
            "interval": "1m",
            "input_series": [{"series": name, "values": values} for name, values in (HEALTHY | fault).items()],
            "promql_expr_test": [
                {
                    "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                    "eval_time": "40m",
                    "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}],
                }
            ],
        }
        for alert, fault in FAULTS.items()
    ]
    (tmp_path / "cases.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": cases}))
    subprocess.run(["promtool", "test", "rules", tmp_path / "cases.yml"], check=True)
