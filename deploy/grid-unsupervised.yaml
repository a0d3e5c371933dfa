# Trains `grid` on pairs that come with no program. The learner gets what the explorers' own search finds.

language: grid
mode: serial

learner:
  threads: 1
  batch_size: 24

schedule:
  steps: 250

replay:
  capacity_mib: 0.25  # so that the network's newer, shorter programs soon replace the old
  min_traces: 48
  samples_per_insert: 4

explorers:
  count: 1
  supervised: false
  search_simulations: 8
  search_depth: 4  # an untrained network would wander for long
  simulations: 1
  max_weight_age_steps: 10

evaluator:
  interval_steps: 125
