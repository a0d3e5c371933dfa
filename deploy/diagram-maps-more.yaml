# The second of four runs for the shipped `diagram` weights. It trains the maps further, at a rate that falls to 0.
# Give `--set explorers.data=HDBPMN`, and `--init` the export of the run before.

language: diagram
seed: 4

model:
  trains: maps

learner:
  device: cpu
  threads: 1
  batchers: 1
  batch_size: 7
  states_per_trace: 2
  learning_rate: 0.0012
  matrix_learning_rate: 0.002
  fine_tuning_share: 1
  max_gradient_norm: 200
  steps_per_call: 20

schedule:
  minutes: 58
  warmup_steps: 30
  decay_share: 0.95

replay:
  capacity_mib: 100
  min_traces: 128
  samples_per_insert: 2

explorers:
  count: 1
  simulations: 1
  network_share: 0
  data_share: 0.25

evaluator:
  problems: 0
