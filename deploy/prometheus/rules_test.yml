# promtool test rules rules_test.yml
# The series are synthetic. Beside each job that must fire is one that must not.
rule_files: [rules.yml]

tests:
  - name: backpressure must last, and fires once for a job
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_backPressuredTimeMsPerSecond{cluster="prod", job_id="s", job_name="stuck", subtask_index="0"}'
        values: 900x10 0x10
      - series: 'flink_taskmanager_job_task_backPressuredTimeMsPerSecond{cluster="prod", job_id="s", job_name="stuck", subtask_index="1"}'
        values: 700x10 0x10
      - series: 'flink_taskmanager_job_task_backPressuredTimeMsPerSecond{cluster="prod", job_id="b", job_name="blip"}'
        values: 0x5 1000x2 0x12
    alert_rule_test:
      - eval_time: 4m
        alertname: FlinkJobBackpressured
      - eval_time: 8m
        alertname: FlinkJobBackpressured
        exp_alerts:
          - exp_labels: {cluster: prod, job_id: s, job_name: stuck, severity: warning}
            exp_annotations: {summary: "A task is backpressured 90% of the time"}
      - eval_time: 15m
        alertname: FlinkJobBackpressured

  - name: checkpoints fail with none completing
    interval: 1m
    input_series:
      - series: 'flink_jobmanager_job_numberOfFailedCheckpoints{cluster="prod", job_id="t", job_name="timeouts"}'
        values: 0x9 1x9 2x9 3x9
      - series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{cluster="prod", job_id="t", job_name="timeouts"}'
        values: 7x40
      - series: 'flink_jobmanager_job_numberOfFailedCheckpoints{cluster="prod", job_id="f", job_name="flaky"}'
        values: 0+1x40
      - series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{cluster="prod", job_id="f", job_name="flaky"}'
        values: 0+1x40
      - series: 'flink_jobmanager_job_numberOfFailedCheckpoints{cluster="prod", job_id="o", job_name="once"}'
        values: 0x9 1x30
      - series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{cluster="prod", job_id="o", job_name="once"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 15m
        alertname: FlinkCheckpointsFailing
      - eval_time: 32m
        alertname: FlinkCheckpointsFailing
        exp_alerts:
          - exp_labels: {cluster: prod, job_id: t, job_name: timeouts, severity: critical}
            exp_annotations: {summary: "Checkpoints keep failing, and none has completed in 25 minutes"}

  - name: checkpoints stay slow
    interval: 1m
    input_series:
      - series: 'flink_jobmanager_job_lastCheckpointDuration{cluster="prod", job_id="s", job_name="slow"}'
        values: 400000x20
      - series: 'flink_jobmanager_job_lastCheckpointDuration{cluster="prod", job_id="o", job_name="once"}'
        values: 400000x8 2000x11
    alert_rule_test:
      - eval_time: 20m
        alertname: FlinkCheckpointsSlow
        exp_alerts:
          - exp_labels: {cluster: prod, job_id: s, job_name: slow, severity: warning}
            exp_annotations: {summary: "The last checkpoint took 6m 40s"}

  - name: restarts repeat
    interval: 1m
    input_series:
      - series: 'flink_jobmanager_job_numRestarts{cluster="prod", job_id="l", job_name="looping"}'
        values: 0+1x20
      - series: 'flink_jobmanager_job_numRestarts{cluster="prod", job_id="t", job_name="twice"}'
        values: 40x9 41x4 42x5
    alert_rule_test:
      - eval_time: 20m
        alertname: FlinkJobRestarting
        exp_alerts:
          - exp_labels: {cluster: prod, job_id: l, job_name: looping, severity: critical}
            exp_annotations: {summary: "About 15 restarts in 15 minutes"}

  - name: lag is large and growing
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_pendingRecords{cluster="prod", job_id="b", job_name="behind"}'
        values: 20000+1000x30
      - series: 'flink_taskmanager_job_task_operator_pendingRecords{cluster="prod", job_id="c", job_name="catching_up"}'
        values: 900000-1000x30
      - series: 'flink_taskmanager_job_task_operator_pendingRecords{cluster="prod", job_id="s", job_name="small"}'
        values: 10+10x30
    alert_rule_test:
      - eval_time: 30m
        alertname: FlinkSourceLagGrowing
        exp_alerts:
          - exp_labels: {cluster: prod, job_id: b, job_name: behind, severity: warning}
            exp_annotations: {summary: "50k records are waiting at the sources, and the number is growing"}

  - name: a TaskManager keeps collecting garbage
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_Status_JVM_GarbageCollector_All_Time{cluster="prod", tm_id="tm_1"}'
        values: 0+24000x20
      - series: 'flink_taskmanager_Status_JVM_GarbageCollector_All_Time{cluster="prod", tm_id="tm_2"}'
        values: 0+600x20
    alert_rule_test:
      - eval_time: 20m
        alertname: FlinkTaskManagerCollectingGarbage
        exp_alerts:
          - exp_labels: {cluster: prod, tm_id: tm_1, severity: warning}
            exp_annotations: {summary: "TaskManager tm_1 spends 40% of its time collecting garbage"}
