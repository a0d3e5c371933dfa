# Sixty explorers and two 24 GB GPUs on one machine. It needs 32 GiB of memory and about 32 hardware threads.
# To try it with no GPU, give `--set learner.device=cpu`.

explorers:
  count: 60
  network_share: 0.04  # the large network is slow on an explorer's core
  max_weight_age_steps: 200

replay:
  shards: 4
  capacity_mib: 256  # about 60,000 traces; all of it is written to disk with each checkpoint
  min_traces: 20000
  samples_per_insert: 2

learner:
  device: cuda
  ranks: 2
  batch_size: 512
  learning_rate: 0.001
  matrix_learning_rate: 0.002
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
  object_store_mib: 1024

# These replace the values above when the learner is on the CPU. The topology stays.
on_cpu:
  model: {width: 64, target_blocks: 2, state_blocks: 1, pair_width: 64}
  learner: {batch_size: 16, learning_rate: 0.003, matrix_learning_rate: 0.01, steps_per_call: 5}
  replay: {capacity_mib: 128, min_traces: 256}
  explorers: {traces_per_call: 8}
  schedule: {warmup_steps: 30}
  evaluator: {interval_steps: 400}
  ray: {object_store_mib: 256}
