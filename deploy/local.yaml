# One machine with no GPU. Explorers and learner threads are sized to its cores.
# docs/configuration.md lists every key.

learner:
  device: cpu
  batch_size: 16
  fine_tuning_share: 0.01

replay:
  shards: 2
  capacity_mib: 64
  samples_per_insert: 2

languages:
  diagram:  # as in diagram-all.yaml; its losses are sums over pixels, so its gradients are large
    learner: {learning_rate: 0.0015, matrix_learning_rate: 0.003, max_gradient_norm: 200}
