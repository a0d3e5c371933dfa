# The second run for the shipped `shape` weights. `--init` gives those of shape.yaml. It needs one core and no GPU.
# models/weights/shape.md is the model card.

language: shape
mode: serial

learner:
  threads: 1
  batch_size: 32
  learning_rate: 0.0014
  matrix_learning_rate: 0.0028

schedule:
  steps: 2800
  decay_share: 0.8

replay:
  capacity_mib: 16
  samples_per_insert: 3

explorers:
  count: 1
  simulations: 1
  network_share: 0

evaluator:
  problems: 0
