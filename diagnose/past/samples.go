package past

import (
	"maps"
	"strconv"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

var measures = []diagnose.Measure{
	diagnose.MeasureThroughput, diagnose.MeasureCost, diagnose.MeasureBusy, diagnose.MeasureBackpressure,
	diagnose.MeasureSkew, diagnose.MeasureLag, diagnose.MeasureCheckpoint, diagnose.MeasureState,
}

// recorder makes a job's past out of snapshots like a sweep's, oldest first, without holding on to them.
type recorder struct {
	*diagnose.Past
	index    map[seriesKey]int
	previous *diagnose.Snapshot
}

type seriesKey struct {
	measure diagnose.Measure
	vertex  string
}

func newRecorder(job diagnose.Job) *recorder {
	return &recorder{Past: &diagnose.Past{Job: job, NoStacks: diagnose.NewNote("why.no-stacks.metrics")}, index: map[seriesKey]int{}}
}

func (r *recorder) add(s *diagnose.Snapshot) {
	sample := diagnose.Sample{
		At: s.Taken, JobID: s.Job.ID, Started: s.Job.Started, Parallelism: map[string]int{},
		Down: !s.Job.Running(), CheckpointFailed: s.CheckpointFailed(),
	}
	sample.Measured = !sample.Down && s.Window > 0 && len(s.Vertices) > 0
	for _, v := range s.Vertices {
		sample.Parallelism[v.ID] = v.Parallelism
	}
	if r.previous != nil {
		r.addPoint(diagnose.MeasureRestarts, diagnose.Vertex{}, s.Taken, restartsBetween(r.previous, s))
		r.Changes = append(r.Changes, changesBetween(r.previous, s)...)
		if same := r.Samples[len(r.Samples)-1].Parallelism; maps.Equal(same, sample.Parallelism) {
			sample.Parallelism = same
		}
	}
	r.Samples, r.previous = append(r.Samples, sample), s
	if !sample.Measured {
		return
	}
	for _, m := range measures {
		r.addPoint(m, diagnose.Vertex{}, s.Taken, s.Reading(m, nil))
		for _, v := range s.Vertices {
			r.addPoint(m, v, s.Taken, s.Reading(m, &v))
		}
	}
}

func (r *recorder) addPoint(m diagnose.Measure, v diagnose.Vertex, at time.Time, reading diagnose.Reading) {
	if !reading.Known {
		return
	}
	key := seriesKey{m, v.ID}
	if _, seen := r.index[key]; !seen {
		r.index[key] = len(r.Series)
		r.Series = append(r.Series, diagnose.Series{Measure: m, VertexID: v.ID})
	}
	series := &r.Series[r.index[key]]
	series.Vertex, series.Points = v.Name, append(series.Points, diagnose.Point{At: at, Value: reading.Value})
}

func restartsBetween(before, s *diagnose.Snapshot) diagnose.Reading {
	if before.Failures == nil || s.Failures == nil || !before.Failures.Restarts.Known || !s.Failures.Restarts.Known {
		return diagnose.Reading{}
	}
	return diagnose.Measured(max(s.Failures.Restarts.Value-before.Failures.Restarts.Value, 0))
}

func changesBetween(before, s *diagnose.Snapshot) (changes []diagnose.Change) {
	if before.Job.ID != s.Job.ID {
		changes = append(changes, diagnose.Change{
			At: s.Taken, Kind: diagnose.ChangeRedeploy, Before: before.Job.ID, After: s.Job.ID,
		})
	}
	for _, v := range s.Vertices {
		if was := before.Vertex(v.ID); was != nil && was.Parallelism != v.Parallelism {
			changes = append(changes, diagnose.Change{
				At: s.Taken, Kind: diagnose.ChangeParallelism, Subject: v.Name,
				Before: strconv.Itoa(was.Parallelism), After: strconv.Itoa(v.Parallelism),
			})
		}
	}
	return changes
}
