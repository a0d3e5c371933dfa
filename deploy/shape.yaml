# The first run for the shipped `shape` weights. It needs one core and no GPU.
# models/weights/shape.md is the model card.

language: shape
mode: serial

learner:
  threads: 1
  batch_size: 32
  learning_rate: 0.002
  matrix_learning_rate: 0.004
  fine_tuning_share: 0.01

schedule:
  steps: 4500

replay:
  capacity_mib: 16
  samples_per_insert: 2

explorers:
  count: 1
  simulations: 1
  network_share: 0

evaluator:
  problems: 200
  interval_steps: 3000
