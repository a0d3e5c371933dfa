# The last of the three runs that make the shipped `diagram` weights: it trains the choices among what the maps propose.
# Give `--language diagram --init MAPS.safetensors --set explorers.data=HDBPMN`, after diagram-maps-more.yaml.

mode: serial
seed: 1

model:
  trains: choices

learner:
  threads: 1
  batch_size: 8
  states_per_trace: 1
  learning_rate: 0.003
  max_gradient_norm: 10

schedule:
  steps: 2400

replay:
  capacity_mib: 300
  min_traces: 32
  samples_per_insert: 16

explorers:
  count: 1
  traces_per_call: 8
  simulations: 1
  network_share: 0
  data_share: 0.5

evaluator:
  problems: 0
