# Why jobs fail. The first entry that fits is used. failure.go explains the fields.

- id: failure/out-of-memory
  messages: [OutOfMemoryError]
  fixes:
    - id: advice.failure-memory
      action:
        en: Give the TaskManagers more of the kind of memory that the message names, or find what fills it.
        zh: 按异常信息中提到的内存类型给 TaskManager 加内存，或找出是什么把它占满了。
  example:
    exception: "java.lang.OutOfMemoryError: Java heap space"

- id: failure/too-many-failed-checkpoints
  messages: [tolerable failure threshold]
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
  fixes: [{use: advice.failure-slots}]
  example:
    exception: >-
      org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: Could not acquire the minimum
      required resources.

- id: failure/taskmanager-lost
  messages: [Heartbeat, no longer reachable, RemoteTransportException, TaskExecutor is shutting down]
  fixes:
    - id: advice.failure-host
      action:
        en: A TaskManager went away. Check whether it was killed for memory, evicted, or paused by garbage collection.
        zh: 有 TaskManager 失联。请确认它是否因内存超限被杀、被驱逐，或因 GC 长时间停顿。
  example:
    exception: "java.util.concurrent.TimeoutException: Heartbeat of TaskManager with id tm-1 timed out."
