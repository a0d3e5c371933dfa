# Trains the whole `diagram` network from nothing on two cores, but has not yet been run to a usable model.
# Give `--set explorers.data=HDBPMN` to learn from handwriting as well.

language: diagram

model:
  trains: all

learner:
  batch_size: 8
  states_per_trace: 1
  learning_rate: 0.0015
  matrix_learning_rate: 0.003
  max_gradient_norm: 200

schedule:
  minutes: 180
  warmup_steps: 60
  decay_share: 0.8

replay:
  capacity_mib: 100
  min_traces: 128
  samples_per_insert: 4

explorers:
  traces_per_call: 8
  simulations: 1
  network_share: 0
  data_share: 0.38

evaluator:
  problems: 0
