# The run for the shipped `grid` weights. It needs one core and no GPU.
# models/weights/grid.md is the model card.

language: grid
mode: serial

learner:
  threads: 1
  batch_size: 24
  matrix_learning_rate: 0.007
  fine_tuning_share: 0.01

schedule:
  steps: 3000

replay:
  capacity_mib: 4
  samples_per_insert: 1.5

explorers:
  count: 1
  simulations: 1
  network_share: 0.1

evaluator:
  problems: 500
  interval_steps: 1500
