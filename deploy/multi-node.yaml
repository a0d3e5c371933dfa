# Joins a running Ray cluster. Launch on the node with the GPUs: the learner, the replay shards and the run
# directory stay there, and the explorers spread over all nodes. docs/operations.md shows how to start the nodes.

ray:
  address: 10.0.0.1:6379  # your head node
  token_file: ~/.ray/auth_token

explorers:
  count: 120
  cpus: 1  # so a lost node's explorers wait for room, and do not crowd the other nodes
  network_share: 0.04
  max_weight_age_steps: 200

replay:
  shards: 4
  capacity_mib: 256
  min_traces: 20000

learner:
  device: cuda
  ranks: 2
  batch_size: 512
  learning_rate: 0.001
  matrix_learning_rate: 0.002
  steps_per_call: 10

model: {width: 192, target_blocks: 6, state_blocks: 4, pair_width: 128}
schedule: {minutes: 1440, warmup_steps: 500}
evaluator: {interval_steps: 2000}
metrics: {interval_seconds: 15}

on_cpu:
  model: {width: 64, target_blocks: 2, state_blocks: 1, pair_width: 64}
  learner: {batch_size: 16, learning_rate: 0.003, matrix_learning_rate: 0.01, steps_per_call: 5}
  replay: {capacity_mib: 128, min_traces: 256}
  schedule: {warmup_steps: 30}
  evaluator: {interval_steps: 400}
