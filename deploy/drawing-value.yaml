# Adds the learned value to `drawing` weights, which `--init` gives. It needs two cores and no GPU.
# docs/value.md describes the value.

language: drawing

model:
  value_width: 16
  value_pairs: 8
  value_only: true

learner:
  device: cpu
  threads: 1
  batchers: 1
  batch_size: 24
  learning_rate: 0.002
  matrix_learning_rate: 0.006

schedule:
  steps: 6000

replay:
  shards: 1
  capacity_mib: 64
  samples_per_insert: 3

explorers:
  count: 1
  simulations: 1
  network_share: 0.025
  search_simulations: 8
  mistake_priority: 3
  max_weight_age_steps: 500

evaluator:
  problems: 0
