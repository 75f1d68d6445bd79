# The operators of Flink SQL. sql.go explains the fields.

- id: sql/join
  kinds: [Join]
  state: unbounded
  filter_can_precede: true
  says:
    en: A regular join keeps every row of both inputs.
    zh: 常规 Join 会保留两路输入的每一行。
  fixes:
    - {use: advice.sql-ttl, for: state/unbounded-sql}
    - {use: advice.interval-join, for: state/unbounded-sql}
    - {use: advice.ttl-hint, for: state/unbounded-sql}
  example:
    plan: "[7]:Join(joinType=[InnerJoin], where=[(id = id0)], leftInputSpec=[NoUniqueKey])"

- id: sql/multi-join
  kinds: [MultiJoin]
  state: unbounded
  says:
    en: A multi-way join keeps every row of all its inputs.
    zh: 多路 Join 会保留所有输入的每一行。
  fixes:
    - {use: advice.sql-ttl, for: state/unbounded-sql}
    - {use: advice.interval-join, for: state/unbounded-sql}
  example:
    plan: "[9]:MultiJoin(commonJoinKey=[id], joinTypes=[INNER, INNER])"

- id: sql/group-aggregate
  kinds: [GroupAggregate, GlobalGroupAggregate]
  state: unbounded
  says:
    en: A GROUP BY without a window keeps a result for every key that it has seen.
    zh: 不带窗口的 GROUP BY 会为出现过的每个 key 保留一份结果。
  fixes:
    - {use: advice.sql-ttl, for: state/unbounded-sql}
    - {use: advice.ttl-hint, for: state/unbounded-sql}
  example:
    plan: "[4]:GroupAggregate(groupBy=[user], select=[user, COUNT(*) AS n])"

- id: sql/incremental-aggregate
  kinds: [IncrementalGroupAggregate]
  state: unbounded
  says:
    en: A split DISTINCT aggregate keeps every distinct value that it has seen.
    zh: 拆分后的 DISTINCT 聚合会保留出现过的每个不同值。
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[6]:IncrementalGroupAggregate(partialAggGrouping=[day, $f2], finalAggGrouping=[day])"

- id: sql/deduplicate
  kinds: [Deduplicate]
  state: unbounded
  says:
    en: A deduplication remembers every key that it has seen.
    zh: 去重算子会记住出现过的每个 key。
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[4]:Deduplicate(keep=[FirstRow], key=[id], order=[PROCTIME])"

- id: sql/rank
  kinds: [Rank]
  state: unbounded
  says:
    en: A Top-N keeps rows for every partition key that it has seen.
    zh: Top-N 会为出现过的每个分区键保留数据。
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[4]:Rank(strategy=[AppendFastStrategy], rankType=[ROW_NUMBER], partitionBy=[auction])"

- id: sql/changelog-normalize
  kinds: [ChangelogNormalize]
  state: unbounded
  filter_can_precede: true
  says:
    en: ChangelogNormalize keeps the last row of every key, so its state is as large as the source table.
    zh: ChangelogNormalize 会保留每个 key 的最新一行，状态与源表一样大。
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[3]:ChangelogNormalize(key=[id])"

- id: sql/sink-materializer
  kinds: [SinkMaterializer]
  state: unbounded
  says:
    en: SinkMaterializer keeps the rows of every primary key, to put changes that arrive out of order right.
    zh: SinkMaterializer 会保留每个主键的数据，用来纠正乱序到达的变更。
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[9]:SinkMaterializer(fields=[id, total], pk=[id])"

- id: sql/window
  kinds: ["*WindowAggregate", "*WindowTableAggregate", WindowJoin, WindowRank, WindowDeduplicate]
  state: window
  example:
    plan: "[6]:GlobalWindowAggregate(groupBy=[auction], window=[HOP(slice_end=[$slice_end], size=[10 s])])"

- id: sql/row-by-row
  kinds: [IntervalJoin, TemporalJoin, LookupJoin, OverAggregate, Correlate]
  filter_can_precede: true
  example:
    plan: "[3]:LookupJoin(table=[default_catalog.default_database.dim], joinType=[InnerJoin], lookup=[id=id])"
