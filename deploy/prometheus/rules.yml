# Alerts on the metrics of Flink's Prometheus reporter. They say that something is
# wrong and leave the cause to the bot, so each keeps the labels that name the job.
groups:
  - name: flink
    rules:
      # Above half of the time is what Flink itself calls HIGH.
      - alert: FlinkJobBackpressured
        expr: |
          max by (cluster, job_id, job_name) (
            avg_over_time(flink_taskmanager_job_task_backPressuredTimeMsPerSecond[2m])
          ) / 1000 > 0.5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A task is backpressured {{ $value | humanizePercentage }} of the time"

      # One failure is common at a restart. The window holds two of Flink's default timeouts.
      - alert: FlinkCheckpointsFailing
        expr: |
          max by (cluster, job_id, job_name) (increase(flink_jobmanager_job_numberOfFailedCheckpoints[25m])) > 1.5
          and
          max by (cluster, job_id, job_name) (increase(flink_jobmanager_job_numberOfCompletedCheckpoints[25m])) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Checkpoints keep failing, and none has completed in 25 minutes"

      # Half of Flink's default timeout.
      - alert: FlinkCheckpointsSlow
        expr: max by (cluster, job_id, job_name) (flink_jobmanager_job_lastCheckpointDuration) / 1000 > 300
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The last checkpoint took {{ $value | humanizeDuration }}"

      # increase() extrapolates, so three restarts read as a little over three.
      - alert: FlinkJobRestarting
        expr: max by (cluster, job_id, job_name) (increase(flink_jobmanager_job_numRestarts[15m])) > 2.5
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: 'About {{ $value | printf "%.0f" }} restarts in 15 minutes'

      # A backlog that is shrinking is a job catching up. Only sources that report
      # pendingRecords, such as Kafka's, are covered.
      - alert: FlinkSourceLagGrowing
        expr: |
          sum by (cluster, job_id, job_name) (flink_taskmanager_job_task_operator_pendingRecords) > 10000
          and
          sum by (cluster, job_id, job_name) (deriv(flink_taskmanager_job_task_operator_pendingRecords[10m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanize }} records are waiting at the sources, and the number is growing"

      # The bot looks at every job on the TaskManager. Flink 1.18 lacks this metric.
      - alert: FlinkTaskManagerCollectingGarbage
        expr: max by (cluster, tm_id) (rate(flink_taskmanager_Status_JVM_GarbageCollector_All_Time[5m])) / 1000 > 0.25
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "TaskManager {{ $labels.tm_id }} spends {{ $value | humanizePercentage }} of its time collecting garbage"
