package prove

import (
	"github.com/flink-bp/flink-bp/diagnose"
)

// Proof is a fault, the way to apply the report's advice to its job, and the
// figure which that must improve.
type Proof struct {
	Name     string
	Scenario string
	// params are added to the scenario's, both before and after the fix.
	params string
	// rule is the finding whose advice is followed.
	rule   diagnose.RuleID
	apply  fix
	figure figure
	// promise reads the throughput that the report forecasts; nil for other figures.
	promise func(*diagnose.Forecast) diagnose.Reading
	// futile marks a change that the report says will not help.
	futile bool
}

func expected(f *diagnose.Forecast) diagnose.Reading     { return f.Expected }
func scalingLimit(f *diagnose.Forecast) diagnose.Reading { return f.ScalingLimit }

// All returns every proof.
func All() []Proof {
	return []Proof{
		{
			Name: "rebalance", Scenario: "station", params: "backlog=true", rule: "skew/hot-key",
			apply: parallelismAs("rebalance"), figure: rateInto("Map"), promise: expected,
		},
		{
			Name: "hot-key-parallelism", Scenario: "station", params: "backlog=true", rule: "skew/hot-key",
			apply: always("parallelism=16"), figure: rateInto("Map"), promise: scalingLimit, futile: true,
		},
		{
			// The demand is more than five key groups can carry, so the forecast has to be of capacity.
			Name: "key-groups", Scenario: "key-groups", params: "rate=700 readers=2", rule: "skew/key-groups",
			apply: parallelismAs("parallelism"), figure: rateInto("enrich"), promise: expected,
		},
		{
			Name: "async-capacity", Scenario: "async-full", rule: "code/async-capacity",
			apply: multiplyCapacity(5), figure: rateInto("fetch-price"), promise: expected,
		},
		{
			Name: "scale-up", Scenario: "union", rule: "capacity/under-provisioned",
			apply: parallelismAs("parallelism"), figure: rateInto("enrich"), promise: expected,
		},
		{
			// Once enrich has room, the one reader's decoding limits the job, short of the demand.
			Name: "next-bottleneck", Scenario: "unequal-parallelism", params: "rate=600 decode=3",
			rule:  "capacity/under-provisioned",
			apply: parallelismAs("enrichers"), figure: rateInto("enrich"), promise: expected,
		},
		{
			Name: "parallel-writes", Scenario: "slow-sink", params: "backlog=true", rule: "capacity/under-provisioned",
			apply: parallelismAs("parallelism"), figure: rateInto("warehouse"), promise: expected,
		},
		{
			Name: "two-phase", Scenario: "sql-hot-group", rule: "sql/two-phase",
			apply: pasteSettings(), figure: rateInto("Source: orders"),
		},
		{
			Name: "unaligned", Scenario: "barrier-delay", rule: "checkpoint/barrier-delay",
			apply: pasteSettings(), figure: checkpointDuration,
		},
		{
			Name: "incremental", Scenario: "full-checkpoints", rule: "state/full-checkpoints",
			apply: pasteSettings(), figure: checkpointWritten,
		},
		// The advice for these three is in minutes or days, which a run of one minute cannot wait for.
		{
			Name: "ttl", Scenario: "growing-state", rule: "state/growth",
			apply: ifAdvised("enableTimeToLive", "ttl=3s"), figure: stateSize,
		},
		{
			Name: "sql-ttl", Scenario: "sql-join", rule: "state/unbounded-sql",
			apply: ifAdvised("table.exec.state.ttl", "table.exec.state.ttl=2s"), figure: stateSize,
		},
		{
			Name: "idleness", Scenario: "silent-partition", rule: "watermark/stalled",
			apply: ifAdvised("withIdleness", "idleness=3s"), figure: rateOutOf("latest-click"),
		},
		{
			Name: "jdbc-batches", Scenario: "jdbc-small-batches", rule: "sink/slow",
			apply: pasteFrom("jdbc-batches"), figure: rateOutOf("Source"),
		},
		{
			Name: "postgres-rewrite", Scenario: "jdbc-slow-flush", rule: "checkpoint/flush",
			apply: ifAdvised("postgres-rewrite", "url-query=?reWriteBatchedInserts=true"), figure: checkpointDuration,
		},
		{
			Name: "lookup-cache", Scenario: "jdbc-lookup", rule: "sql/sync-lookup",
			apply: pasteFrom("lookup-cache"), figure: rateOutOf("Source"),
		},
		{
			Name: "kafka-batches", Scenario: "kafka-write-quota", rule: "sink/slow",
			apply: pasteFrom("sink-kafka"), figure: rateOutOf("Source"),
		},
		{
			Name: "kafka-codec", Scenario: "kafka-gzip", rule: "sink/slow",
			apply: pasteFrom("kafka-cheaper-codec"), figure: rateOutOf("Source"),
		},
		{
			Name: "sql-overrides", Scenario: "auction-udf", rule: "capacity/under-provisioned",
			apply: pasteFrom("scale"), figure: rateOutOf("Source"),
		},
		{
			Name: "past-partitions", Scenario: "kafka-few-partitions", params: "readers=2",
			rule:  "capacity/under-provisioned",
			apply: parallelismAs("parallelism"), figure: rateOutOf("Source"),
		},
		{
			Name: "ttl-hint", Scenario: "auction-join", rule: "state/unbounded-sql",
			apply: ifAdvised("STATE_TTL", "hint=/*+ STATE_TTL('a' = '3s', 'b' = '3s') */"), figure: stateSize,
		},
	}
}
