# The last of three runs that train `diagram`. It trains the choices among the calls that the maps propose.
# Give `--set explorers.data=HDBPMN`, and `--init` the export of diagram-maps-more.yaml.

language: diagram
mode: serial
seed: 1

model:
  trains: choices

learner:
  threads: 1
  batch_size: 24
  states_per_trace: 1
  learning_rate: 0.003
  fine_tuning_share: 1
  max_gradient_norm: 10

schedule:
  steps: 2400

replay:
  capacity_mib: 16  # about 1,000 of the run's 1,200 traces
  min_traces: 32
  samples_per_insert: 48

explorers:
  count: 2
  traces_per_call: 8
  simulations: 1
  network_share: 0
  data_share: 0.35

evaluator:
  problems: 0
