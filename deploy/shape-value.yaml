# Adds the learned value to `shape` weights, which `--init` gives. It needs one core and no GPU.
# docs/value.md describes the value.

language: shape
mode: serial

model:
  value_width: 16
  value_pairs: 4
  value_only: true

learner:
  threads: 1
  batch_size: 16
  learning_rate: 0.002
  matrix_learning_rate: 0.006

schedule:
  steps: 500

replay:
  capacity_mib: 16
  samples_per_insert: 4

explorers:
  count: 1
  simulations: 1
  network_share: 0.08
  search_simulations: 4
  mistake_priority: 3
  max_weight_age_steps: 500

evaluator:
  problems: 0
