# The run for the shipped `drawing` weights. It needs two cores and no GPU.
# models/weights/drawing.md is the model card.

language: drawing

model:
  width: 96
  target_blocks: 3

learner:
  device: cpu
  threads: 1
  batch_size: 16
  matrix_learning_rate: 0.007
  fine_tuning_share: 0.01

schedule:
  steps: 24000

replay:
  shards: 1
  capacity_mib: 32
  samples_per_insert: 2

explorers:
  count: 1
  network_share: 0.08
  mistake_priority: 5

evaluator:
  interval_steps: 4000
