# How to apply a capacity plan.

- id: advice.plan-overrides
  action:
    en: Set this option, and restart the job from a savepoint.
    zh: 设置下面的选项，然后从 Savepoint 重启作业。
  risk:
    en: >-
      It wins over the job's code. Vertex ids can change with the job's graph, and Flink ignores ids that it does not
      know, so check the parallelism after each deploy.
    zh: 它优先于作业代码。作业图变化时顶点 ID 可能改变，而 Flink 会忽略不认识的 ID，所以每次发布后请检查并行度。
  set:
    pipeline.jobvertex-parallelism-overrides: "{{.overrides}}"

- id: advice.plan-in-code
  action:
    en: >-
      {{if .sql}}Set table.exec.resource.default-parallelism to the highest of these sizes{{else}}Call setParallelism
      with these sizes on each operator of the vertices{{end}}, and restart the job from a savepoint. Flink 2 ignores
      pipeline.jobvertex-parallelism-overrides in a job's own settings.
    zh: >-
      {{if .sql}}把 table.exec.resource.default-parallelism 设为其中最大的并行度{{else}}按这些并行度对各顶点的每个算子调用
      setParallelism{{end}}，然后从 Savepoint 重启作业。Flink 2 会忽略作业自身设置中的 pipeline.jobvertex-parallelism-overrides。

- id: advice.plan-autoscaled
  action:
    en: >-
      Leave the parallelism to the autoscaler. Check that its limits, such as job.autoscaler.vertex.max-parallelism,
      allow these sizes.
    zh: 并行度交给 Autoscaler 调整。请检查它的上限（如 job.autoscaler.vertex.max-parallelism）是否允许这些并行度。

- id: advice.plan-reactive
  action:
    en: The job takes every slot that the cluster has, so change only the number of TaskManagers.
    zh: 该作业会占用集群的所有 Slot，所以只需调整 TaskManager 的数量。

- id: advice.plan-processors
  action:
    en: >-
      Run {{.managers}} TaskManagers with fewer slots each, and give each as many processors of its own as one has now.
      More subtasks on the present processors would not help.
    zh: 运行 {{.managers}} 个 TaskManager 并减少每个的 Slot 数，让每个都独占与现在同样多的 CPU。只在现有 CPU 上增加子任务没有帮助。
  risk:
    en: Add the TaskManagers first, or jobs will lack slots.
    zh: 请先增加 TaskManager，否则作业会缺少 Slot。
  set:
    taskmanager.numberOfTaskSlots: "{{.slots}}"
