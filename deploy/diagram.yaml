# The last of four runs for the shipped `diagram` weights. It trains the chooser and its value, on maps that stay fixed.
# Give `--set explorers.data=HDBPMN`, and `--init` the export of the run before.

language: diagram
seed: 2

model:
  trains: choices

learner:
  device: cpu
  threads: 1
  batchers: 0
  batch_size: 8
  states_per_trace: 1
  learning_rate: 0.002
  fine_tuning_share: 1
  steps_per_call: 50
  max_gradient_norm: 10

schedule:
  steps: 5000
  decay_share: 0.6

replay:
  capacity_mib: 96  # all of the run's 3,800 traces
  min_traces: 3200  # most come first, so that each is seen about 12 times; more often, and the chooser overfits
  samples_per_insert: 64

explorers:
  count: 2
  traces_per_call: 8
  simulations: 1
  network_share: 0
  data_share: 0.25

evaluator:
  problems: 0
