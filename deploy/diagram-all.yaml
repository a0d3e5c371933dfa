# Trains the whole `diagram` network from nothing on one core, in about an hour.
# Give `--set explorers.data=HDBPMN` to learn from handwriting as well.

language: diagram
mode: serial

model:
  trains: all

learner:
  threads: 1
  batch_size: 8
  states_per_trace: 1
  learning_rate: 0.0015
  matrix_learning_rate: 0.003
  fine_tuning_share: 0.01
  max_gradient_norm: 200

schedule:
  steps: 4000
  warmup_steps: 60
  decay_share: 0.8

replay:
  capacity_mib: 100
  min_traces: 128
  samples_per_insert: 4

explorers:
  count: 1
  traces_per_call: 8
  simulations: 1
  network_share: 0.25  # the share of pictures that are searched, and so teach the chooser
  data_share: 0.38

evaluator:
  problems: 0
