# Fixes for large or growing state.

- id: advice.ttl
  action: &ttl-action
    en: "Give the keyed state a TTL, or a shorter one: as long as results need it, a day in this example."
    zh: 给 Keyed State 设置 TTL 或缩短现有 TTL：够业务使用即可，示例中为一天。
  risk: &ttl-risk
    en: A key that returns after it has expired starts from nothing.
    zh: 过期后再次出现的 key 会从空状态开始计算。
  older_risk: &ttl-restore
    before: "2.2"
    en: >-
      A key that returns after it has expired starts from nothing. Before Flink 2.2, state saved without a TTL does not
      restore with one.
    zh: 过期后再次出现的 key 会从空状态开始计算。Flink 2.2 之前，未设 TTL 时保存的状态在加上 TTL 后无法恢复。
  java: |-
    descriptor.enableTimeToLive(
        StateTtlConfig.newBuilder({{if atLeast .flink "1.19"}}Duration.ofDays(1){{else}}Time.days(1){{end}})
            .cleanupInRocksdbCompactFilter(1000{{if atLeast .flink "1.20"}}, Duration.ofDays(1){{end}})
            .build());

- id: advice.heap-ttl
  action: *ttl-action
  risk: *ttl-risk
  older_risk: *ttl-restore
  java: |-
    descriptor.enableTimeToLive(
        StateTtlConfig.newBuilder({{if atLeast .flink "1.19"}}Duration.ofDays(1){{else}}Time.days(1){{end}})
            .cleanupIncrementally(10, false)
            .build());

- id: advice.operator-state
  action:
    en: "{{.vertex}} is not keyed, so this is operator state: bound the buffer or list that it keeps."
    zh: "{{.vertex}} 没有按 key 分区，增长的是 Operator State：请给它保存的缓冲区或列表设上限。"

- id: advice.aggregate-window
  action:
    en: If the window keeps every record, aggregate as they arrive, so that it keeps one value per key.
    zh: 如果窗口缓存了每一条数据，请改为增量聚合，每个 key 只保留一个值。
  risk:
    en: Windows that are open in a savepoint do not carry over.
    zh: Savepoint 中尚未关闭的窗口无法沿用。
  java: |-
    .window(...)
    .aggregate(new MyAggregateFunction(), new MyProcessWindowFunction())

- id: advice.smaller-window
  action:
    en: Use smaller windows, or fewer that overlap, and roll their results up.
    zh: 缩小窗口或减少窗口重叠，再对结果做汇总。
  risk:
    en: It changes when results appear, and open windows do not carry over.
    zh: 结果的输出时机会变，尚未关闭的窗口无法沿用。

- id: advice.managed-fraction
  raises: true
  action:
    en: Give RocksDB more managed memory for its cache and write buffers.
    zh: 给 RocksDB 更多托管内存，用于缓存和写缓冲。
  risk:
    en: It comes out of the task heap, and the TaskManagers must restart.
    zh: 这部分内存来自任务堆，且需要重启 TaskManager。
  set:
    taskmanager.memory.managed.fraction: 0.6

- id: advice.managed-size
  action:
    en: >-
      Give RocksDB more managed memory: raise taskmanager.memory.managed.size from {{.size}}. While that is set, the
      fraction is ignored.
    zh: 给 RocksDB 更多托管内存：调大 taskmanager.memory.managed.size（当前为 {{.size}}）。设置了该项时，比例配置不生效。
  risk:
    en: It comes out of the task heap unless the TaskManagers grow, and they must restart.
    zh: 除非同时加大 TaskManager，否则会挤占任务堆，且需要重启 TaskManager。

- id: advice.own-slot-group
  api: datastream
  action:
    en: Give {{.vertex}} a slot sharing group of its own, so that it does not share RocksDB's memory with {{.sharers}}.
    zh: 给 {{.vertex}} 单独设置 slot 共享组，使它不再与 {{.sharers}} 共用 RocksDB 的内存。
  risk:
    en: >-
      It takes up to {{.slots}} more slots, and the job does not start without them. It can split a chain, so state
      restores only where operators have a uid.
    zh: 最多需要再增加 {{.slots}} 个 slot，不够则作业无法启动。这可能拆开算子链，因此只有设置了 uid 的算子才能恢复状态。
  java: |-
    .slotSharingGroup("large-state")  // on this operator
    .slotSharingGroup("default")      // on the next, which would inherit the group

- id: advice.rocksdb-writes
  raises: true
  action:
    en: >-
      The time goes to writes, which RocksDB stalls while it is behind: give the write buffers a larger share, and
      flushes and compaction more threads.
    zh: 时间花在写入上，RocksDB 跟不上时会暂停写入：提高写缓冲的占比，并增加 flush 和 compaction 线程。
  risk:
    en: The read cache shrinks, and more CPU is used.
    zh: 读缓存会变小，CPU 占用会增加。
  set:
    state.backend.rocksdb.memory.write-buffer-ratio: 0.6
    state.backend.rocksdb.thread.num: 4

- id: advice.fewer-reads
  api: datastream
  action:
    en: "The time goes to reads: read less state for each record."
    zh: 时间花在读取上：减少每条数据的状态读取量。

- id: advice.fewer-accesses
  action:
    en: >-
      The state is small, so more memory or a faster disk will not help. Touch it less often for each record, or keep it
      on the heap.
    zh: 状态很小，加内存或换更快的磁盘没有用。请减少每条数据的状态访问次数，或把状态放在堆上。
  risk:
    en: A change of state backend needs a savepoint in canonical format.
    zh: 更换状态后端需要标准（canonical）格式的 Savepoint。

- id: advice.rocksdb-reads
  action:
    en: Turn on Bloom filters, so that RocksDB finds a key with fewer reads.
    zh: 开启布隆过滤器，让 RocksDB 用更少的读取找到一个 key。
  risk:
    en: The filters take room in the cache, and do not speed up iteration.
    zh: 过滤器会占用缓存，且不能加速遍历。
  set:
    state.backend.rocksdb.use-bloom-filter: true

- id: advice.heap-timers
  action:
    en: "The time goes to timers: if there are few, keep them on the heap."
    zh: 时间花在定时器上：如果数量不多，可把定时器放在堆上。
  risk:
    en: They must fit in memory, and lengthen the synchronous part of checkpoints.
    zh: 内存必须放得下，且会拉长检查点的同步阶段。
  set:
    state.backend.rocksdb.timer-service.factory: HEAP

- id: advice.local-disk
  action:
    en: Make sure that RocksDB works on a local SSD, not a network volume.
    zh: 确认 RocksDB 使用的是本地 SSD，而不是网络盘。
  set:
    state.backend.rocksdb.localdir: /mnt/ssd/rocksdb

- id: advice.incremental
  action:
    en: Turn on incremental checkpoints.
    zh: 开启增量检查点。
  risk:
    en: A restore can get faster or slower, and checkpoints share files, so never delete them by hand.
    zh: 恢复可能变快也可能变慢；各检查点会共用文件，切勿手动删除。
  set:
    execution.checkpointing.incremental: true

- id: advice.to-rocksdb
  action:
    en: Move the state to RocksDB, with incremental checkpoints.
    zh: 把状态后端换成 RocksDB，并开启增量检查点。
  risk:
    en: Each state access gets slower, and the move needs a savepoint in canonical format.
    zh: 每次状态访问都会变慢，迁移需要标准（canonical）格式的 Savepoint。
  set:
    state.backend.type: rocksdb
    execution.checkpointing.incremental: true

- id: advice.local-recovery
  action:
    en: Turn on local recovery, so that tasks restore from their own disk.
    zh: 开启本地恢复，让任务从本机磁盘恢复状态。
  risk:
    en: It takes local disk, and does nothing for tasks whose TaskManager was lost.
    zh: 会占用本地磁盘，且对 TaskManager 已丢失的任务无效。
  set:
    execution.state-recovery.from-local: true

- id: advice.smaller-restore
  action:
    en: Make the state of {{.vertex}} smaller, or spread it over more subtasks, which download in parallel.
    zh: 减小 {{.vertex}} 的状态，或提高并行度，让更多子任务并行下载。
