# Sixty explorers and two 24 GB GPUs on one machine. It needs 32 GiB of memory and about 32 hardware threads.
# With `explorers.data`, diagram needs 40 GiB.
# To try it with no GPU, give `--set learner.device=cpu`.
# The sizes and rates for the GPUs are estimates. They have never run on one.
# The numbers of batchers leave a margin over what `python -m benchmarks.feed` asks for. It assumes that a GPU does
# 15 TFLOP/s and loses 0.05 s a step, which is 770 traces a second for drawing, 1,200 for grid, 1,600 for shape and 450
# for diagram. Each language then keeps at most 22 cores busy.

explorers:
  count: 60
  network_share: 0.04  # the large network is slow on an explorer's core
  max_weight_age_steps: 200

replay:
  shards: 4
  capacity_mib: 256  # about 60,000 traces of 4.5 KB; all of it is written to disk with each checkpoint
  min_traces: 20000
  samples_per_insert: 2

learner:
  device: cuda
  ranks: 2
  batchers: 3
  batch_size: 512
  learning_rate: 0.001
  matrix_learning_rate: 0.002
  fine_tuning_share: 0.01
  steps_per_call: 10

model:
  width: 192
  target_blocks: 6
  state_blocks: 4
  pair_width: 128

schedule:
  minutes: 1440
  warmup_steps: 500

evaluator:
  interval_steps: 2000

metrics:
  interval_seconds: 15

ray:
  object_store_mib: 512

# These replace the values above when the learner is on the CPU. The topology stays.
on_cpu:
  model: {width: 64, target_blocks: 2, state_blocks: 1, pair_width: 64}
  learner: {batchers: 1, batch_size: 16, learning_rate: 0.003, matrix_learning_rate: 0.01, steps_per_call: 5}
  replay: {capacity_mib: 128, min_traces: 256}
  explorers: {traces_per_call: 8}
  schedule: {warmup_steps: 30}
  evaluator: {interval_steps: 400}
  ray: {object_store_mib: 256}

# The values above are for the default network, which `drawing` and most language files have. A language's group
# replaces them, and its own `on_cpu` has the last word. On the CPU each has its recipe's network and rates.
languages:
  grid:
    model: {width: 96, blocks: 6}
    learner: {batchers: 5, batch_size: 128, learning_rate: 0.001, matrix_learning_rate: 0.003, max_gradient_norm: 2}
    replay: {capacity_mib: 16}  # about 90,000 traces of 180 bytes
    explorers: {simulations: 1, network_share: 0.04}
    on_cpu:
      model: {width: 48, blocks: 4}
      learner: {batch_size: 24, learning_rate: 0.003, matrix_learning_rate: 0.007}
      replay: {capacity_mib: 4}

  shape:
    model: {width: 256, blocks: 6}
    learner: {batchers: 6, batch_size: 256, learning_rate: 0.001, matrix_learning_rate: 0.002, max_gradient_norm: 2}
    replay: {capacity_mib: 64}  # about 80,000 traces of 800 bytes
    explorers: {simulations: 1, network_share: 0}
    on_cpu:
      model: {width: 128, blocks: 3}
      learner: {batch_size: 32, learning_rate: 0.002, matrix_learning_rate: 0.004}
      replay: {capacity_mib: 16}

  diagram:
    model: {width: 96, blocks: 1}  # explorers run it on whole pictures, so a larger one starves the GPUs
    learner: {batchers: 7, batch_size: 64, learning_rate: 0.001, matrix_learning_rate: 0.002, max_gradient_norm: 200}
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
