"""A run's metrics. To add one, declare it in `definitions.py` and set it in `recorder.py`.

`prometheus.py` serves every declared metric, and `jsonl.py` writes each to `metrics.jsonl`.
"""
