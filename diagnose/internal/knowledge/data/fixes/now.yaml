# What the first message says to do at once. Package command writes the commands that go with these.
- id: advice.now.wait
  now: wait
  action:
    en: Wait. A restart or a rescale would add to the backlog.
    zh: 等待即可。重启或扩容只会增加积压。
- id: advice.now.watch
  now: wait
  action:
    en: Wait 3 min and check again. A restart would add to the backlog.
    zh: 等 3 分钟后再检查。重启只会增加积压。
- id: advice.now.find-input
  now: check
  action:
    en: "{{if .system}}Check {{.system}}. {{end}}Look up the topic's rate, or check again in 3 min: a rescale needs the input rate."
    zh: "{{if .system}}检查 {{.system}}。{{end}}查看 Topic 的写入速率，或 3 分钟后再检查：扩容需要先知道输入速率。"
- id: advice.now.spare-system
  now: check
  action:
    en: Check {{.system}}. More subtasks would add to its load.
    zh: 检查 {{.system}}。增加子任务只会加重它的负载。
- id: advice.now.check-system
  now: check
  action:
    en: Check the load and latency of {{.system}}.
    zh: 检查 {{.system}} 的负载和延迟。
- id: advice.now.stuck-system
  now: check
  action:
    en: Check {{.system}} for a lock or an outage. Restart the job only if it is well.
    zh: 检查 {{.system}} 是否有锁等待或故障。确认它正常后再重启作业。
- id: advice.now.outside
  now: check
  action:
    en: Check {{if .system}}{{.system}}{{else}}the system in the exception{{end}}, and the job's access to it.
    zh: 检查{{if .system}} {{.system}}{{else}}异常中提到的系统{{end}}，以及作业对它的访问是否正常。
- id: advice.now.hot-key
  now: check
  action:
    en: Check whether one producer or key floods the job. More subtasks will not help.
    zh: 检查是否有某个生产者或某个 key 的数据暴增。增加子任务没有用。
- id: advice.now.producers
  now: check
  action:
    en: Check why the producers send more, and whether it will last. The job needs a change to take it.
    zh: 检查生产者为什么发得更多，以及是否会持续。作业需要改动才能承受。
- id: advice.now.room-for-state
  now: check
  action:
    en: Check that the TaskManagers and the checkpoint storage have room. A restart would not shrink the state.
    zh: 检查 TaskManager 和检查点存储是否还有空间。重启不会让状态变小。
- id: advice.now.more-heap
  now: check
  action:
    en: Unless a TTL or a bound in the code will end the growth first, give the TaskManagers more memory. A restart alone would not shrink the state.
    zh: 除非 TTL 或代码中的上限会先让增长停下，否则请给 TaskManager 加内存。仅仅重启不会让状态变小。
- id: advice.now.lost-taskmanager
  now: check
  action:
    en: Check the lost TaskManager's log and exit status, and that it was replaced.
    zh: 查看失联 TaskManager 的日志和退出状态，并确认已有新的 TaskManager 顶替。
- id: advice.now.check-taskmanager
  now: check
  action:
    en: "Check TaskManager {{.host}}. Do not restart it lightly: the job has no checkpoint to go back to."
    zh: 检查 TaskManager {{.host}}。不要轻易重启它：作业没有可用于恢复的检查点。
- id: advice.now.maybe-deploy
  now: check
  action:
    en: If this began with a deploy, roll back. If not, tell the job's owner.
    zh: 如果问题始于一次部署，请回滚。否则请通知作业负责人。
- id: advice.now.none
  now: none
  action:
    en: There is no quick fix. Tell the job's owner.
    zh: 没有立即见效的办法，请通知作业负责人。
- id: advice.now.no-harm
  now: none
  action:
    en: No harm so far. Tell the job's owner.
    zh: 目前尚未造成影响，请通知作业负责人。

- id: advice.now.restart
  now: restart
  action:
    en: Check again. If it has not moved, restart TaskManager {{.host}}. Do not cancel the job.
    zh: 再检查一次。如果仍然不动，重启 TaskManager {{.host}}。不要取消作业。
  risk: &failover
    en: Every job on that TaskManager goes back to its last checkpoint, or fails if it has no restarts left.
    zh: 该 TaskManager 上的所有作业都会回到最近的检查点；重启次数已用完的作业会失败。
- id: advice.now.start-again
  now: restart
  action:
    en: Start the job again, from its latest savepoint or retained checkpoint.
    zh: 用最近的 Savepoint 或保留的检查点重新启动作业。
  risk:
    en: Without one, the job starts with no state, and may skip or repeat input.
    zh: 如果两者都没有，作业会以空状态启动，可能漏读或重复读取数据。
- id: advice.now.reset-watermark
  now: restart
  action:
    en: Restart the job from a new savepoint. That resets the watermark, until the next wrong timestamp.
    zh: 用新的 Savepoint 重启作业。这会重置 Watermark，直到再次出现错误的时间戳。
  risk:
    en: The records that were dropped stay lost, unless the job starts from before the wrong timestamp.
    zh: 除非从错误时间戳之前的位置启动，否则已丢弃的数据不会回来。
- id: advice.now.replace-taskmanager
  now: restart
  action:
    en: Check the machine of {{.host}}. If in doubt, replace that TaskManager.
    zh: 检查 {{.host}} 所在的机器。拿不准就换掉这个 TaskManager。
  risk: *failover
- id: advice.now.restart-paused
  now: restart
  action:
    en: Restart TaskManager {{.host}} to buy time. If you can, take a heap dump first.
    zh: 重启 TaskManager {{.host}} 以争取时间。如果可以，先做一次堆转储。
  risk: *failover

- id: advice.now.roll-back
  now: roll-back
  action:
    en: >-
      {{if .calm}}No hurry. If this was not intended, roll{{else}}Roll{{end}} back: stop with a savepoint, and start
      the previous version from it.
    zh: "{{if .calm}}不急。如果这不是预期的变化，请{{end}}回滚：用 Savepoint 停止作业，再用它启动上一个版本。"
  risk: &older-version
    en: If the deploy changed the job's state, the previous version needs a savepoint from before {{.at}}.
    zh: 如果这次部署改变了作业的状态结构，上一个版本需要用 {{.at}} 之前的 Savepoint。
- id: advice.now.roll-back-checkpoint
  now: roll-back
  action:
    en: >-
      Roll back: start the previous version from a savepoint or a retained checkpoint. Find one first: cancelling
      deletes the other checkpoints.
    zh: 回滚：用 Savepoint 或保留的检查点启动上一个版本。请先找到一个：取消作业会删除未设置保留的检查点。
  risk: *older-version
- id: advice.now.roll-back-retained
  now: roll-back
  action:
    en: >-
      {{if .calm}}No hurry. If this was not intended, roll{{else}}Roll{{end}} back: note the checkpoint directory,
      cancel, and start the previous version from the newest checkpoint there. A savepoint may time out.
    zh: "{{if .calm}}不急。如果这不是预期的变化，请{{end}}回滚：记下检查点目录，取消作业，再用其中最新的检查点启动上一个版本。Savepoint 可能超时。"
  risk:
    en: >-
      Flink's UI shows the directory under Checkpoints; only a checkpoint with a _metadata file is complete. The job
      repeats its work since then. If the deploy changed the job's state or graph, the previous version needs a savepoint
      from before {{.at}}: find it before you cancel.
    zh: 目录见 Flink UI 的 Checkpoints 页；带 _metadata 文件的检查点才是完整的。该检查点之后的工作会重做。如果这次部署改变了作业的状态结构或作业图，上一个版本需要用 {{.at}} 之前的 Savepoint：取消作业前先找到它。
- id: advice.now.roll-back-try
  now: check
  action:
    en: >-
      {{if .calm}}No hurry. If this was not intended, roll{{else}}Roll{{end}} back, but a savepoint may time out: try
      one while the job runs, and {{if .managed}}go through the operator{{else}}stop with another{{end}} only if it
      completes.
    zh: "{{if .calm}}不急。如果这不是预期的变化，请{{end}}回滚，但 Savepoint 可能超时：先在作业运行时试做一次，成功后再{{if .managed}}通过 Operator 操作{{else}}用 Savepoint 停止作业{{end}}。"
  risk:
    en: >-
      Checkpoints, and the commits of exactly-once sinks, wait for the trial. A stop whose savepoint fails sends the job
      back to its last checkpoint. If the trial fails, slow the producers until checkpoints are quick, or start from a
      savepoint from before {{.at}}, which repeats all output
      since.{{if .managed}} With upgradeMode stateless the state is lost.{{end}}
    zh: 试做期间，检查点和 exactly-once Sink 的提交都要等待。停止作业时 Savepoint 失败，作业会退回最近的检查点。如果试做失败，请让生产者减速，直到检查点变快；或用 {{.at}} 之前的 Savepoint 启动，但此后的输出会全部重复。{{if .managed}}upgradeMode 为 stateless 时状态会丢失。{{end}}
- id: advice.now.roll-back-operator
  now: roll-back
  action:
    en: "{{if .calm}}No hurry. If this was not intended, roll{{else}}Roll{{end}} back to the previous version, through the operator."
    zh: "{{if .calm}}不急。如果这不是预期的变化，请{{end}}通过 Operator 回滚到上一个版本。"
  risk:
    en: >-
      With upgradeMode stateless the state is lost. If the deploy changed the job's state, the previous version needs a
      savepoint from before {{.at}}. Change the manifest too.
    zh: upgradeMode 为 stateless 时状态会丢失。如果这次部署改变了作业的状态结构，上一个版本需要用 {{.at}} 之前的 Savepoint。请同时修改部署清单。
- id: advice.now.review
  action:
    en: >-
      {{if .restart}}If it was a deploy, find what it{{else}}Find what the deploy{{end}} changed in
      {{.operator}}{{if .frame}}, starting at {{.frame}}{{end}}.
    zh: "{{if .restart}}如果那是一次部署，{{end}}查明这次部署对 {{.operator}} 做了哪些改动{{if .frame}}（从 {{.frame}} 看起）{{end}}。"

- id: advice.now.rescale
  now: rescale
  action:
    en: "{{.raise}}: stop with a savepoint, and start from it. {{.limits}}"
    zh: "{{.raise}}：用 Savepoint 停止作业，再从它启动。{{.limits}}"
  risk:
    en: The job is down until you start it. A parallelism in its code wins over flink run -p.
    zh: 在你重新启动之前，作业一直处于停止状态。代码中设置的并行度优先于 flink run -p。
- id: advice.now.rescale-checkpoint
  widens: true
  now: check
  action:
    en: "{{.raise}}, but only from a retained checkpoint: savepoints would fail. {{.limits}}"
    zh: "{{.raise}}，但只能从保留的检查点启动：Savepoint 会失败。{{.limits}}"
  risk:
    en: Find one before you cancel, or the state is lost. Flink retains none unless the job is set to.
    zh: 取消作业前先找到一个，否则状态会丢失。除非作业设置了保留，Flink 不会保留检查点。
- id: advice.now.rescale-retained
  now: rescale
  action:
    en: >-
      {{.raise}}: note the checkpoint directory, cancel, and start from the newest checkpoint there. A savepoint may
      time out. {{.limits}}
    zh: "{{.raise}}：记下检查点目录，取消作业，再从其中最新的检查点启动。Savepoint 可能超时。{{.limits}}"
  risk:
    en: >-
      Flink's UI shows the directory under Checkpoints; only a checkpoint with a _metadata file is complete. The job is
      down until you start it, and repeats its work since that checkpoint.
    zh: 目录见 Flink UI 的 Checkpoints 页；带 _metadata 文件的检查点才是完整的。在你重新启动之前，作业一直处于停止状态；该检查点之后的工作会重做。
- id: advice.now.rescale-try
  widens: true
  now: check
  action:
    en: >-
      {{.raise}}, but a savepoint may time out: try one while the job runs, and
      {{if .managed}}go through the operator{{else}}stop with another{{end}} only if it completes. {{.limits}}
    zh: "{{.raise}}，但 Savepoint 可能超时：先在作业运行时试做一次，成功后再{{if .managed}}通过 Operator 操作{{else}}用 Savepoint 停止作业{{end}}。{{.limits}}"
  risk:
    en: >-
      Checkpoints, and the commits of exactly-once sinks, wait for the trial. A stop whose savepoint fails sends the job
      back to its last checkpoint. If the trial fails, slow the producers until checkpoints are
      quick.{{if .managed}} With upgradeMode stateless the state is lost.{{end}}
    zh: 试做期间，检查点和 exactly-once Sink 的提交都要等待。停止作业时 Savepoint 失败，作业会退回最近的检查点。如果试做失败，请让生产者减速，直到检查点变快。{{if .managed}}upgradeMode 为 stateless 时状态会丢失。{{end}}
- id: advice.now.rescale-in-place
  now: rescale
  action:
    en: "{{.raise}}. {{.limits}}"
    zh: "{{.raise}}。{{.limits}}"
  risk:
    en: The adaptive scheduler restarts the tasks from the last checkpoint. The next deploy undoes the change.
    zh: 自适应调度器会从最近的检查点重启任务。下次部署会撤销这次调整。
- id: advice.now.rescale-operator
  now: rescale
  action:
    en: "{{.raise}}, through the operator. {{.limits}}"
    zh: "{{.raise}}（通过 Operator）。{{.limits}}"
  risk:
    en: >-
      With upgradeMode stateless the state is lost. An autoscaler, or a parallelism in the job's code, can win over
      this. Change the manifest too.
    zh: upgradeMode 为 stateless 时状态会丢失。Autoscaler 或作业代码中的并行度可能覆盖这次调整。请同时修改部署清单。
- id: advice.now.rescale-autoscaled
  now: rescale
  action:
    en: "{{.raise}}. An autoscaler sets it, so check its limits. {{.limits}}"
    zh: "{{.raise}}。并行度由 Autoscaler 控制，请检查它的上限。{{.limits}}"
- id: advice.now.rescale-reactive
  now: rescale
  action:
    en: "{{.raise}}. In reactive mode the job takes any slots that you add. {{.limits}}"
    zh: "{{.raise}}。在 Reactive 模式下，作业会自动使用新增的 slot。{{.limits}}"
  risk:
    en: The job restarts from its last checkpoint, and loses its state if it has none.
    zh: 作业会从最近的检查点重启；没有检查点则会丢失状态。
