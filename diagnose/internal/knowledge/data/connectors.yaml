# Connectors, and the clients of the systems that they talk to. connector.go explains the fields.

- id: connector/kafka-source
  frames: [flink.connector.kafka.source., kafka.clients.consumer.]
  metrics: [KafkaSourceReader]
  delay: currentEmitEventTimeLag
  says:
    en: The source reads from Kafka.
    zh: 该 Source 读取的是 Kafka。
  example:
    frames: [org.apache.flink.connector.kafka.source.reader.KafkaRecordEmitter.emitRecord]
    metrics: [KafkaSourceReader, pendingRecords]

- id: connector/cdc
  packages: [io.debezium., com.github.shyiko., com.ververica.]
  frames: [flink.cdc.connectors., com.ververica.cdc., io.debezium.]
  metrics: [currentFetchEventTimeLag]
  delay: currentEmitEventTimeLag
  says:
    en: The source reads changes from a log, which one subtask does alone.
    zh: 该 Source 从日志中读取变更，这项工作只由一个子任务完成。
  example:
    frames: [org.apache.flink.cdc.connectors.base.source.reader.IncrementalSourceRecordEmitter.emitRecord]
    metrics: [currentFetchEventTimeLag]

- id: connector/kafka
  frames: [flink.connector.kafka.sink., kafka.clients.producer., FlinkKafkaProducer.]
  metrics: [KafkaProducer]
  says:
    en: The time goes to Kafka's client.
    zh: 时间花在 Kafka 客户端上。
  options: [properties.linger.ms, properties.batch.size, properties.compression.type,
    linger.ms, batch.size, compression.type]
  fixes:
    - id: advice.sink-kafka
      for: sink/slow
      action:
        en: Send larger, compressed batches, and give the topic more partitions if its brokers are the limit.
        zh: 加大批次并开启压缩；如果瓶颈在 Broker，给 Topic 增加分区。
      risk:
        en: Records wait up to linger.ms. More partitions change where each key goes.
        zh: 数据最多会多等 linger.ms。增加分区会改变各 key 所在的分区。
      java: |-
        KafkaSink.builder()
            .setProperty("linger.ms", "20")
            .setProperty("batch.size", "262144")
            .setProperty("compression.type", "lz4")
      sql: |-
        'properties.linger.ms' = '20',
        'properties.batch.size' = '262144',
        'properties.compression.type' = 'lz4'
  example:
    frames: [org.apache.kafka.clients.producer.internals.BufferPool.allocate]
    metrics: [KafkaProducer]

- id: connector/jdbc
  packages: [org.postgresql., oracle.jdbc., com.microsoft.sqlserver., com.zaxxer.]
  frames: [flink.connector.jdbc., org.postgresql.]
  says:
    en: The time goes to a database, through JDBC.
    zh: 时间花在通过 JDBC 访问数据库上。
  options: &jdbc-options [sink.buffer-flush.max-rows, sink.buffer-flush.interval]
  fixes:
    - id: advice.sink-jdbc
      for: sink/slow
      action:
        en: Write in larger batches, and check the table for lock waits and costly indexes.
        zh: 加大写入批次，并检查目标表是否有锁等待或开销大的索引。
      risk:
        en: Rows appear up to a second later, and transactions are larger.
        zh: 数据最多晚一秒可见，事务也会变大。
      java: &jdbc-java |-
        JdbcExecutionOptions.builder()
            .withBatchSize(2000)
            .withBatchIntervalMs(1000)
            .build()
      sql: &jdbc-sql |-
        'sink.buffer-flush.max-rows' = '2000',
        'sink.buffer-flush.interval' = '1s'
  example:
    frames:
      - org.apache.flink.connector.jdbc.internal.JdbcOutputFormat.flush
      - org.postgresql.jdbc.PgStatement.executeBatch

- id: connector/mysql
  packages: [com.mysql., org.mariadb.]
  frames: [com.mysql., org.mariadb.]
  says:
    en: The time goes to a MySQL or MariaDB database.
    zh: 时间花在访问 MySQL 或 MariaDB 数据库上。
  options: *jdbc-options
  fixes:
    - id: advice.sink-mysql
      for: sink/slow
      action:
        en: >-
          Write in larger batches, with rewriteBatchedStatements=true in the JDBC URL. Partition the table if one index
          is the limit.
        zh: 加大写入批次，并在 JDBC URL 中加上 rewriteBatchedStatements=true。如果瓶颈在单个索引，可对表分区。
      risk:
        en: Rows appear up to a second later, and transactions are larger.
        zh: 数据最多晚一秒可见，事务也会变大。
      java: *jdbc-java
      sql: *jdbc-sql
  example:
    frames: [com.mysql.cj.jdbc.StatementImpl.executeBatch]

- id: connector/clickhouse
  packages: [com.clickhouse., ru.yandex.clickhouse.]
  frames: [.clickhouse.]
  says:
    en: The time goes to ClickHouse, where each insert has a high fixed cost.
    zh: 时间花在 ClickHouse 上，它的每次写入都有很高的固定开销。
  fixes:
    - id: advice.sink-clickhouse
      for: sink/slow
      action:
        en: Insert at least 10,000 rows at a time, and spread the writes over the shards of a distributed table.
        zh: 每批至少写入 1 万行，并把写入分散到分布式表的各个分片。
      risk:
        en: Rows appear later. Writing to local tables leaves the sharding to the job.
        zh: 数据可见会变晚。直接写本地表时，分片逻辑要由作业负责。
  example:
    frames: [com.clickhouse.jdbc.internal.InputBasedPreparedStatement.executeBatch]
