groups:
  - name: unrender
    # `unrender_seconds_left != 0` holds only while a run trains: not while it scores its final weights, nor after it.
    rules:
      - alert: UnrenderDown
        # A launch that finishes or is stopped takes itself off the targets, which Prometheus learns a little later.
        expr: up{job="unrender"} == 0 unless on (run, launch) last_over_time(unrender_seconds_left[1m]) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }}: The run has died. See train.log; the same command resumes it."

      - alert: LearnerStalled
        expr: increase(unrender_learner_steps_total[5m]) == 0 and on (run, launch) unrender_seconds_left != 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }}: The learner takes no steps. The progress display says what it waits for."

      - alert: CheckpointOverdue
        expr: time() - unrender_checkpoint_time_seconds > 900 and on (run, launch) unrender_seconds_left != 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.run }}: Nothing has been saved for 15 minutes."

      - alert: ReplayShardDown
        expr: unrender_replay_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }}: Replay shard {{ $labels.shard }} does not answer."

      - alert: ExplorersMissing
        expr: unrender_explorers_alive < 0.8 * max_over_time(unrender_explorers_alive[6h])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }}: More than a fifth of the explorers are gone. A node may be down."

      - alert: WorkersRestarting
        expr: increase(unrender_restarts_total[30m]) > 5 and on (run, launch) unrender_seconds_left != 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }}: The {{ $labels.role }} workers keep dying. See train.log, and check memory."

      - alert: LearnerStarved
        expr: avg_over_time(unrender_wait_share{role="learner"}[10m]) > 0.3 and on (run, launch) unrender_seconds_left != 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }}: The learner waits for data. The progress display names the key to raise."

      - alert: MemoryNearlyFull
        expr: ray_node_mem_used / ray_node_mem_total > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.run }}: A node is over 90% of its memory, and Ray kills workers at 95%."
