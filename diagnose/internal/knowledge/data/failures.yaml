# Why jobs fail. failure.go explains the fields.

- id: failure/out-of-memory
  classes: [OutOfMemoryError, OutOfDirectMemoryError]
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
  classes: [NoResourceAvailableException]
  says:
    en: The cluster did not give the job enough slots in time.
    zh: 集群没能及时给作业分配足够的 slot。
  fixes: [{use: advice.failure-slots}]
  example:
    exception: >-
      org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException: Could not acquire the minimum
      required resources.

- id: failure/taskmanager-lost
  classes: [RemoteTransportException]
  messages: [Heartbeat of TaskManager, is no longer reachable, TaskExecutor is shutting down]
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

- id: failure/unreachable
  classes: [ConnectException, UnknownHostException, NoRouteToHostException, SocketTimeoutException, SocketException,
    ConnectTimeoutException, AnnotatedConnectException, HttpHostConnectException]
  says:
    en: The job could not reach another system. No record is at fault.
    zh: 作业连不上另一个系统，与具体数据无关。
  fixes:
    - id: advice.failure-network
      action:
        en: >-
          Check that the system{{if .frame}} called at {{.frame}}{{end}} is up, and that the TaskManagers can resolve
          and reach its address.
        zh: 确认{{if .frame}} {{.frame}} 调用的{{end}}外部系统在正常运行，且 TaskManager 能解析并连通它的地址。
  example:
    exception: >-
      java.net.ConnectException: Connection refused

- id: failure/not-authorised
  classes: [SaslAuthenticationException, SslAuthenticationException, AuthenticationException, LoginException,
    TopicAuthorizationException, GroupAuthorizationException, TransactionalIdAuthorizationException,
    ClusterAuthorizationException, SSLHandshakeException, SunCertPathBuilderException, CertificateExpiredException,
    AccessControlException]
  messages: [password authentication failed, Access denied for user]
  says:
    en: Another system refused the job's credentials, certificate or rights. No record is at fault.
    zh: 外部系统拒绝了作业的凭据、证书或权限，与具体数据无关。
  fixes:
    - id: advice.failure-credentials
      action:
        en: >-
          Check whether the job's password, key or certificate has expired or changed, and whether it still has its
          rights.
        zh: 检查作业的密码、密钥或证书是否已过期或被更换，以及它的权限是否还在。
  example:
    exception: >-
      org.apache.kafka.common.errors.TopicAuthorizationException: Not authorized to access topics: [orders]

- id: failure/log-purged
  messages: [no longer available on the server, purged binary logs, Could not find first log file name,
    requested WAL segment]
  says:
    en: The database has deleted the part of its log that the job still needs. A restart cannot help.
    zh: 数据库已删除作业仍然需要的那部分日志，重启无济于事。
  fixes:
    - id: advice.failure-log-purged
      action:
        en: >-
          Start the job without its state, so that it takes a new snapshot, and make the database keep its log for
          longer.
        zh: 不带状态启动作业，让它重新做一次全量快照，并延长数据库的日志保留时间。
      risk:
        en: Rows that were deleted meanwhile stay in the sink, and all state starts from nothing.
        zh: 这期间被删除的行会留在 Sink 中，所有状态都要从头计算。
  example:
    exception: >-
      io.debezium.DebeziumException: The connector is trying to read binlog starting at a position, but this is no
      longer available on the server.
