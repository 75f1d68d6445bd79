package rules

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestLocator(t *testing.T) {
	const even = "capacity/under-provisioned@"
	legacy := func() *testVertex { return chainOf(1, "source", "map").busy(math.NaN()) }
	const legacyThread = "org.apache.flink.streaming.runtime.tasks.SourceStreamTask$LegacySourceFunctionThread.run:338"
	checkStories(t, []story{
		{"a busy vertex that is itself backpressured is a victim", snapshotOf(
			blockedSource(2), chainOf(2, "a").from("source", "FORWARD").busy(0.92).backpressured(0.3),
			chainOf(2, "b").from("a", "REBALANCE").busy(1),
		), says(even+"b", "backpressure/bottleneck@b")},
		{"two branches are both followed", snapshotOf(
			blockedSource(2), chainOf(2, "a").from("source", "REBALANCE").busy(1), chainOf(2, "b").from("source", "REBALANCE").busy(0.97),
			chainOf(2, "c").from("source", "REBALANCE"),
		), says(even+"a", "backpressure/bottleneck@a", even+"b", "backpressure/bottleneck@b")},
		{"over a FORWARD edge only a subtask's own feeder counts", snapshotOf(
			chainOf(2, "source").backpressured(0, 0.4), chainOf(2, "a").from("source", "FORWARD").busy(0.95, 0.3),
		), nil},
		{"saturated while the buffers in front of it still fill", snapshotOf(
			chainOf(4, "source").rates(175), chainOf(4, "a").from("source", "HASH").rates(160, 110).busy(1, 0.7),
		), says("skew/hot-key@a", "backpressure/bottleneck@a")},
		{"saturated but holding nobody back", snapshotOf(chainOf(2, "source"), chainOf(2, "a").from("source", "HASH").busy(0.93)), nil},
		{"HIGH backpressure in front of a vertex that is nearly saturated", snapshotOf(
			blockedSource(2), chainOf(2, "a").from("source", "HASH").busy(0.84, 0.82),
		), says(even+"a", "backpressure/bottleneck@a")},
		{"HIGH backpressure with no culprit names the victim only", snapshotOf(
			blockedSource(2), chainOf(2, "a").from("source", "HASH").busy(0.2),
		), says("backpressure/bottleneck@source")},
		{"a legacy source that sleeps between records", snapshotOf(legacy()).
			sampled("source", 0, stackOf(0, 19, legacyThread, "com.acme.Feed.run:20", sleepFrame),
				stackOf(1, 0, legacyThread, "com.acme.Feed.run:18", hopFrame)), nil},
		{"a legacy source whose chain takes its time", snapshotOf(legacy()).
			sampled("source", 0, stackOf(20, 0, legacyThread, "com.acme.Feed.run:18", hopFrame, "com.acme.Score.map:7")),
			says("code/cpu@source", "backpressure/bottleneck@source", even+"source")},
		{"a reader that waits while it decodes a record", snapshotOf(chainOf(1, "source").busy(1)).
			sampled("source", 0,
				stackOf(100, 0, inputFrame, "org.apache.flink.connector.kafka.source.reader.KafkaRecordEmitter.emitRecord:53",
					"com.acme.Schemas.fetch:7", socketRead)),
			says("code/blocking-call@source", "backpressure/bottleneck@source", even+"source")},
		{"a busy source chain with no lag keeps up", snapshotOf(chainOf(1, "source", "map").busy(0.93).lag(10, 0)).
			sampled("source", 0, stackOf(90, 0, inputFrame, hopFrame, "com.acme.Score.map:7")), nil},
	})
}

func TestSpread(t *testing.T) {
	keyed := func(p int) *testVertex { return chainOf(p, "a").from("source", "HASH") }
	at := func(rule string) []string { return says(rule+"@a", "backpressure/bottleneck@a") }
	checkStories(t, []story{
		{"one key floods a subtask", snapshotOf(blockedSource(4), keyed(4).rates(900, 30).busy(1, 0.04)), at("skew/hot-key")},
		{"uneven but mostly idle", snapshotOf(chainOf(4, "source"), keyed(4).rates(90, 3).busy(0.1, 0)), nil},
		{"two hot keys", snapshotOf(blockedSource(4), keyed(8).rates(900, 900, 30).busy(1, 1, 0.04)), at("skew/hot-key")},
		{"a hot key among few keys", snapshotOf(blockedSource(4), keyed(8).rates(900, 3, 3, 3, 0).busy(1, 0)), at("skew/hot-key")},
		{
			"a few keys that collide", snapshotOf(blockedSource(4), keyed(8).rates(200, 100, 100, 0).busy(1, 0.5, 0.5, 0)),
			at("skew/few-keys"),
		},
		{"key groups explain twice the records", snapshotOf(blockedSource(4),
			keyed(4).rates(200, 100).busy(1, 0.5).with(func(v *diagnose.Vertex) { v.MaxParallelism = 5 })), at("skew/key-groups")},
		{"key groups do not explain ten times the records", snapshotOf(blockedSource(4),
			keyed(4).rates(1000, 100).busy(1, 0.1).with(func(v *diagnose.Vertex) { v.MaxParallelism = 5 })), at("skew/hot-key")},
		{
			"chance differences between keys", snapshotOf(blockedSource(4), keyed(4).rates(130, 100).busy(1, 0.77)),
			at("capacity/under-provisioned"),
		},
		{"equal records at unequal cost", snapshotOf(blockedSource(4), keyed(4).busy(1, 0.2)), at("skew/slow-subtask")},
		{"the slow subtasks share a host", snapshotOf(blockedSource(4), keyed(4).busy(1, 0.2, 1, 0.2)), at("host/slow-taskmanager")},
		{"the slow subtasks are on different hosts", snapshotOf(blockedSource(4), keyed(4).busy(1, 1, 0.2)), at("skew/slow-subtask")},
		{"the others got nothing in this window, but as much over the minute", snapshotOf(blockedSource(4),
			keyed(4).rates(100, 0).minuteRates(100).busy(1, 0.1)), at("skew/slow-subtask")},
		{"a subtask that has stopped is not merely slow", snapshotOf(blockedSource(4),
			keyed(4).rates(0).minuteRates(30).busy(1, 0.02)), says("backpressure/bottleneck@a")},
		{"a rebalance is never blamed for uneven records", snapshotOf(blockedSource(4),
			chainOf(4, "a").from("source", "REBALANCE").rates(100, 2).busy(1, 0)), says("backpressure/bottleneck@a")},
		{"a hot key that is newer than the minute averages", snapshotOf(blockedSource(4),
			keyed(4).rates(900, 30).minuteRates(200, 150).busy(1, 0.04).with(func(v *diagnose.Vertex) {
				v.Subtasks[0].BusyMinute = diagnose.Measured(0.6)
			})), at("skew/hot-key")},
		{"skew is followed back through FORWARD to the keyBy", snapshotOf(blockedSource(4),
			chainOf(4, "sum").from("source", "HASH").rates(900, 30).backpressured(0.9, 0),
			chainOf(4, "a").from("sum", "FORWARD").rates(900, 30).busy(1, 0.04)), at("skew/hot-key")},
		{"pauses on one host are not a hot key", snapshotOf(blockedSource(4), keyed(4).busy(1, 0.2, 1, 0.2)).
			after(func(s *testJob) { s.Cluster.TaskManagers[0].GC = diagnose.Measured(0.7) }), at("host/gc")},
	})
}

func TestSaturationWithoutStacksClaimsNoCause(t *testing.T) {
	r := snapshotOf(blockedSource(3), chainOf(3, "a").from("source", "HASH").rates(100, 90, 70).busy(1, 0.86, 0.7)).report()
	assert.Equal(t, "summary.evenly-saturated", r.Verdict.ID)
	assert.Equal(t, []int{0, 1}, r.Bottlenecks[0].Subtasks)
}

func TestBottleneckWithoutSubtaskRows(t *testing.T) {
	s := snapshotOf(blockedSource(4), chainOf(4, "a").from("source", "HASH").rates(900, 30).busy(1, 0.04))
	s.Vertices[1].Subtasks = nil
	r := s.report()
	require.Equal(t, says("backpressure/bottleneck@a"), alarms(r))
	assert.Contains(t, r.NotChecked, diagnose.Skipped{Rule: "skew/hot-key", Reason: diagnose.NewNote("reason.no-subtasks")})
}
