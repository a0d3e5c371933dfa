# The first of three runs for the shipped `diagram` weights. It trains the dense maps on one core.
# Give `--set explorers.data=HDBPMN`. models/weights/diagram.md is the model card.

language: diagram
mode: serial

model:
  trains: maps

learner:
  threads: 1
  batch_size: 6
  learning_rate: 0.0015
  matrix_learning_rate: 0.003
  fine_tuning_share: 0.01
  max_gradient_norm: 200

schedule:
  minutes: 68
  warmup_steps: 60
  decay_share: 0.8

replay:
  capacity_mib: 100
  min_traces: 128
  samples_per_insert: 4

explorers:
  count: 1
  simulations: 1
  network_share: 0
  data_share: 0.36

evaluator:
  problems: 0
