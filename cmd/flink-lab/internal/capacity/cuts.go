package capacity

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"text/tabwriter"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	// oversize times its parallelism is what a job has before the cut.
	oversize = 4
	// peak times a job's rate is the highest in its seeded history.
	peak = 3.0
	// restartBacklog is the seconds of peak input that wait for the job after the cut.
	restartBacklog = 20
	// fewestCuts of the jobs must be cut. For another, no smaller size may fit its partitions.
	fewestCuts = 3
)

// Oversized names the jobs that are cut unless others are given.
func Oversized() []string { return []string{"chained", "keyed", "two-groups", "windowed", "sql"} }

// Cut is an oversized job, the plan made at a third of its peak, and how that plan did at the peak.
type Cut struct {
	Job
	Plan *diagnose.Plan
	Applied
}

// Cuts plans from a real observation and a synthetic week, and then runs each job at that week's peak.
func (l *Lab) Cuts(ctx context.Context, jobs []Job) (all []Cut, err error) {
	args := func(j Job, factor float64) []string {
		return j.args(j.rate(factor), fmt.Sprint("parallelism=", oversize*max(j.number("parallelism"), 1)))
	}
	for _, wave := range waves(jobs) {
		ids, err := l.submitAll(ctx, wave, func(j Job) []string { return args(j, 1) })
		if err != nil {
			return all, err
		}
		cuts := make([]Cut, len(wave))
		if err := each(ctx, wave, func(ctx context.Context, i int) error {
			s, err := l.observe(ctx, ids[i], wave[i].Name+"-oversized", forecastWindow)
			if err == nil {
				cuts[i] = Cut{Job: wave[i], Plan: rules.Plan(Seed(s), diagnose.Settings{}, 1)}
			}
			return err
		}); err != nil {
			return all, err
		}
		if err := each(ctx, wave, func(ctx context.Context, i int) error {
			c := &cuts[i]
			c.Overrides = pasted(c.Plan)
			return errors.Join(l.Cancel(ctx, ids[i]),
				l.apply(ctx, c.Name+"-cut", args(c.Job, peak), c.rate(peak), restartBacklog, &c.Applied))
		}); err != nil {
			return all, err
		}
		all = append(all, cuts...)
	}
	return all, nil
}

// Seed gives a snapshot eight synthetic days. Each day its traffic doubles, and once it reaches the
// peak for ten minutes. The days say nothing of cost or state, which the plan must take from the snapshot.
func Seed(s *diagnose.Snapshot) *diagnose.Snapshot {
	const step, day, days = 5 * time.Minute, 24 * time.Hour, 8
	past := &diagnose.Past{Series: []diagnose.Series{{Measure: diagnose.MeasureThroughput}}}
	for _, v := range s.Vertices {
		past.Series = append(past.Series, diagnose.Series{Measure: diagnose.MeasureThroughput, VertexID: v.ID})
	}
	for ago := days * day; ago >= 0; ago -= step {
		at, factor := s.Taken.Add(-ago), 1.5-math.Cos(2*math.Pi*ago.Hours()/24)/2
		if (ago - 7*day/2).Abs() <= step {
			factor = peak
		}
		past.Samples = append(past.Samples, diagnose.Sample{At: at, Measured: true})
		for i := range past.Series {
			series := &past.Series[i]
			now := s.Reading(series.Measure, s.Vertex(series.VertexID))
			series.Points = append(series.Points, diagnose.Point{At: at, Value: factor * now.Value})
		}
	}
	seeded := *s
	seeded.Synthetic, seeded.History = true, &diagnose.History{Peaks: rules.Peaks(past)}
	return &seeded
}

// Err says why the cut failed; nil if it held.
func (c Cut) Err() error {
	switch {
	case c.Slots != c.Plan.Slots.Planned:
		return fmt.Errorf("the plan said %d slots", c.Plan.Slots.Planned)
	case !c.Cleared:
		return errors.New("it does not carry the peak")
	}
	return nil
}

// WriteCuts prints a line for each job, and returns an error unless the proof held.
func WriteCuts(w io.Writer, cuts []Cut) (failed error) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "JOB\tSYNTHETIC PEAK\tSLOTS\tCUT TO\tLAG AT THE PEAK\tRESULT")
	var advised int
	for _, c := range cuts {
		result := verdict(c.Err())
		if c.Slots < c.Plan.Slots.Now {
			advised++
		} else if c.Err() == nil {
			result = "no cut was advised"
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\t%s\n", c.Name, c.rate(peak), c.Plan.Slots.Now, c.Slots, c.outcome(), result)
		if c.Err() != nil {
			failed = errors.New("not every cut held")
		}
	}
	if advised < min(fewestCuts, len(cuts)) {
		failed = errors.Join(failed, errors.New("too few cuts were advised"))
	}
	return errors.Join(table.Flush(), failed)
}
