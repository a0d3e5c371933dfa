# A small network for csg.py, which learns in minutes on two cores.

model:
  width: 32
  target_blocks: 0
  state_blocks: 3
  pair_width: 32

learner:
  device: cpu
  threads: 1
  batch_size: 16
  fine_tuning_share: 1  # after minutes it has much left to learn, so --init goes on at the full rates

replay:
  shards: 1
  capacity_mib: 16
  samples_per_insert: 4

explorers:
  count: 1
  simulations: 1
  network_share: 0
