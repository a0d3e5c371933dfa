# The first of four runs for the shipped `diagram` weights. It trains the dense maps and the node classifier.
# Give `--set explorers.data=HDBPMN`, and with `--init` also `--set model.blocks=2`, or the weights keep their size.
# models/weights/diagram.md is the model card.

language: diagram
seed: 3

model:
  trains: maps
  blocks: 2

learner:
  device: cpu
  threads: 1
  batchers: 1
  batch_size: 6
  states_per_trace: 2
  learning_rate: 0.0015
  matrix_learning_rate: 0.0025
  fine_tuning_share: 1
  max_gradient_norm: 200
  steps_per_call: 20

schedule:
  minutes: 45
  warmup_steps: 60
  decay_share: 0.08

replay:
  capacity_mib: 100
  min_traces: 128
  samples_per_insert: 2

explorers:
  count: 1
  simulations: 1
  network_share: 0
  data_share: 0.22

evaluator:
  problems: 0
