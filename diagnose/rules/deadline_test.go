package rules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// filling is a job, ten minutes old, whose state rises by so many MiB at each minute's checkpoint. Its heap has 1000.
func filling(perMinute int64) *testJob {
	var sizes []int64
	for i := range int64(9) {
		sizes = append(sizes, (i+1)*perMinute)
	}
	return calmJob().checkpointed(diagnose.SubtaskCheckpoint{Async: 50}, sizes...).after(func(s *testJob) {
		for i := range s.Cluster.TaskManagers {
			s.Cluster.TaskManagers[i].HeapMax = diagnose.Measured(1000 * mebibyte)
		}
		for i := range s.Checkpoints.Recent {
			c := &s.Checkpoints.Recent[i]
			c.Written, c.Vertices[0].Written, c.Vertices[0].Subtasks[0].Size = c.Size, c.Size, c.Size
		}
	})
}

// taking gives the checkpoints their seconds, all spent in one phase.
func (s *testJob) taking(phase func(*diagnose.SubtaskCheckpoint) *diagnose.Millis, seconds ...float64) *testJob {
	for i := range s.Checkpoints.Recent {
		c, took := &s.Checkpoints.Recent[i], diagnose.Millis(seconds[i]*1000)
		c.Duration, c.Vertices[0].Duration, c.Vertices[0].Subtasks[0] = took, took, diagnose.SubtaskCheckpoint{Duration: took}
		*phase(&c.Vertices[0].Subtasks[0]) = took
	}
	return s
}

func uploading(c *diagnose.SubtaskCheckpoint) *diagnose.Millis { return &c.Async }
func queueing(c *diagnose.SubtaskCheckpoint) *diagnose.Millis  { return &c.StartDelay }

func english(n diagnose.Note) string { return render.In(render.English).Say(n) }

func TestStateThatWillFillTheHeap(t *testing.T) {
	growth := says("state/growth@a")
	unkeyed := func(s *testJob) { s.Vertices[1].Inputs[0].Ship = "REBALANCE" }
	aged := func(s *testJob) { s.Vertices[1].Age = 48 * 3600_000 }
	window := func(millis string) string {
		return "Window(TumblingEventTimeWindows(" + millis + "), EventTimeTrigger)"
	}
	intervalJoin := func(lower string) string {
		return "[5]:IntervalJoin(joinType=[InnerJoin], windowBounds=[isRowTime=true, leftLowerBound=" + lower + ", leftUpperBound=0])"
	}
	checkStories(t, []story{
		{"a little state, hours from the limit", filling(2), growth},
		{"days from it", filling(2).after(func(s *testJob) { s.Cluster.TaskManagers[0].HeapMax.Value *= 10 }), nil},
		{"keyed state in RocksDB is on disk", filling(2).onRocksDB(), nil},
		{"operator state is on the heap even so", filling(2).onRocksDB().after(unkeyed), growth},
		{"state that the heap in use cannot hold is elsewhere", filling(20).after(func(s *testJob) {
			s.Cluster.TaskManagers[0].HeapUsed = diagnose.Measured(50 * mebibyte)
		}), nil},
		{"an old job's state has fallen before", filling(2).after(aged), nil},
		{"but may not get the time to", filling(20).after(aged), growth},
		{"the window closes first", filling(2).planned("a", window("3600000")), nil},
		{"the window does not", filling(2).planned("a", window("86400000")), says("state/window@a")},
		{"a SQL window closes first", filling(2).planned("a", "[3]:GlobalWindowAggregate(window=[TUMBLE(size=[30 min])])"), nil},
		{"an interval join lets go first", filling(2).planned("a", intervalJoin("-3600000")), nil},
		{"it does not", filling(2).planned("a", intervalJoin("-86400000")), growth},
		{"an older kind of SQL window does not", filling(2).planned("a",
			"[3]:GroupWindowAggregate(window=[TumblingGroupWindow('w$, rowtime, 86400000)])"), says("state/window@a")},
		{"the watermark trails", filling(2).planned("a", window("5000")), nil},
		{"a session may close at any time", filling(2).planned("a", "Window(EventTimeSessionWindows(1000))"), nil},
		{"most keys have been seen", filling(2).after(func(s *testJob) {
			for i, size := range []int64{10, 19, 27, 34, 40, 46, 51, 56, 60} {
				s.Checkpoints.Recent[i].Size, s.Checkpoints.Recent[i].Vertices[0].Size = size*mebibyte, size*mebibyte
			}
		}), nil},
	})

	// 880 MiB are left of nine tenths of the heap.
	r := filling(2).report()
	assert.Equal(t, "the state of a keeps growing, and at this pace will fill the 1000 MiB heap within about 7.3 h", english(r.Verdict))
	assert.Equal(t, "advice.now.more-heap", r.Brief.Now.Action.ID)
	assert.Contains(t, english(filling(2).after(unkeyed).report().Verdict), "about 3.6 h", "a checkpoint copies operator state")
}

func TestTheFullestTaskManagerSetsTheDeadline(t *testing.T) {
	spread := func(shares ...float64) float64 {
		s := filling(10)
		s.Vertices[1].Parallelism, s.Vertices[1].Subtasks = 2, chainOf(2, "a").Subtasks
		part := &s.Checkpoints.LatestCompleted().Vertices[0]
		part.Subtasks = []diagnose.SubtaskCheckpoint{
			{Size: int64(shares[0] * float64(part.Size))}, {Index: 1, Size: int64(shares[1] * float64(part.Size))},
		}
		deadline := findingOf(t, s, "state/growth").Summary.Values[1].Note
		return deadline.Values[0].Number / 60_000
	}
	assert.InDelta(t, 170, spread(0.5, 0.5), 1)
	assert.InDelta(t, 90, spread(0.1, 0.9), 1)
}

func TestCheckpointsThatWillOutgrowTheirLimits(t *testing.T) {
	rising := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	onDisk := func() *testJob { return filling(2).onRocksDB() }
	checkStories(t, []story{
		{"the upload grows with the state", onDisk().taking(uploading, rising...), says("state/growth@a")},
		{"the barriers queue for longer", onDisk().taking(queueing, rising...), nil},
		{"the times only scatter", onDisk().taking(uploading, 3, 1, 4, 1, 5, 2, 6, 3, 5), nil},
		{"they are too short to tell", onDisk().taking(uploading, .01, .02, .03, .04, .05, .06, .07, .08, .09), nil},
		{"only what changed is written", onDisk().taking(uploading, rising...).after(func(s *testJob) {
			s.Checkpoints.LatestCompleted().Written /= 9
		}), nil},
	})
	r := onDisk().taking(uploading, rising...).report()
	assert.Contains(t, english(r.Verdict), "outlast their 60 s interval in about 63 min")

	r = onDisk().taking(uploading, rising...).after(func(s *testJob) { s.Checkpoints.Timeout = 120_000 }).report()
	assert.Contains(t, english(r.Verdict), "past their 2 min timeout in about 2.3 h")
	assert.Contains(t, english(r.Brief.Impact), "outlast their 60 s interval in about 63 min")
}

func TestHistoryGivesADeadlineThatIsDaysAway(t *testing.T) {
	// State stands still for the minutes of a diagnosis, and has risen by 50 MiB a day to 550.
	withGrowth := func(days int, change func(*testJob)) *testJob {
		state := sweeps(diagnose.MeasureState, "", 550*mebibyte)
		state.Growth = diagnose.Movement{
			From: testNow.AddDate(0, 0, -days), To: testNow, Before: float64(550-50*days) * mebibyte, After: 550 * mebibyte,
		}
		s := calmJob().checkpointed(diagnose.SubtaskCheckpoint{Async: 500}, 550).
			withHistory(state, sweeps(diagnose.MeasureCheckpoint, "", 500))
		s.Cluster = diagnose.Cluster{Heap: diagnose.Measured(900 * mebibyte), Size: diagnose.Measured(3)}
		return s.after(change)
	}
	review := func(s *testJob) (said []string) {
		for _, sign := range Review(&s.Snapshot, diagnose.Settings{}) {
			said = append(said, string(sign.Severity)+": "+english(sign.Summary))
		}
		return said
	}
	same := func(*testJob) {}
	const fills = "state keeps growing, and at this pace will fill the 900 MiB heap within about 5.2 days"
	assert.Equal(t, says("warning: "+fills), review(withGrowth(2, same)))
	assert.Equal(t, says("info: "+fills), review(withGrowth(1, same)), "a young job may still be filling its state")
	assert.Empty(t, review(withGrowth(2, func(s *testJob) { s.onRocksDB() })))
	assert.Empty(t, review(withGrowth(2, func(s *testJob) { s.Vertices[1].Parallelism = 3 })), "three heaps share it")
	assert.Empty(t, review(withGrowth(2, func(s *testJob) { s.Cluster.Heap = diagnose.Reading{} })))
}

func TestSweepsSeeADeadlineThatIsNear(t *testing.T) {
	rising := func(perSweep float64) *testJob {
		var sizes []float64
		for i := range 12 {
			sizes = append(sizes, perSweep*float64(i+1)*mebibyte)
		}
		s := calmJob().checkpointed(diagnose.SubtaskCheckpoint{Async: 50}, int64(13*perSweep)).
			withHistory(sweeps(diagnose.MeasureState, "", 0, sizes...), sweeps(diagnose.MeasureCheckpoint, "", 50))
		s.Cluster, s.Vertices[1].Age = diagnose.Cluster{Heap: diagnose.Measured(1000 * mebibyte)}, diagnose.Millis(time.Hour.Milliseconds())
		return s
	}
	signs := Review(&rising(30).Snapshot, diagnose.Settings{})
	require.Len(t, signs, 1)
	assert.Equal(t, diagnose.Warning, signs[0].Severity)
	assert.Contains(t, english(signs[0].Summary), "heap within about 85 min")
	assert.Empty(t, Review(&rising(10).Snapshot, diagnose.Settings{}), "an hour of growth opens no thread about the sixth")
}

// sharingRocksDB has a, busy in RocksDB in the default slot sharing group, and b with as much state in the given one.
func sharingRocksDB(group string) *testJob {
	s := snapshotOf(chainOf(1, "source").backpressured(1), chainOf(2, "a").from("source", "HASH").busy(1),
		chainOf(2, "b").from("a", "HASH")).onRocksDB().checkpointed(diagnose.SubtaskCheckpoint{Async: 500}, 4096)
	latest := s.Checkpoints.LatestCompleted()
	latest.Vertices = append(latest.Vertices, diagnose.VertexCheckpoint{VertexID: "b", Size: 3072 * mebibyte})
	s.Vertex("b").SlotSharingGroup = group
	s.Cluster.TaskManagers[0].Size = diagnose.TaskManagerSize{Slots: 4, Managed: 2048 * mebibyte}
	return s.sampled("a", diagnose.AllSubtasks, stackOf(100, 0, inputFrame, "com.acme.Count.map:9", "org.rocksdb.RocksDB.get:-2"))
}

func TestStateIsSetAgainstTheMemoryOfItsSlot(t *testing.T) {
	said := func(s *testJob) (lines, advice []string) {
		for _, line := range s.report().Analyses[3].Lines {
			lines = append(lines, english(line))
		}
		for _, a := range findingOf(t, s, "state/rocksdb").Advice {
			advice = append(advice, a.Action.ID)
		}
		return lines, advice
	}
	lines, advice := said(sharingRocksDB(""))
	require.Len(t, lines, 5)
	assert.Contains(t, lines[2], "up to 3.5 GiB of state in RocksDB, and 512 MiB of managed memory")
	assert.Contains(t, lines[3], "adds 1.5 GiB to a slot, from b")
	assert.Contains(t, advice, "advice.own-slot-group")

	lines, advice = said(sharingRocksDB("another"))
	assert.Contains(t, lines[2], "up to 2 GiB")
	assert.NotContains(t, advice, "advice.own-slot-group")
}
