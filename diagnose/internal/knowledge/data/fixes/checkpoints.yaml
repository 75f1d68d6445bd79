# Fixes for slow and failing checkpoints.

- id: advice.unaligned
  action:
    en: Turn on unaligned checkpoints, so that barriers overtake queued records.
    zh: 开启非对齐检查点，让 Barrier 越过排队中的数据。
  risk:
    en: Checkpoints grow by the records in flight, and the job gets no faster.
    zh: 检查点会因保存在途数据而变大，作业本身并不会变快。
  set:
    execution.checkpointing.unaligned.enabled: true

- id: advice.debloat
  action:
    en: Turn on buffer debloating, so that about a second of records is in flight.
    zh: 开启 Buffer Debloating，把在途数据控制在一秒左右。
  risk:
    en: The TaskManagers must restart, and bursty jobs can lose some throughput.
    zh: 需要重启 TaskManager，流量突发的作业可能损失一些吞吐。
  set:
    taskmanager.network.memory.buffer-debloat.enabled: true

- id: advice.check-pauses
  action:
    en: >-
      There is no backpressure, so look for timers or windows that fire all at once, and for clocks that differ
      between machines.
    zh: 没有发现反压，请排查是否有定时器或窗口集中触发，以及各机器的时钟是否一致。

- id: advice.flush-earlier
  action:
    en: >-
      Do less in the snapshot of {{.vertex}}: flush buffers as they fill, and keep large collections out of operator
      state.
    zh: 减少 {{.vertex}} 在快照时的工作：缓冲区写满就刷出，不要把大集合放进 Operator State。

- id: advice.rocksdb-sync
  action:
    en: Give RocksDB more flush threads, and keep timers in RocksDB rather than on the heap.
    zh: 增加 RocksDB 的 flush 线程，并把定时器存在 RocksDB 而不是堆上。
  risk:
    en: It uses more CPU and disk bandwidth.
    zh: 会多占用 CPU 和磁盘带宽。
  set:
    state.backend.rocksdb.thread.num: 4

- id: advice.storage
  action:
    en: Check the checkpoint storage for throttling and the network to it, or make the state smaller.
    zh: 确认检查点存储是否被限流、到存储的网络是否通畅，或者减小状态。

- id: advice.upload-threads
  action:
    en: Upload RocksDB's files on more threads.
    zh: 增加上传 RocksDB 文件的线程数。
  risk:
    en: It is no faster if the storage or the network is at its limit.
    zh: 如果存储或网络已到上限，不会更快。
  set:
    state.backend.rocksdb.checkpoint.transfer.thread.num: 8

- id: advice.read-log
  action:
    en: >-
      Read the JobManager's log at that time for the task that declined and its exception, and check the checkpoint
      directory's permissions and space.
    zh: 查看 JobManager 当时的日志，找出拒绝检查点的任务及其异常，并确认检查点目录的权限和剩余空间。

- id: advice.stuck-checkpoint
  action:
    en: "Find what {{.vertex}} does during a checkpoint: a flush, a commit or an upload is not returning in time."
    zh: 排查 {{.vertex}} 在检查点期间做了什么：有 flush、提交或上传没有及时返回。

- id: advice.timeout
  action:
    en: As a stopgap, raise the checkpoint timeout.
    zh: 作为应急手段，先调大检查点超时。
  risk:
    en: This does not remove the cause, and more records are processed again after a failure.
    zh: 根因仍在，故障时要回放的数据也更多。
  set:
    execution.checkpointing.timeout: "{{.seconds}} s"

- id: advice.min-pause
  action:
    en: Set a minimum pause between checkpoints.
    zh: 设置检查点之间的最小间歇。
  risk:
    en: More records are processed again after a failure, and transactional sinks commit less often.
    zh: 故障时要回放的数据更多，事务型 Sink 的提交也会变少。
  set:
    execution.checkpointing.min-pause: "{{.seconds}} s"

- id: advice.enable-checkpoints
  action:
    en: Turn checkpoints on, unless the job can afford to lose its state.
    zh: 除非作业可以接受丢失状态，否则请开启检查点。
  risk:
    en: It needs durable storage, and transactional sinks then commit once per checkpoint.
    zh: 需要持久化存储，且事务型 Sink 此后每个检查点才提交一次。
  set:
    execution.checkpointing.interval: 1 min
