package past

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

var measures = []diagnose.Measure{
	diagnose.MeasureThroughput, diagnose.MeasureCost, diagnose.MeasureBusy, diagnose.MeasureBackpressure,
	diagnose.MeasureSkew, diagnose.MeasureLag, diagnose.MeasureCheckpoint, diagnose.MeasureState,
}

// FromSamples makes a job's past out of snapshots like a sweep's: one for each step, oldest
// first, with no stacks. They need no edges between their vertices.
func FromSamples(job diagnose.Job, samples []*diagnose.Snapshot) *diagnose.Past {
	p := &diagnose.Past{Job: job, NoStacks: diagnose.NewNote("why.no-stacks.metrics")}
	type key struct {
		measure diagnose.Measure
		vertex  string
	}
	index := map[key]int{}
	for i, s := range samples {
		add := func(m diagnose.Measure, v diagnose.Vertex, r diagnose.Reading) {
			if !r.Known {
				return
			}
			if _, seen := index[key{m, v.ID}]; !seen {
				index[key{m, v.ID}] = len(p.Series)
				p.Series = append(p.Series, diagnose.Series{Measure: m, VertexID: v.ID})
			}
			series := &p.Series[index[key{m, v.ID}]]
			series.Vertex, series.Points = v.Name, append(series.Points, diagnose.Point{At: s.Taken, Value: r.Value})
		}
		sample := diagnose.Sample{
			At: s.Taken, JobID: s.Job.ID, Started: s.Job.Started, Parallelism: map[string]int{},
			Down: !s.Job.Running(), CheckpointFailed: s.CheckpointFailed(),
		}
		sample.Measured = !sample.Down && s.Window > 0 && len(s.Vertices) > 0
		for _, v := range s.Vertices {
			sample.Parallelism[v.ID] = v.Parallelism
		}
		p.Samples = append(p.Samples, sample)
		if i > 0 {
			restarted := restartsBetween(samples[i-1], s)
			add(diagnose.MeasureRestarts, diagnose.Vertex{}, restarted)
			p.Changes = append(p.Changes, changesBetween(samples[i-1], s)...)
		}
		if !sample.Measured {
			continue
		}
		for _, m := range measures {
			add(m, diagnose.Vertex{}, jobReading(s, m))
			for _, v := range s.Vertices {
				add(m, v, s.Reading(m, &v))
			}
		}
	}
	return p
}

// jobReading tells the sources by their names if no edges show them.
func jobReading(s *diagnose.Snapshot, m diagnose.Measure) diagnose.Reading {
	hasEdges := slices.ContainsFunc(s.Vertices, func(v diagnose.Vertex) bool { return !v.IsSource() })
	if m != diagnose.MeasureThroughput || hasEdges || len(s.Vertices) == 1 {
		return s.Reading(m, nil)
	}
	sources := *s
	sources.Vertices = slices.DeleteFunc(slices.Clone(s.Vertices), func(v diagnose.Vertex) bool {
		return !strings.HasPrefix(v.Name, "Source")
	})
	return sources.Reading(m, nil)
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
