# Joins a running Ray cluster. Launch on the node with the GPUs: the learner, the replay shards and the run
# directory stay there, and the explorers spread over all nodes. docs/operations.md shows how to start the nodes.
# The sizes and rates for the GPUs are those of dual-3090.yaml, and have never run on one.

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
  fine_tuning_share: 0.01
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

# The values above are for the default network, which `drawing` and most language files have. A language's group
# replaces them, and its own `on_cpu` has the last word. On the CPU each has its recipe's network and rates.
languages:
  grid:
    model: {width: 96, blocks: 6}
    learner: {batch_size: 128, learning_rate: 0.001, matrix_learning_rate: 0.003, max_gradient_norm: 2}
    replay: {capacity_mib: 16}  # about 90,000 traces of 180 bytes
    explorers: {simulations: 1, network_share: 0.04}
    on_cpu:
      model: {width: 48, blocks: 4}
      learner: {batch_size: 24, learning_rate: 0.003, matrix_learning_rate: 0.007}
      replay: {capacity_mib: 4}

  shape:
    model: {width: 256, blocks: 6}
    learner: {batch_size: 256, learning_rate: 0.001, matrix_learning_rate: 0.002, max_gradient_norm: 2}
    replay: {capacity_mib: 64}  # about 80,000 traces of 800 bytes
    explorers: {simulations: 1, network_share: 0}
    on_cpu:
      model: {width: 128, blocks: 3}
      learner: {batch_size: 32, learning_rate: 0.002, matrix_learning_rate: 0.004}
      replay: {capacity_mib: 16}

  diagram:
    model: {width: 96, blocks: 1}  # explorers run it on whole pictures, so a larger one starves the GPUs
    learner: {batch_size: 64, learning_rate: 0.001, matrix_learning_rate: 0.002, max_gradient_norm: 200}
    # About 12,000 traces at a mean of 44 KB. Some take over 200 KB, as real pictures do.
    replay: {capacity_mib: 512, min_traces: 1000, samples_per_insert: 4}
    explorers: {traces_per_call: 8, simulations: 1, network_share: 0}
    schedule: {decay_share: 0.8}
    faults: {checkpoint_seconds: 300}
    on_cpu:
      model: {width: 64}
      learner: {batch_size: 8, learning_rate: 0.0015, matrix_learning_rate: 0.003}
      replay: {capacity_mib: 100, min_traces: 128}
      explorers: {traces_per_call: 2}
      schedule: {warmup_steps: 60}
      evaluator: {problems: 10}
