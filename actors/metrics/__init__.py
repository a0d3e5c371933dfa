"""A run's metrics. To add one, declare it in `definitions.py` and set it in `recorder.py`.

`endpoint.py` serves every declared metric to Prometheus, and `jsonl.py` writes each to `metrics.jsonl`.
`tensorboard.py` lists those that TensorBoard draws.
"""
