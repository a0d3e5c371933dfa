groups:
  - name: unrender
    rules:
      - alert: UnrenderDown
        expr: up{job="unrender"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The run has ended or died. See train.log; the same command resumes it."}

      - alert: LearnerStalled
        expr: increase(unrender_learner_steps_total[5m]) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The learner takes no steps. The progress display says what it waits for."}

      - alert: CheckpointOverdue
        expr: time() - unrender_checkpoint_time_seconds > 900
        labels: {severity: critical}
        annotations: {summary: "Nothing has been saved for 15 minutes."}

      - alert: ReplayShardDown
        expr: unrender_replay_up == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Replay shard {{ $labels.shard }} does not answer."}

      - alert: ExplorersMissing
        expr: unrender_explorers_alive < 0.8 * max_over_time(unrender_explorers_alive[6h])
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "More than a fifth of the explorers are gone. A node may be down."}

      - alert: WorkersRestarting
        expr: increase(unrender_restarts_total[30m]) > 5
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.role }} workers keep dying. See train.log, and check memory."}

      - alert: LearnerStarved
        expr: avg_over_time(unrender_wait_share{role="learner"}[10m]) > 0.3
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The learner waits for data. The progress display names the key to raise."}

      - alert: MemoryNearlyFull
        expr: ray_node_mem_used / ray_node_mem_total > 0.9
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A node is over 90% of its memory, and Ray kills workers at 95%."}
