# The operators of Flink SQL. sql.go explains the fields.

- id: sql/join
  kinds: [Join]
  state: unbounded
  filter_can_precede: true
  fixes:
    - {use: advice.sql-ttl, for: state/unbounded-sql}
    - {use: advice.interval-join, for: state/unbounded-sql}
    - {use: advice.ttl-hint, for: state/unbounded-sql}
  example:
    plan: "[7]:Join(joinType=[InnerJoin], where=[(id = id0)], leftInputSpec=[NoUniqueKey])"

- id: sql/multi-join
  kinds: [MultiJoin]
  state: unbounded
  fixes:
    - {use: advice.sql-ttl, for: state/unbounded-sql}
    - {use: advice.interval-join, for: state/unbounded-sql}
  example:
    plan: "[9]:MultiJoin(commonJoinKey=[id], joinTypes=[INNER, INNER])"

- id: sql/group-aggregate
  kinds: [GroupAggregate, GlobalGroupAggregate]
  state: unbounded
  fixes:
    - {use: advice.sql-ttl, for: state/unbounded-sql}
    - {use: advice.ttl-hint, for: state/unbounded-sql}
  example:
    plan: "[4]:GroupAggregate(groupBy=[user], select=[user, COUNT(*) AS n])"

- id: sql/incremental-aggregate
  kinds: [IncrementalGroupAggregate]
  state: unbounded
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[6]:IncrementalGroupAggregate(partialAggGrouping=[day, $f2], finalAggGrouping=[day])"

- id: sql/deduplicate
  kinds: [Deduplicate]
  state: unbounded
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[4]:Deduplicate(keep=[FirstRow], key=[id], order=[PROCTIME])"

- id: sql/rank
  kinds: [Rank]
  state: unbounded
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[4]:Rank(strategy=[AppendFastStrategy], rankType=[ROW_NUMBER], partitionBy=[auction])"

- id: sql/changelog-normalize
  kinds: [ChangelogNormalize]
  state: unbounded
  filter_can_precede: true
  fixes: [{use: advice.sql-ttl, for: state/unbounded-sql}]
  example:
    plan: "[3]:ChangelogNormalize(key=[id])"

- id: sql/sink-materializer
  kinds: [SinkMaterializer]
  state: unbounded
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
