# Why jobs fail. The first entry that fits is used. failure.go explains the fields.

- id: failure/out-of-memory
  messages: [OutOfMemoryError]
  says:
    en: A JVM ran out of memory.
    zh: 有 JVM 内存耗尽。
  fixes:
    - id: advice.failure-memory
      action:
        en: Give the TaskManagers more of the kind of memory that the message names, or find what fills it.
        zh: 按异常信息中提到的内存类型给 TaskManager 加内存，或找出是什么把它占满了。
  example:
    exception: "java.lang.OutOfMemoryError: Java heap space"

- id: failure/too-many-failed-checkpoints
  messages: [tolerable failure threshold]
  says:
    en: Flink failed the job because too many checkpoints in a row failed.
    zh: 检查点连续失败的次数过多，Flink 因此让作业失败。
  fixes:
    - id: advice.failure-checkpoints
      action:
        en: >-
          Failed checkpoints end the job: fix their cause, and raise
          execution.checkpointing.tolerable-failed-checkpoints meanwhile.
        zh: 检查点失败导致作业失败：请解决其根因，期间可先调大 execution.checkpointing.tolerable-failed-checkpoints。
  example:
    exception: "org.apache.flink.util.FlinkRuntimeException: Exceeded checkpoint tolerable failure threshold."

- id: failure/no-slots
  messages: [NoResourceAvailableException]
  says:
    en: The cluster did not give the job enough slots in time.
    zh: 集群没能及时给作业分配足够的 slot。
  fixes: [{use: advice.failure-slots}]
  example:
    exception: >-
      org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: Could not acquire the minimum
      required resources.

- id: failure/taskmanager-lost
  messages: [Heartbeat, no longer reachable, RemoteTransportException, TaskExecutor is shutting down]
  says:
    en: A TaskManager stopped or could not be reached.
    zh: 有 TaskManager 已停止或无法连接。
  fixes:
    - id: advice.failure-host
      action:
        en: Check whether the TaskManager was killed for memory, evicted, or paused by garbage collection.
        zh: 请确认该 TaskManager 是否因内存超限被杀、被驱逐，或因 GC 长时间停顿。
  example:
    exception: "java.util.concurrent.TimeoutException: Heartbeat of TaskManager with id tm-1 timed out."
