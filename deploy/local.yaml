# One machine with no GPU. Explorers and learner threads are sized to its cores.
# docs/configuration.md lists every key.

learner:
  device: cpu
  batch_size: 16

replay:
  shards: 2
  capacity_mib: 64
  samples_per_insert: 2

explorers:
  network_share: 0.05  # a busier explorer slows the learner on a small machine

languages:
  diagram:  # as in diagram-all.yaml; its losses are sums over pixels, so its gradients are large
    learner: {learning_rate: 0.0015, matrix_learning_rate: 0.003, max_gradient_norm: 200}
