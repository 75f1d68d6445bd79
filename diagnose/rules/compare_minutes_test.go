package rules

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

// load is a synthetic vertex's busy share and its records in one second of a window, which starts at second 0.
type load func(second int) (busy, records float64)

func steadyLoad(busy, records float64) load {
	return func(int) (float64, float64) { return busy, records }
}

func (l load) between(from, to int) diagnose.Load {
	var busy, records float64
	for second := from; second < to; second++ {
		b, r := l(second)
		busy, records = busy+b, records+r
	}
	seconds := float64(to - from)
	return diagnose.Load{Busy: diagnose.Measured(busy / seconds), In: diagnose.Measured(records / seconds)}
}

// windowOf has a reading every 10 s of a source and one vertex for each load.
// As Flink's gauges do, the minutes round busy time up to a millisecond a second.
func windowOf(readings, parallelism int, loads ...load) *testJob {
	head := loads[0]
	source := func(second int) (float64, float64) { _, records := head(second); return 0, records }
	loads = slices.Concat([]load{source}, loads)
	var vertices []*testVertex
	for i, l := range loads {
		whole := l.between(0, 10*readings)
		v := chainOf(parallelism, fmt.Sprint("step", i)).busy(whole.Busy.Value).rates(whole.In.Value / float64(parallelism))
		if i > 0 {
			v.from(vertices[i-1].ID, "REBALANCE")
		}
		vertices = append(vertices, v)
	}
	s := snapshotOf(vertices...)
	s.Window = diagnose.Millis(readings * 10_000)
	for n := 1; n <= readings; n++ {
		r := diagnose.Refresh{End: testNow.Add(time.Duration(n-readings) * 10 * time.Second), Length: 10_000}
		for i, l := range loads {
			minute := l.between(10*n-60, 10*n)
			minute.Busy.Value = math.Ceil(minute.Busy.Value*1000-1e-6) / 1000
			r.Vertices = append(r.Vertices,
				diagnose.VertexRefresh{VertexID: vertices[i].ID, Total: l.between(10*n-10, 10*n), Minute: minute})
		}
		s.Refreshes = append(s.Refreshes, r)
	}
	return s
}

func (s *testJob) eachPart(change func(reading int, part *diagnose.VertexRefresh)) *testJob {
	for i, r := range s.Refreshes {
		for k := range r.Vertices {
			change(i, &r.Vertices[k])
		}
	}
	return s
}

func noMinute(_ int, part *diagnose.VertexRefresh) { part.Minute = diagnose.Load{} }

func compared(before, after *testJob) *diagnose.Comparison {
	var settings diagnose.Settings
	return Compare(Observe(&before.Snapshot, settings), Observe(&after.Snapshot, settings), settings, 0)
}

func TestMinutesDecideWhereCountersScatter(t *testing.T) {
	bookedLate := func(busy float64) *testJob {
		return windowOf(12, 2, steadyLoad(busy, 100)).eachPart(func(reading int, part *diagnose.VertexRefresh) {
			if part.VertexID == "step1" {
				part.Total.Busy.Value += 0.09 * float64(reading%2*2-1)
			}
		})
	}
	assert.Equal(t, diagnose.Passes, compared(bookedLate(0.1), bookedLate(0.1)).Result)
	assert.Equal(t, diagnose.Worse, compared(bookedLate(0.1), bookedLate(0.15)).Result)

	for name, after := range map[string]*testJob{
		"a snapshot without minutes": bookedLate(0.1).eachPart(noMinute),
		"one minute is missing":      bookedLate(0.1).after(func(s *testJob) { noMinute(8, &s.Refreshes[8].Vertices[1]) }),
		"Flink counts waits twice":   bookedLate(0.1).on("1.18.1"),
		"and so does 1.20.0":         bookedLate(0.1).on("1.20.0"),
	} {
		assert.Equal(t, diagnose.Inconclusive, compared(bookedLate(0.1), after).Result, name)
	}
}

func TestOneStallIsNoVerdictWhereverItFalls(t *testing.T) {
	for readings := 6; readings <= 14; readings++ {
		for at := range readings {
			stalled := windowOf(readings, 2, func(second int) (float64, float64) {
				if second >= 10*at && second < 10*at+10 {
					return 0.6, 100
				}
				return 0.2, 100
			})
			steady := windowOf(readings, 2, steadyLoad(0.2, 100))
			assert.NotEqual(t, diagnose.Worse, compared(steady, stalled).Result, "reading %d of %d", at, readings)
			costlier := windowOf(readings, 2, steadyLoad(0.29, 100))
			assert.NotEqual(t, diagnose.Passes, compared(stalled, costlier).Result, "reading %d of %d", at, readings)
		}
	}
}

func TestTrafficThatChangesWithinTheWindowIsNotCost(t *testing.T) {
	triples := func(cost float64) *testJob {
		return windowOf(12, 2, func(second int) (float64, float64) {
			records := 100.0
			if second >= 70 {
				records = 300
			}
			return cost * records, records
		})
	}
	before := windowOf(12, 2, steadyLoad(0.1, 100))
	assert.Equal(t, diagnose.Passes, compared(before, triples(0.001)).Result)
	assert.Equal(t, diagnose.Worse, compared(before, triples(0.0015)).Result)
}

func TestTheRoundingOfManyIdleVerticesIsNotCost(t *testing.T) {
	job := func(parallelism int, busy float64) *testJob {
		share := 2 / float64(parallelism)
		idle := slices.Repeat([]load{steadyLoad(0.0001*share, 100)}, 60)
		return windowOf(12, parallelism, append(idle, steadyLoad(busy*share, 100))...)
	}
	assert.Equal(t, diagnose.Passes, compared(job(2, 0.1).eachPart(noMinute), job(2, 0.1)).Result, "against counters")
	assert.NotEqual(t, diagnose.Worse, compared(job(2, 0.1), job(4, 0.1)).Result, "at twice the parallelism")
	assert.Equal(t, diagnose.Worse, compared(job(2, 0.1), job(2, 0.15)).Result)
}
