# The second run for the shipped `diagram` weights. It trains the maps further, at a lower rate, on two cores.
# Give `--set explorers.data=HDBPMN`, and `--init` the export of diagram-maps.yaml.

language: diagram
mode: serial
seed: 2

model:
  trains: maps

learner:
  threads: 2
  batch_size: 8
  learning_rate: 0.001
  matrix_learning_rate: 0.002
  max_gradient_norm: 200

schedule:
  minutes: 95
  warmup_steps: 100
  decay_share: 0.85

replay:
  capacity_mib: 100
  min_traces: 128
  samples_per_insert: 4

explorers:
  count: 1
  simulations: 1
  network_share: 0
  data_share: 0.38

evaluator:
  problems: 0
