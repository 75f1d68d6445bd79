package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest"
	"github.com/flink-bp/flink-bp/diagnose/render/rendertest/golden"
)

// planCase is a job and the sizes that it must get, in the order of the flow. 0 is an abstention.
type planCase struct {
	name    string
	job     *testJob
	traffic diagnose.Traffic
	want    []int
}

func (c planCase) plan() *diagnose.Plan { return Plan(&c.job.Snapshot, diagnose.Settings{}, c.traffic) }

// through feeds a vertex from a nearly idle source, on two TaskManagers with processors to spare.
func through(v *testVertex, ship string) *testJob {
	var in float64
	for _, sub := range v.Subtasks {
		in += sub.In.Value
	}
	return snapshotOf(chainOf(2, "source").rates(in/2).busy(0.01), v.from("source", ship)).using(0.1, 4, 4)
}

// using sets the processor time that each TaskManager gets, and its size.
func (s *testJob) using(cores, processors float64, slots int) *testJob {
	for i := range s.Cluster.TaskManagers {
		tm := &s.Cluster.TaskManagers[i]
		tm.Cores = diagnose.Measured(cores)
		tm.Size = diagnose.TaskManagerSize{
			Host: tm.ID, Processors: processors, Slots: slots, FreeSlots: slots, TaskHeap: 6 << 30, Managed: 4 << 30,
		}
	}
	return s
}

// peaked gives the job some days of history, at whose peak the input was factor times the present.
func (s *testJob) peaked(days int, factor float64) *testJob {
	peaks := &diagnose.Peaks{
		Seen: diagnose.Period{From: testNow.AddDate(0, 0, -days), To: testNow}, WeekHours: min(24*days, 168),
		Input: factor * s.Reading(diagnose.MeasureThroughput, nil).Value, At: testNow.Add(-time.Hour),
	}
	for _, v := range s.Vertices {
		peaks.Vertices = append(peaks.Vertices, diagnose.VertexPeak{VertexID: v.ID, Input: factor * v.Total.In.Value})
	}
	s.History = &diagnose.History{Peaks: peaks}
	return s
}

func planCases() []planCase {
	half := func() *testVertex { return chainOf(4, "enrich").busy(0.5) }
	groups := func(n int) func(*diagnose.Vertex) { return func(v *diagnose.Vertex) { v.MaxParallelism = n } }
	oversized := func(ship string) *testJob { return through(chainOf(8, "enrich").busy(0.1), ship) }
	peaks := func(change func(*diagnose.Peaks)) func(*testJob) {
		return func(s *testJob) { change(s.History.Peaks) }
	}
	state := func(bytes float64) func(*testJob) {
		return peaks(func(p *diagnose.Peaks) { p.Vertices[1].State = bytes })
	}
	windowed := func(results float64) *testJob {
		return through(half(), "HASH").planned("enrich", "Window(TumblingEventTimeWindows(5000))").after(func(s *testJob) {
			op := &s.Vertex("enrich").Operators[0]
			op.Read, op.Written = diagnose.Measured(1e5), diagnose.Measured(1e5*results)
			op.In, op.Out = diagnose.Measured(400), diagnose.Measured(400*results)
		})
	}
	computing := stackOf(20, 0, inputFrame, "com.acme.Score.map:10")
	return []planCase{
		{"enough as it is", through(half(), "HASH"), 1.5, []int{2, 4}},
		{"three times", through(half(), "REBALANCE"), 3, []int{2, 8}},
		{"key groups that do not divide", through(half().with(groups(12)), "HASH"), 3, []int{2, 12}},
		{"too few key groups", through(half().with(groups(6)), "HASH"), 5, []int{2, 6}},
		{"a hot key", through(half().rates(600, 100).busy(0.6, 0.1), "HASH"), 3, []int{2, 0}},
		{"a hot key before a vertex that is too small", snapshotOf(chainOf(2, "source").rates(450).busy(0.01),
			half().rates(600, 100).busy(0.6, 0.1).from("source", "HASH"),
			chainOf(2, "write").rates(450).busy(0.5).from("enrich", "REBALANCE")), 3, []int{2, 0, 0}},
		{"a warm key", through(half().rates(150, 100).busy(0.6, 0.4), "HASH"), 1.7, []int{2, 7}},
		{"one subtask at most", through(chainOf(1, "total").busy(0.5).with(groups(1)), "HASH"), 3, []int{2, 0}},
		{"a partitioner of its own", through(half(), "CUSTOM"), 3, []int{2, 0}},
		{"too few partitions", snapshotOf(half().readsKafka(0, 0, 50, 50, 50, 50, 50, 50, 50, 50)), 5, []int{8}},
		{"a forward edge", through(chainOf(2, "enrich").busy(0.5), "FORWARD"), 3, []int{4, 4}},
		{"a forward edge from keyed state", snapshotOf(chainOf(2, "source").busy(0.01),
			chainOf(2, "count").from("source", "HASH").with(groups(3)),
			chainOf(2, "write").from("count", "FORWARD").busy(0.5)), 5, []int{2, 3, 3}},
		{"two slot sharing groups", through(half().with(func(v *diagnose.Vertex) { v.SlotSharingGroup = "own" }),
			"REBALANCE"), 3, []int{2, 8}},
		{"nearly idle", through(chainOf(4, "enrich"), "HASH"), 3, []int{2, 4}},
		{"nearly idle, for far more", through(chainOf(4, "enrich"), "HASH"), 60, []int{2, 0}},
		{"a window", windowed(0.1), 1.2, []int{2, 4}},
		{"a window with a key for each record", windowed(1), 1.2, []int{2, 4}},
		{"a window that has not fired", windowed(0), 1.2, []int{2, 0}},
		{"asynchronous calls", through(half(), "HASH").named("enrich", "async wait operator"), 3, []int{2, 0}},
		{"a reader that sleeps", snapshotOf(chainOf(2, "source").busy(1), half().rates(50).from("source", "HASH")),
			1.5, []int{0, 4}},
		{"processors run out first", through(half().busy(0.25), "REBALANCE").using(0.5, 1, 2), 3, []int{2, 5}},
		{"processors are full", snapshotOf(blockedSource(2).rates(400).lag(9000, 160),
			chainOf(8, "score").busy(1).from("source", "REBALANCE")).using(1.9, 2, 4).sampled("score", 0, computing),
			1, []int{2, 8}},
		{"processors that others take", snapshotOf(blockedSource(2).rates(400).lag(9000, 160),
			chainOf(8, "score").busy(1).from("source", "REBALANCE")).using(1.9, 8, 4).sampled("score", 0, computing),
			1, []int{2, 8}},
		{"a source that is limited from outside", snapshotOf(chainOf(2, "source").busy(0.01).lag(9000, 160),
			half().rates(50).from("source", "HASH")), 1, nil},
		{"an autoscaler", through(half(), "HASH").configured("job.autoscaler.enabled", "true"), 3, []int{2, 8}},
		{"reactive mode", through(half(), "HASH").after(func(s *testJob) { s.Cluster.Deployment.Reactive = true }),
			3, []int{2, 8}},
		{"Flink 2", through(half(), "HASH").on("2.2.0"), 3, []int{2, 8}},
		{"SQL", through(half(), "HASH").planned("enrich", "[1]:Calc(select=[id])"), 3, []int{2, 8}},
		{"Flink 2, with overrides in effect", through(half(), "HASH").on("2.2.0").
			configured("pipeline.jobvertex-parallelism-overrides", "enrich:4"), 3, []int{2, 8}},
		{"SQL on Flink 2, with few partitions", snapshotOf(chainOf(2, "source").rates(200).busy(0.01).readsKafka(0, 0, 200, 200),
			half().from("source", "HASH")).planned("source", "[1]:TableSourceScan(table=[t])").
			planned("enrich", "[2]:Calc(select=[id])").on("2.2.0"), 3, []int{2, 8}},
		{"DataStream code after a query on Flink 2", through(half(), "HASH").on("2.2.0").
			planned("source", "[1]:TableToDataStream(type=[ROW])"), 3, []int{2, 8}},
		{"a peak above the limit", through(half(), "HASH").peaked(2, 3), 1, []int{2, 8}},

		{"a cut", oversized("REBALANCE").peaked(8, 2), 1, []int{1, 3}},
		{"no history", oversized("REBALANCE"), 0.5, []int{0, 0}},
		{"six days", oversized("REBALANCE").peaked(6, 2), 1, []int{0, 0}},
		{"a day missing", oversized("REBALANCE").peaked(8, 2).after(peaks(func(p *diagnose.Peaks) { p.WeekHours -= 24 })),
			1, []int{0, 0}},
		{"a hidden peak", oversized("REBALANCE").peaked(8, 2).after(peaks(func(p *diagnose.Peaks) { p.Hidden = true })),
			1, []int{0, 0}},
		{"dearer records at the peak", oversized("REBALANCE").peaked(8, 2).
			after(peaks(func(p *diagnose.Peaks) { p.Vertices[1].Work = 4 })), 1, []int{1, 6}},
		{"no cut under an autoscaler", oversized("REBALANCE").peaked(8, 2).configured("job.autoscaler.enabled", "true"),
			1, []int{0, 0}},
		{"state of unknown size", oversized("HASH").peaked(8, 2), 1, []int{2, 0}},
		{"state on the heap", oversized("HASH").peaked(8, 2).after(state(3 << 29)), 1, []int{1, 6}},
		{"the same state in RocksDB", oversized("HASH").onRocksDB().peaked(8, 2).after(state(3 << 29)), 1, []int{1, 3}},
		{"a cut around a hot key", through(chainOf(8, "enrich").rates(400, 100).busy(0.2, 0.05), "HASH").peaked(8, 2).
			after(state(1)), 1, []int{1, 3}},
	}
}

// The plans in words are in testdata/plans.txt.
func TestPlans(t *testing.T) {
	var text strings.Builder
	for _, c := range planCases() {
		plan := c.plan()
		var got []int
		for _, v := range plan.Vertices {
			got = append(got, v.Recommended)
		}
		assert.Equal(t, c.want, got, c.name)
		rendertest.CheckNotes(t, plan)
		plan.Assumptions, c.job.Synthetic = nil, false
		fmt.Fprintf(&text, "\n== %s\n", c.name)
		require.NoError(t, render.In(render.English).Plan(&c.job.Snapshot, plan).WriteText(&text, render.Terminal{}))
	}
	golden.Check(t, "testdata/plans.txt", text.String())
}

func TestASweepsSampleGivesARoughPlan(t *testing.T) {
	job := through(chainOf(8, "enrich").busy(0.1), "REBALANCE").peaked(8, 2)
	for i := range job.Vertices {
		job.Vertices[i].Subtasks = nil
	}
	for i := range job.Cluster.TaskManagers {
		job.Cluster.TaskManagers[i].Cores = diagnose.Reading{}
	}
	plan := Plan(&job.Snapshot, diagnose.Settings{}, 1)
	assert.True(t, plan.Rough)
	assert.InDelta(t, 5, plan.Room().Value, 0.3)
	assert.Equal(t, 1, plan.Freed())
	assert.Empty(t, plan.Advice)
}

func TestPeaksAreOfTheInputAndNotOfCatchingUp(t *testing.T) {
	past := &diagnose.Past{}
	add := func(m diagnose.Measure, vertexID string, values ...float64) {
		series := diagnose.Series{Measure: m, VertexID: vertexID}
		for i, value := range values {
			series.Points = append(series.Points, diagnose.Point{At: past.Samples[i].At, Value: value})
		}
		past.Series = append(past.Series, series)
	}
	for i := range 4 {
		past.Samples = append(past.Samples, diagnose.Sample{At: testNow.Add(time.Duration(i) * time.Minute), Measured: true})
	}
	add(diagnose.MeasureThroughput, "", 100, 400, 400, 100)
	add(diagnose.MeasureBackpressure, "", 0, 0.9, 0.9, 0)
	assert.True(t, Peaks(past).Hidden)

	restarted := *past
	restarted.Samples = append(slices.Clone(past.Samples), diagnose.Sample{At: testNow.Add(4 * time.Minute), Measured: true})
	restarted.Samples[0].WarmingUp = true
	restarted.Series = slices.Clone(past.Series)
	restarted.Series[0].Points = append(slices.Clone(past.Series[0].Points), diagnose.Point{At: restarted.Samples[4].At, Value: 90})
	assert.Equal(t, []any{90.0, false}, []any{Peaks(&restarted).Input, Peaks(&restarted).Hidden}, "it read what had waited")

	// 500 a second came in the second minute, and 300 in the third.
	add(diagnose.MeasureLag, "", 0, 6000, 0, 0)
	add(diagnose.MeasureThroughput, "split", 200, 800, 800, 200)
	add(diagnose.MeasureCost, "split", 2, 2, 2, 2)
	peaks := Peaks(past)
	assert.Equal(t, []any{500.0, past.Samples[1].At, false}, []any{peaks.Input, peaks.At, peaks.Hidden})
	assert.Equal(t, []diagnose.VertexPeak{{VertexID: "split", Input: 1000, Work: 2}}, peaks.Vertices)
	assert.Nil(t, Peaks(&diagnose.Past{}))
}

func TestAPeakThatBeginsWithARestartIsNotLeftOut(t *testing.T) {
	// A sample every 5 minutes: steady, down, held back at its limit of 400 records a second, and steady again.
	peaksOf := func(down, heldBack int) *diagnose.Peaks {
		past := &diagnose.Past{Series: []diagnose.Series{{Measure: diagnose.MeasureThroughput}, {Measure: diagnose.MeasureBackpressure}}}
		for i := range 3 + down + heldBack + 3 {
			sample := diagnose.Sample{At: testNow.Add(time.Duration(i) * 5 * time.Minute), Down: i >= 3 && i < 3+down}
			sample.Measured = !sample.Down
			past.Samples = append(past.Samples, sample)
			values := []float64{100, 0}
			if i >= 3 && i < 3+down+heldBack {
				values = []float64{400, 0.9}
			}
			for k, value := range values {
				if sample.Measured {
					past.Series[k].Points = append(past.Series[k].Points, diagnose.Point{At: sample.At, Value: value})
				}
			}
		}
		return Peaks(past)
	}
	assert.InDelta(t, 100, peaksOf(1, 2).Input, 0, "a short catch-up")
	assert.InDelta(t, 100, peaksOf(36, 12).Input, 0, "an hour of it after three hours down")
	assert.True(t, peaksOf(1, 36).Hidden, "three hours after five minutes down")
}

func TestNoPlanHurts(t *testing.T) {
	jobs := labSnapshots(t)
	forRandomJobs(func(seed uint64) { jobs = append(jobs, randomJob(seed, ""), randomJobWithHistory(seed)) })
	grown := 0
	for i, job := range jobs {
		j := analysis.Analyze(&job.Snapshot, diagnose.Settings{})
		plan := Plan(&job.Snapshot, diagnose.Settings{}, 3)
		sizes := map[string]int{}
		for _, v := range plan.Vertices {
			sizes[v.VertexID] = max(v.Recommended, v.Parallelism)
			require.True(t, v.Recommended == 0 || v.Recommended >= v.Parallelism, "job %d is cut without history", i)
			require.True(t, v.Recommended > 0 || !v.Why.IsZero(), "job %d abstains without a reason", i)
		}
		require.True(t, plan.Rough || !plan.Changes() || len(plan.Advice) > 0, "job %d changes without saying how", i)
		for _, v := range j.Ordered {
			if sizes[v.ID] <= v.Parallelism {
				continue
			}
			grown++
			require.LessOrEqual(t, sizes[v.ID], v.MaxParallelism, "job %d", i)
			require.Zero(t, whyNotWiden(j, v), "job %d", i)
			parted := func(u *analysis.Node) bool { return u.Parallelism == v.Parallelism && sizes[u.ID] != sizes[v.ID] }
			require.False(t, slices.ContainsFunc(v.ForwardGroup(), parted), "job %d", i)
		}
	}
	assert.Greater(t, grown, 50)
}
