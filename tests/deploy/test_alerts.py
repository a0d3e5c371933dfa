"""The alert rules, run by promtool on 40 minutes of made-up series."""

import subprocess

import pytest
import yaml

from tests.support.helpers import ROOT

RULES = ROOT / "deploy" / "monitoring" / "alerts.yml"
HEALTHY = {
    'up{job="unrender"}': "1x40",
    "unrender_seconds_left": "9000-60x40",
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
LONG_FINAL_EVALUATION = {
    "unrender_seconds_left": "600-60x10 0x29",
    "unrender_learner_steps_total": "0+100x10 1000x29",
    "unrender_checkpoint_time_seconds": "0+60x10 600x29",
    'unrender_wait_share{role="learner"}': "0.8x40",
}
ENDED_AFTER_A_BAD_SPELL = dict.fromkeys(HEALTHY, "1x35 stale") | {
    "ray_node_mem_total": "100x35 stale",
    "unrender_restarts_total": "0+1x35 stale",
}


def case(changes, alerts):
    """The run `a` has these changes, and a healthy run is beside it."""
    series = [
        {"series": (name.replace("}", ",") if "{" in name else name + "{") + f'run="{run}"}}', "values": values}
        for run, by_name in {"a": HEALTHY | changes, "b": HEALTHY}.items()
        for name, values in by_name.items()
    ]
    firing = {
        "expr": 'count by (alertname, run) (ALERTS{alertstate="firing"})',
        "eval_time": "40m",
        "exp_samples": [{"labels": f'{{alertname="{alert}", run="a"}}', "value": 1} for alert in alerts],
    }
    return {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}


@pytest.mark.needs("promtool")
def test_each_fault_fires_its_own_alert_for_its_own_run_and_a_clean_end_none(tmp_path):
    assert {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]} == set(FAULTS)
    cases = [case(fault, [alert]) for alert, fault in FAULTS.items()]
    cases += [case(LONG_FINAL_EVALUATION, []), case(ENDED_AFTER_A_BAD_SPELL, [])]
    cases.append(case({'up{job="unrender"}': "1x20 0x19", "unrender_seconds_left": "0x20 stale"}, ["UnrenderDown"]))
    (tmp_path / "cases.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": cases}))
    subprocess.run(["promtool", "test", "rules", tmp_path / "cases.yml"], check=True)
