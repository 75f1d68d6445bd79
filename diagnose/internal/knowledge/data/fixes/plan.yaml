# How to apply a capacity plan.

- id: advice.plan-overrides
  action:
    en: >-
      {{if .replaces}}Change this option where it is set now{{else}}Set this option{{end}}, and restart the job from a
      savepoint.
    zh: >-
      {{if .replaces}}在目前设置该选项的地方修改它{{else}}设置下面的选项{{end}}，然后从 Savepoint 重启作业。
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
      Call setParallelism with these sizes on each operator of the vertices, and restart the job from a savepoint.
      Flink 2 ignores pipeline.jobvertex-parallelism-overrides in a job's own settings.
    zh: >-
      按这些并行度对各顶点的每个算子调用 setParallelism，然后从 Savepoint 重启作业。Flink 2 会忽略作业自身设置中的
      pipeline.jobvertex-parallelism-overrides。
  risk:
    en: Neighbours that get the same parallelism may be chained, and state then restores only where operators have a uid.
    zh: 并行度变得相同的相邻算子可能被连成一条链，这时只有设置了 uid 的算子才能恢复状态。

- id: advice.plan-in-sql
  action:
    en: >-
      Give the whole query a parallelism of {{.all}}, and restart the job from a savepoint. Flink 2 ignores
      pipeline.jobvertex-parallelism-overrides in a job's own settings.
    zh: 把整个查询的并行度设为 {{.all}}，然后从 Savepoint 重启作业。Flink 2 会忽略作业自身设置中的 pipeline.jobvertex-parallelism-overrides。
  risk:
    en: >-
      A parallelism in a table's own options wins over it.{{if .spare}} A source gets more readers than it
      has partitions. Idle readers can stop event time, so first set table.exec.source.idle-timeout.{{end}}
    zh: >-
      表选项中单独设置的并行度优先于它。{{if .spare}}有 Source 的读取子任务会多于分区数，空闲的子任务可能让事件时间停住，请先设置
      table.exec.source.idle-timeout。{{end}}
  set:
    table.exec.resource.default-parallelism: "{{.all}}"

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
