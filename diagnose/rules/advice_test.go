package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest/golden"
)

// adviceCase is a job that takes one of a rule's branches that no lab snapshot takes.
type adviceCase struct {
	rule diagnose.RuleID
	name string
	job  *testJob
}

// The expected advice is in testdata/advice.txt.
func TestAdvice(t *testing.T) {
	words := render.In(render.English)
	var text strings.Builder
	for _, c := range adviceCases() {
		rendertest.CheckNotes(t, c.job.report())
		f := findingOf(t, c.job, c.rule)
		fmt.Fprintf(&text, "== %s: %s\n", c.rule, c.name)
		for i, a := range f.Advice {
			fmt.Fprintf(&text, "%d. %s\n", i+1, words.Say(a.Action))
			if !a.Risk.IsZero() {
				fmt.Fprintf(&text, "   Risk: %s\n", words.Say(a.Risk))
			}
			for line := range strings.Lines(a.Snippet.Code) {
				fmt.Fprintf(&text, "   %s | %s\n", a.Snippet.Language, strings.TrimSuffix(line, "\n"))
			}
		}
		for _, note := range f.WontHelp {
			fmt.Fprintf(&text, "x  %s\n", words.Say(note))
		}
		text.WriteString("\n")
	}
	golden.Check(t, "testdata/advice.txt", text.String())
}

func adviceCases() (all []adviceCase) {
	for _, cases := range []func() []adviceCase{
		scalingCases, skewCases, codeCases, hostCases, checkpointCases, stateCases, failureCases, historyCases, entryCases,
		shapeCases,
	} {
		all = append(all, cases()...)
	}
	return all
}

// saturatedKeyed is a job whose keyed vertex "a" is evenly saturated.
func saturatedKeyed(parallelism int) *testJob {
	return snapshotOf(blockedSource(2), chainOf(parallelism, "a").from("source", "HASH").busy(1))
}

func oneHotKey() *testJob {
	return snapshotOf(blockedSource(4), chainOf(4, "a").from("source", "HASH").rates(900, 30).busy(1, 0.04))
}

// doing is a saturated keyed vertex whose samples all stand in the given frames.
func doing(onCPU bool, frames ...string) *testJob {
	on, off := 0, 100
	if onCPU {
		on, off = off, on
	}
	return saturatedKeyed(2).sampled("a", 0, stackOf(on, off, append([]string{inputFrame}, frames...)...))
}

// behindKafka is a source chain of two subtasks that do 100 records/s each, with 500 coming in.
func behindKafka(partitions int, frames ...string) *testJob {
	read := make([]float64, partitions)
	read[0], read[1] = 100, 100
	source := chainOf(2, "source", "a").busy(1).lag(30_000, -200).readsKafka(60, 1-100*float64(partitions)/500, read...)
	return snapshotOf(source).sampled("source", 0, stackOf(100, 0, append([]string{inputFrame, hopFrame}, frames...)...))
}

func scalingCases() []adviceCase {
	const rule, user, scan = "capacity/under-provisioned", "com.acme.Enrich.map:40", "[1]:TableSourceScan(table=[t])"
	maxParallelism := func(n int) func(*testJob) { return func(s *testJob) { s.Vertex("a").MaxParallelism = n } }
	return []adviceCase{
		{rule, "in SQL", saturatedKeyed(2).planned("a", "[2]:Calc(select=[id])")},
		{rule, "in SQL, behind a rebalance", snapshotOf(blockedSource(2), chainOf(2, "a").from("source", "REBALANCE").busy(1)).
			planned("a", "[2]:Calc(select=[id])")},
		{
			"capacity/source-lag", "in SQL",
			snapshotOf(chainOf(2, "source").lag(9000, 100)).planned("source", "[1]:TableSourceScan(table=[t])"),
		},
		{rule, "in SQL, with FORWARD edges on both sides",
			snapshotOf(blockedSource(2), chainOf(2, "sum").from("source", "HASH").backpressured(0.9),
				chainOf(2, "a").from("sum", "FORWARD").busy(1),
				chainOf(2, "b").from("a", "FORWARD")).planned("a", "[2]:Calc(select=[id])")},
		{rule, "under the adaptive scheduler", saturatedKeyed(2).configured("jobmanager.scheduler", "Adaptive")},
		{rule, "under an autoscaler", saturatedKeyed(2).configured("job.autoscaler.enabled", "true")},
		{rule, "with overrides", saturatedKeyed(2).configured("pipeline.jobvertex-parallelism-overrides", "a:2")},
		{rule, "a Kafka source with partitions to spare", behindKafka(8, user, socketRead)},
		{rule, "a Kafka source with too few partitions", behindKafka(2, user, socketRead)},
		{rule, "a Kafka source with too few partitions, in SQL", behindKafka(2, user, socketRead).planned("source", scan)},
		{rule, "a Kafka source with too few partitions for its SQL sink", behindKafka(2, sinkFrame, socketRead).planned("source", scan)},
		{"capacity/catching-up", "soon", snapshotOf(blockedSource(2).lag(6000, -100), chainOf(2, "a").from("source", "HASH").busy(1))},
		{rule, "up to max parallelism", saturatedKeyed(4).after(maxParallelism(5))},
		{"skew/non-parallel", "a vertex that cannot be parallel", saturatedKeyed(1).after(maxParallelism(1))},
		{rule, "with few free slots", saturatedKeyed(2).after(func(s *testJob) { s.Cluster.FreeSlots = diagnose.Measured(1) })},
		{rule, "behind a keyed vertex", snapshotOf(blockedSource(2),
			chainOf(2, "sum").from("source", "HASH").backpressured(0.9), chainOf(2, "a").from("sum", "FORWARD").busy(1))},
		{rule, "beside a busy vertex with large state", snapshotOf(blockedSource(2),
			chainOf(2, "a").from("source", "HASH").busy(0.6), chainOf(2, "b").from("source", "HASH").busy(1),
		).checkpointed(diagnose.SubtaskCheckpoint{}, 100)},
		{
			"capacity/no-headroom", "on one subtask",
			snapshotOf(chainOf(4, "source"), chainOf(4, "a").from("source", "HASH").busy(0.85, 0.1)),
		},
		{"backpressure/bottleneck", "with no culprit", snapshotOf(blockedSource(2), chainOf(2, "a").from("source", "HASH"))},
		{"skew/partitioner", "behind a custom partitioner", oneHotKey().after(func(s *testJob) {
			s.Vertex("a").Inputs[0].Ship = "CUSTOM"
		})},
	}
}

func skewCases() []adviceCase {
	threeKeys := snapshotOf(blockedSource(4), chainOf(8, "a").from("source", "HASH").rates(200, 100, 100, 0).busy(1, 0.5, 0.5, 0))
	silentPartition := func() *testJob {
		return windowed(&diagnose.Watermark{}, watermark(10_000, 0), &diagnose.Watermark{}, 0)
	}
	return []adviceCase{
		{"skew/hot-key", "without state", oneHotKey().checkpointed(diagnose.SubtaskCheckpoint{}, 0)},
		{"skew/hot-key", "with state", oneHotKey().checkpointed(diagnose.SubtaskCheckpoint{}, 1)},
		{
			"skew/source", "one Kafka partition",
			snapshotOf(chainOf(2, "source").rates(100, 0).busy(1, 0).lag(9000, 0).readsKafka(30, 0.5, 100)),
		},
		{"skew/source", "CDC into a slow SQL sink", snapshotOf(chainOf(1, "source", "a").busy(1).readsChanges(60, 0.5)).
			sampled("source", 0, stackOf(100, 0, inputFrame, hopFrame, sinkFrame, socketRead)).planned("source",
			"[1]:TableSourceScan(table=[t])")},
		{
			"skew/slow-subtask", "behind a rebalance on Flink 2.3",
			snapshotOf(blockedSource(4), chainOf(4, "a").from("source", "REBALANCE").busy(1, 0.2)).on("2.3.0"),
		},
		{
			"sql/two-phase", "on updates, with a function that cannot merge",
			oneHotKey().planned("a", "[2]:GroupAggregate(select=[LAST_VALUE_RETRACT(v)])"),
		},
		{
			"sql/two-phase", "with mini-batch on",
			oneHotKey().planned("a", "[3]:GroupAggregate(select=[f(v)])").planned("source", "[2]:MiniBatchAssigner(interval=[1s])"),
		},
		{"skew/few-keys", "with state", threeKeys},
		{"skew/slow-subtask", "behind a keyBy", snapshotOf(blockedSource(4), chainOf(4, "a").from("source", "HASH").busy(1, 0.2))},
		{"skew/source", "CDC into a slow SQL function", snapshotOf(chainOf(1, "source", "a").busy(1).readsChanges(60, 0.5)).
			sampled("source", 0, stackOf(100, 0, inputFrame, hopFrame, "com.acme.Price.eval:3")).planned("source",
			"[1]:TableSourceScan(table=[t])")},
		{"skew/hot-key", "with DISTINCT", oneHotKey().planned("a", "[2]:GlobalGroupAggregate(select=[COUNT(DISTINCT id)])")},
		{"sql/two-phase", "with DISTINCT", oneHotKey().planned("a", "[2]:GroupAggregate(select=[COUNT(DISTINCT id)])")},
		{"watermark/stalled", "a reader that has records", silentPartition()},
		{"watermark/stalled", "a silent reader in SQL", silentPartition().planned("source", "[1]:TableSourceScan(table=[t])").
			after(func(s *testJob) { s.Vertex("source").Subtasks[0].In = diagnose.Measured(0) })},
	}
}

func codeCases() []adviceCase {
	const (
		user      = "com.acme.Enrich.map:40"
		flink     = "org.apache.flink.streaming.api.operators."
		queueFull = flink + "async.AsyncWaitOperator.addToWorkQueue:360"
		blocking  = "code/blocking-call"
		calc      = "[2]:Calc(select=[id])"
	)
	return []adviceCase{
		{blocking, "in a keyed function", doing(true, user, socketRead)},
		{blocking, "in a timer", doing(true, flink+"KeyedProcessOperator.onEventTime:70", user, socketRead)},
		{blocking, "in an async function", doing(true, flink+"async.AsyncWaitOperator.processElement:260", user, socketRead)},
		{blocking, "in a SQL function", doing(true, user, socketRead).planned("a", calc)},
		{"sink/slow", "the job's own", doing(true, sinkFrame, "com.acme.Ledger.write:1", socketRead)},
		{blocking, "in a checkpoint", doing(true, checkpointFrame, user, socketRead)},
		{"sink/slow", "a connector that computes", doing(true, sinkFrame, "org.apache.doris.flink.sink.writer.DorisWriter.write:1")},
		{"sink/slow", "a connector that repeats work",
			doing(true, sinkFrame, "org.apache.doris.X.y:1", "java.util.regex.Pattern.compile:1")},
		{"code/stuck", "on a lock", hanging(doing(false, user))},
		{"code/stuck", "in a deadlock", hanging(deadlocked())},
		{"code/lock-contention", "whose holder waits", doing(false, user).heldBy(true, "com.acme.Rates.load:9", socketRead)},
		{"code/stuck", "in a loop", hanging(doing(true, user))},
		{"code/cpu", "on a full machine", doing(true, user).after(func(s *testJob) {
			s.Cluster.TaskManagers[0].CPU = diagnose.Measured(1)
		})},
		{"code/cpu", "in code that the planner wrote", doing(true, "StreamExecCalc$12.processElement:-1").planned("a", calc)},
		{"code/cpu", "in a SQL join", doing(true, "JoinCondition$3.apply:-1").planned("a", "[2]:Join(joinType=[InnerJoin])")},
		{"code/lock-contention", "on an unknown version", doing(false, user).on("")},
		{"code/lock-contention", "on Flink 1.18", doing(false, user).on("1.18.1")},
		{
			"code/serialization", "Flink's own, within a chain",
			doing(true, hopFrame, "org.apache.flink.api.java.typeutils.runtime.PojoSerializer.copy:240"),
		},
		{"code/async-capacity", "a lookup join", doing(false, queueFull).planned("a", "[2]:LookupJoin(async=[ORDERED, 180000ms, 1000])")},
		{"code/async-capacity", "a SQL function", doing(false, queueFull).planned("a", "[2]:AsyncCalc(select=[f(id)])")},
		{"sql/sync-lookup", "with a cache", doing(true, lookupFrame, socketRead).planned("a", "[2]:LookupJoin(table=[dim])").
			after(func(s *testJob) { s.Vertex("a").Operators[0].CacheHitRate = diagnose.Measured(0.2) })},
	}
}

func hostCases() []adviceCase {
	paused := func(s *testJob) {
		for i := range s.Cluster.TaskManagers {
			tm := &s.Cluster.TaskManagers[i]
			tm.GC, tm.HeapUsed, tm.HeapMax = diagnose.Measured(0.6), diagnose.Measured(900*mebibyte), diagnose.Measured(1000*mebibyte)
		}
	}
	return []adviceCase{
		{"host/gc", "with little state", saturatedKeyed(2).checkpointed(diagnose.SubtaskCheckpoint{}, 1).after(paused)},
		{"host/gc", "with state that fills the heap", saturatedKeyed(2).checkpointed(diagnose.SubtaskCheckpoint{}, 600).after(paused)},
	}
}

func checkpointCases() []adviceCase {
	const declined, expired = "Checkpoint was declined.", "Checkpoint expired before completing."
	lateBarriers := diagnose.SubtaskCheckpoint{StartDelay: 70_000}
	const inCheckpoint = "org.apache.flink.streaming.runtime.tasks.SubtaskCheckpointCoordinatorImpl.checkpointState:3"
	slowFlush := diagnose.SubtaskCheckpoint{Duration: 50_000, StartDelay: 6}
	missing := func(s *testJob) {
		s.Checkpoints.Recent[len(s.Checkpoints.Recent)-1].Vertices = []diagnose.VertexCheckpoint{{VertexID: "a", Missing: 1}}
	}
	inFlight := func(s *testJob) {
		part := &s.Checkpoints.Recent[0].Vertices[0]
		part.Written, part.InFlight = 10*mebibyte, 9*mebibyte
	}
	return []adviceCase{
		{"checkpoint/failing", "kept in the JobManager", calmJob().
			thenFailed("Asynchronous task checkpoint failed.", "Asynchronous task checkpoint failed.").
			after(func(s *testJob) { s.Checkpoints.InJobManager = true })},
		{"checkpoint/barrier-delay", "without backpressure", calmJob().checkpointed(lateBarriers, 1)},
		{"checkpoint/barrier-delay", "in SQL", saturatedKeyed(2).checkpointed(lateBarriers, 1).planned("a", "[2]:Calc(select=[id])")},
		{"checkpoint/barrier-delay", "at least once, with debloating on", saturatedKeyed(2).checkpointed(lateBarriers, 1).
			configured("taskmanager.network.memory.buffer-debloat.enabled", "true").after(func(s *testJob) {
			s.Checkpoints.AtLeastOnce = true
		})},
		{"checkpoint/barrier-delay", "into Paimon", saturatedKeyed(2).checkpointed(lateBarriers, 1).named("a", "Writer : orders")},
		{"checkpoint/sync", "on RocksDB", calmJob().checkpointed(diagnose.SubtaskCheckpoint{Sync: 50_000}, 2000).onRocksDB()},
		{"checkpoint/sync", "on RocksDB with heap timers",
			calmJob().checkpointed(diagnose.SubtaskCheckpoint{Sync: 50_000}, 2000).onRocksDB().
				configured("state.backend.rocksdb.timer-service.factory", "heap")},
		{"checkpoint/flush", "a sink", calmJob().checkpointed(slowFlush, 1).named("a", "db: Writer")},
		{"checkpoint/flush", "a sink that does nothing else", doing(true, inCheckpoint, sinkFrame, socketRead).named("a", "db: Writer").
			checkpointed(diagnose.SubtaskCheckpoint{Duration: 70_000}, 1)},
		{"checkpoint/flush", "Paimon", calmJob().checkpointed(slowFlush, 1).named("a", "Writer : orders")},
		{"checkpoint/disabled", "with a file sink", calmJob().named("a", "StreamingFileWriter").after(func(s *testJob) {
			s.Checkpoints.Enabled = false
		})},
		{"checkpoint/failing", "expired, with a Kafka sink", calmJob().thenFailed(expired).after(missing).
			after(func(s *testJob) { s.Vertex("a").Operators[0].MetricGroups = []string{"KafkaProducer"} })},
		{"checkpoint/upload", "on RocksDB", withState(1).onRocksDB()},
		{"checkpoint/upload", "mostly records in flight", withState(10).after(inFlight)},
		{"checkpoint/failing", "declined", calmJob().thenFailed(declined, declined)},
		{"checkpoint/failing", "never triggered", calmJob().after(func(s *testJob) { s.Checkpoints.Failed = 9 })},
		{"checkpoint/failing", "expired, with no detail", calmJob().thenFailed(expired)},
		{"checkpoint/failing", "expired at a vertex that is not busy", calmJob().thenFailed(expired).after(missing)},
	}
}

func stateCases() []adviceCase {
	const user, rocksDB = "com.acme.Count.process:9", "org.rocksdb.RocksDB."
	growing := func() *testJob { return withState(100, 200, 300, 400, 500) }
	full := func(s *testJob) {
		for i := range s.Checkpoints.Recent {
			s.Checkpoints.Recent[i].Written = s.Checkpoints.Recent[i].Size
		}
	}
	restored := func() *testJob {
		return withState(100).after(func(s *testJob) { s.Checkpoints.Restored, s.Vertex("a").Restore = testNow.Add(-time.Hour), 60_000 })
	}
	return []adviceCase{
		{"state/growth", "on RocksDB and Flink 1.18", growing().onRocksDB().on("1.18.1")},
		{"state/growth", "on RocksDB and Flink 1.19", growing().onRocksDB().on("1.19.0")},
		{"state/growth", "on RocksDB and Flink 2.2", growing().onRocksDB().on("2.2.0")},
		{"state/growth", "on the heap and Flink 2.1", growing().on("2.1.0")},
		{"state/growth", "without keys", growing().after(func(s *testJob) { s.Vertex("a").Inputs[0].Ship = "REBALANCE" })},
		{"state/growth", "in SQL", growing().planned("a", "[2]:OverAggregate(partitionBy=[id])")},
		{"state/unbounded-sql", "a join on Flink 1.18", growing().planned("a", "[2]:Join(joinType=[InnerJoin])").on("1.18.1")},
		{
			"state/unbounded-sql", "a join behind ChangelogNormalize",
			growing().planned("a", "[3]:Join(joinType=[InnerJoin])").planned("source", "[2]:ChangelogNormalize(key=[id])"),
		},
		{"state/unbounded-sql", "a join behind CDC", growing().planned("a", "[3]:Join(joinType=[InnerJoin])").
			after(func(s *testJob) { s.Vertices[0] = chainOf(1, "source").readsChanges(1, 0).Vertex })},
		{"state/window", "in SQL", growing().planned("a", "[2]:GlobalWindowAggregate(groupBy=[id])")},
		{"state/full-checkpoints", "on RocksDB and Flink 1.18", growing().after(full).onRocksDB().on("1.18.1")},
		{"state/full-checkpoints", "on RocksDB and Flink 2.2", growing().after(full).onRocksDB().on("2.2.0")},
		{"state/full-checkpoints", "on the heap and a build of Flink 1.20", growing().after(full).on("1.20-SNAPSHOT")},
		{"state/recovery", "on Flink 1.18", restored().on("1.18.1")},
		{"state/recovery", "with local recovery on", restored().configured("execution.state-recovery.from-local", "true")},
		{"state/recovery", "with local recovery on by its old key", restored().configured("state.backend.local-recovery", "true")},
		{"state/recovery", "with unaligned checkpoints", restored().after(func(s *testJob) { s.Checkpoints.Unaligned = true })},
		{"state/rocksdb", "reads", doing(true, user, rocksDB+"get:-2")},
		{
			"state/rocksdb", "writes, with a fixed managed size",
			doing(true, user, rocksDB+"put:-2").configured("taskmanager.memory.managed.size", "1g"),
		},
		{"state/rocksdb", "reads, with much managed memory and Bloom filters", doing(true, user, rocksDB+"get:-2").
			configured("taskmanager.memory.managed.fraction", "0.7").configured("state.backend.rocksdb.use-bloom-filter", "true")},
		{"state/rocksdb", "tiny state", doing(true, user, rocksDB+"get:-2").checkpointed(diagnose.SubtaskCheckpoint{}, 1)},
		{"state/rocksdb", "a slot that is shared with other state", sharingRocksDB("")},
		{"state/rocksdb", "merges", doing(true, user, rocksDB+"merge:-2")},
		{
			"state/rocksdb", "timers",
			doing(true, "org.apache.flink.state.rocksdb.RocksDBCachingPriorityQueueSet.poll:1", rocksDB+"write0:-2"),
		},
	}
}

func failureCases() (cases []adviceCase) {
	for _, f := range []diagnose.Failure{
		{Cause: "java.lang.ArithmeticException: / by zero", Frame: "com.acme.Price.map:12"},
		{Cause: "java.lang.NullPointerException: Cannot invoke com.acme.Heartbeat.at()", Frame: "com.acme.Heartbeat.read:3"},
		{Cause: "java.net.ConnectException: Connection refused", Frame: "com.acme.Price.map:12"},
		{Cause: "java.lang.IllegalStateException: no"},
	} {
		cases = append(cases, adviceCase{"job/not-running", f.Cause, calmJob().failedWith(f)})
	}
	return append(cases, adviceCase{"job/not-running", "waiting for slots", calmJob().after(func(s *testJob) {
		s.Vertices[0].State, s.Vertices[1].State = "SCHEDULED", "CREATED"
	})})
}

func historyCases() []adviceCase {
	shifted := func(m diagnose.Measure, usual, now float64) *testJob {
		s := snapshotOf(chainOf(2, "source").rates(40).backpressured(0.4)).withHistory(sweeps(m, "", usual, now, now, now, now, now, now))
		s.Checkpoints = nil
		return s
	}
	bursts := func(n int) *testJob {
		s := calmJob().withHistory()
		for i := range n {
			from := testNow.Add(time.Duration(i-n) * time.Hour)
			s.History.Bursts = append(s.History.Bursts,
				diagnose.Burst{From: from, To: from.Add(10 * time.Minute), Peak: 900, Usual: 300, Overloaded: true})
		}
		return s
	}
	rising := func(m diagnose.Measure, before, after float64) diagnose.Series {
		s := sweeps(m, "", after)
		s.Growth = diagnose.Movement{From: testNow.Add(-72 * time.Hour), To: testNow, Before: before, After: after}
		return s
	}
	return []adviceCase{
		{"regression/cost", "after a redeploy", costing(3, 3, 3, 3).after(redeployed)},
		{"regression/cost", "with no change to the job", costing(3, 3, 3, 3)},
		{"regression/throughput", "a step", shifted(diagnose.MeasureThroughput, 200, 80)},
		{"regression/backpressure", "a step", shifted(diagnose.MeasureBackpressure, 0.01, 0.4)},
		{"regression/checkpoint", "a step", shifted(diagnose.MeasureCheckpoint, 2000, 9000)},
		{"regression/state", "a step", shifted(diagnose.MeasureState, 1e9, 3e9)},
		{
			"regression/state", "heading for the timeout",
			calmJob().checkpointed(diagnose.SubtaskCheckpoint{Async: 500}, 3000).
				withHistory(rising(diagnose.MeasureState, 1e9, 3e9), rising(diagnose.MeasureCheckpoint, 1e5, 3e5)),
		},
		{"capacity/burst", "rare", bursts(1)},
		{"capacity/burst", "frequent", bursts(5)},
	}
}
