# Every option of Flink's own that flink-bp reads, advises or mentions. option.go explains the fields.
# A live test looks for each in the jars of every supported version.

- key: execution.checkpointing.checkpoints-after-tasks-finish.enabled
- key: execution.checkpointing.dir
  formerly: {key: state.checkpoints.dir, before: "1.20"}
- key: execution.checkpointing.storage
  formerly: {key: state.checkpoint-storage, before: "1.20"}
- key: execution.checkpointing.incremental
  formerly: {key: state.backend.incremental, before: "1.20"}
  collected: true
- key: execution.checkpointing.interval-during-backlog
  since: "1.19"
  collected: true
- key: execution.checkpointing.interval
- key: execution.checkpointing.min-pause
- key: execution.checkpointing.timeout
- key: execution.checkpointing.tolerable-failed-checkpoints
- key: execution.checkpointing.unaligned.enabled
- key: execution.state-recovery.from-local
  formerly: {key: state.backend.local-recovery, before: "1.20"}
  cluster: true
  collected: true

- key: high-availability.type
  formerly: {key: high-availability, before: "1.17"}
  cluster: true
  collected: true

- key: job.autoscaler.enabled
  external: true
  collected: true
- key: job.autoscaler.scaling.enabled
  external: true
  collected: true
- key: job.autoscaler.vertex.max-parallelism
  external: true
- key: jobmanager.scheduler
  cluster: true
  collected: true

- key: lookup.cache
- key: lookup.partial-cache.cache-missing-key
- key: lookup.partial-cache.expire-after-write
- key: lookup.partial-cache.max-rows

- key: metrics.fetcher.update-interval
  cluster: true
  collected: true
- key: metrics.internal.query-service.port
  cluster: true
- key: metrics.latency.interval

- key: pipeline.generic-types
  collected: true
- key: pipeline.jobvertex-parallelism-overrides
  collected: true
- key: pipeline.max-parallelism
- key: pipeline.object-reuse
  collected: true

- key: rest.flamegraph.enabled
  cluster: true
- key: rest.flamegraph.stack-depth
  cluster: true
- key: scan.watermark.alignment.group
  since: "1.18"
- key: scan.watermark.alignment.max-drift
  since: "1.18"
- key: security.ssl.algorithms
  cluster: true

- key: sink.parallelism

- key: state.backend.forst.cache.size-based-limit
  since: "2.0"
- key: state.backend.rocksdb.checkpoint.transfer.thread.num
  collected: true
- key: state.backend.rocksdb.localdir
  cluster: true
- key: state.backend.rocksdb.memory.write-buffer-ratio
  collected: true
- key: state.backend.rocksdb.thread.num
  collected: true
- key: state.backend.rocksdb.timer-service.factory
  collected: true
- key: state.backend.rocksdb.use-bloom-filter
  collected: true
- key: state.backend.type

- key: table.exec.async-lookup.buffer-capacity
- key: table.exec.async-scalar.max-concurrent-operations
  formerly: {key: table.exec.async-scalar.buffer-capacity, before: "2.1"}
  since: "1.19"
- key: table.exec.mini-batch.allow-latency
- key: table.exec.mini-batch.enabled
- key: table.exec.mini-batch.size
- key: table.exec.rank.topn-cache-size
- key: table.exec.resource.default-parallelism
- key: table.exec.source.idle-timeout
- key: table.exec.state.ttl
- key: table.optimizer.agg-phase-strategy
- key: table.optimizer.distinct-agg.split.enabled
  collected: true

- key: taskmanager.load-balance.mode
  since: "1.19"
  cluster: true
  collected: true
- key: taskmanager.memory.managed.fraction
  cluster: true
  collected: true
- key: taskmanager.memory.managed.size
  cluster: true
  collected: true
- key: taskmanager.memory.process.size
  cluster: true
- key: taskmanager.memory.task.off-heap.size
  cluster: true
- key: taskmanager.numberOfTaskSlots
  cluster: true
- key: taskmanager.network.adaptive-partitioner.enabled
  since: "2.3"
  collected: true
- key: taskmanager.network.memory.buffer-debloat.enabled
  cluster: true
  collected: true

# These show how a cluster is deployed.
- key: execution.checkpointing.savepoint-dir
  formerly: {key: state.savepoints.dir, before: "1.20"}
- key: execution.target
- key: high-availability.cluster-id
  cluster: true
- key: kubernetes.cluster-id
  cluster: true
- key: kubernetes.namespace
  cluster: true
- key: kubernetes.internal.jobmanager.entrypoint.class
  cluster: true
- key: kubernetes.internal.cluster-mode
  external: true
# Only the fixes for failures mention these.
- key: classloader.check-leaked-classloader
  cluster: true
- key: classloader.resolve-order
  cluster: true
- key: env.java.opts.all
  cluster: true
- key: heartbeat.timeout
  cluster: true
- key: io.tmp.dirs
  cluster: true
- key: jobmanager.memory.jvm-metaspace.size
  cluster: true
- key: jobmanager.memory.process.size
  cluster: true
- key: kubernetes.service-account
  cluster: true
- key: pekko.ask.timeout
  cluster: true
- key: pekko.framesize
  cluster: true
- key: security.kerberos.login.contexts
  cluster: true
- key: security.kerberos.login.keytab
  cluster: true
- key: security.kerberos.login.principal
  cluster: true
- key: table.exec.sink.not-null-enforcer
- key: table.generated-code.max-length
- key: task.cancellation.timeout
  cluster: true
- key: taskmanager.memory.framework.off-heap.size
  cluster: true
- key: taskmanager.memory.jvm-metaspace.size
  cluster: true
- key: taskmanager.memory.jvm-overhead.fraction
  cluster: true
- key: taskmanager.memory.jvm-overhead.max
  cluster: true
- key: taskmanager.memory.network.fraction
  cluster: true
- key: taskmanager.memory.network.max
  cluster: true
- key: taskmanager.network.request-backoff.max
  cluster: true
