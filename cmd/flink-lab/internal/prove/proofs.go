package prove

import (
	"github.com/flink-bp/flink-bp/diagnose"
)

// Proof is a fault, the way to apply the report's advice to its job, and the
// figure which that must improve.
type Proof struct {
	Name     string
	scenario string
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
			Name: "rebalance", scenario: "station", params: "backlog=true", rule: "skew/hot-key",
			apply: parallelismAs("rebalance"), figure: rateInto("Map"), promise: expected,
		},
		{
			Name: "hot-key-parallelism", scenario: "station", params: "backlog=true", rule: "skew/hot-key",
			apply: always("parallelism=16"), figure: rateInto("Map"), promise: scalingLimit, futile: true,
		},
		{
			// The demand is more than five key groups can carry, so the forecast has to be of capacity.
			Name: "key-groups", scenario: "key-groups", params: "rate=700 readers=2", rule: "skew/key-groups",
			apply: parallelismAs("parallelism"), figure: rateInto("enrich"), promise: expected,
		},
		{
			Name: "async-capacity", scenario: "async-full", rule: "code/async-capacity",
			apply: multiplyCapacity(5), figure: rateInto("fetch-price"), promise: expected,
		},
		{
			Name: "scale-up", scenario: "union", rule: "capacity/under-provisioned",
			apply: parallelismAs("parallelism"), figure: rateInto("enrich"), promise: expected,
		},
		{
			// Once enrich has room, the one reader's decoding limits the job, short of the demand.
			Name: "next-bottleneck", scenario: "unequal-parallelism", params: "rate=600 decode=3",
			rule:  "capacity/under-provisioned",
			apply: parallelismAs("enrichers"), figure: rateInto("enrich"), promise: expected,
		},
		{
			Name: "parallel-writes", scenario: "slow-sink", params: "backlog=true", rule: "capacity/under-provisioned",
			apply: parallelismAs("parallelism"), figure: rateInto("warehouse"), promise: expected,
		},
		{
			Name: "two-phase", scenario: "sql-hot-group", rule: "sql/two-phase",
			apply: pasteSettings(), figure: rateInto("Source: orders"),
		},
		{
			Name: "unaligned", scenario: "barrier-delay", rule: "checkpoint/barrier-delay",
			apply: pasteSettings(), figure: checkpointDuration,
		},
		{
			Name: "incremental", scenario: "full-checkpoints", rule: "state/full-checkpoints",
			apply: pasteSettings(), figure: checkpointWritten,
		},
		// The advice for these three is in minutes or days, which a run of one minute cannot wait for.
		{
			Name: "ttl", scenario: "growing-state", rule: "state/growth",
			apply: ifAdvised("enableTimeToLive", "ttl=3s"), figure: stateSize,
		},
		{
			Name: "sql-ttl", scenario: "sql-join", rule: "state/unbounded-sql",
			apply: ifAdvised("table.exec.state.ttl", "table.exec.state.ttl=2s"), figure: stateSize,
		},
		{
			Name: "idleness", scenario: "silent-partition", rule: "watermark/stalled",
			apply: ifAdvised("withIdleness", "idleness=3s"), figure: rateOutOf("latest-click"),
		},
	}
}
