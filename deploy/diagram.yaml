# Trains the `diagram` chooser and its value on maps that stay fixed. The shipped weights ran it after each run of the maps.
# Give `--set explorers.data=HDBPMN`, and `--init` the export of the run before.

language: diagram
mode: serial
seed: 1

model:
  trains: choices

learner:
  device: cpu
  threads: 1
  batchers: 0
  batch_size: 24
  states_per_trace: 1
  learning_rate: 0.002
  fine_tuning_share: 1
  max_gradient_norm: 10

schedule:
  steps: 2400
  decay_share: 0.6

replay:
  capacity_mib: 64  # all of the run's 1,400 traces
  min_traces: 200
  samples_per_insert: 48

explorers:
  count: 2
  traces_per_call: 8
  simulations: 1
  network_share: 0
  data_share: 0.3

evaluator:
  problems: 0
