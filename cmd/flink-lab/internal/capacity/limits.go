package capacity

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	// flood times a job's rate is well over its limit.
	flood = 3.5
	// tolerance is how far a forecast may be from the measured limit.
	tolerance = 0.15
	// mostRanges is how many of the jobs may get a range instead.
	mostRanges = 2

	forecastWindow = time.Minute
	// A flooded window reads in bursts, and shortMeasure has too few of those.
	shortMeasure, windowMeasure = 20 * time.Second, 80 * time.Second
)

// Limit is a job's limit as forecast at about half load, and as measured under overload.
type Limit struct {
	Name     string
	Plan     *diagnose.Plan
	Measured float64
}

// Limits observes each job at its rate, then floods it and counts what it reads.
func (l *Lab) Limits(ctx context.Context, jobs []Job) (limits []Limit, err error) {
	for _, wave := range waves(jobs) {
		ids, err := l.submitAll(ctx, wave, func(j Job) []string { return j.args(j.rate(1)) })
		if err != nil {
			return limits, err
		}
		half := make([]*diagnose.Snapshot, len(wave))
		if err := each(ctx, wave, func(ctx context.Context, i int) (err error) {
			half[i], err = l.observe(ctx, ids[i], wave[i].Name+"-half", forecastWindow)
			return err
		}); err != nil {
			return limits, err
		}
		found := make([]Limit, len(wave))
		if err := each(ctx, wave, func(ctx context.Context, i int) error {
			flooded, err := l.flood(ctx, ids[i], wave[i])
			if err == nil {
				found[i] = newLimit(wave[i].Name, half[i], flooded)
			}
			return err
		}); err != nil {
			return limits, err
		}
		limits = append(limits, found...)
	}
	return limits, nil
}

func (l *Lab) flood(ctx context.Context, id string, job Job) (*diagnose.Snapshot, error) {
	if err := errors.Join(l.Steer(ctx, id, "rate", job.rate(flood)), ctxtime.Sleep(ctx, warmUp)); err != nil {
		return nil, err
	}
	measure := shortMeasure
	if strings.Contains(job.param("steps"), "window:") {
		measure = windowMeasure
	}
	s, err := l.observe(ctx, id, job.Name+"-flooded", measure)
	if err != nil {
		return nil, err
	}
	return s, l.Cancel(ctx, id)
}

// SavedLimits forecasts again from the snapshots that Limits saved in one version's folder.
func SavedLimits(dir string) (limits []Limit, err error) {
	halves, err := filepath.Glob(filepath.Join(dir, "*-half.json.gz"))
	if err != nil || len(halves) == 0 {
		return nil, fmt.Errorf("%s has no JOB-half.json.gz; `prove --limits --save DIR` puts them in DIR/VERSION", dir)
	}
	for _, path := range halves {
		job := strings.TrimSuffix(path, "-half.json.gz")
		half, halfErr := trial.ReadSnapshot(path)
		flooded, err := trial.ReadSnapshot(job + "-flooded.json.gz")
		if err := errors.Join(halfErr, err); err != nil {
			return nil, err
		}
		limits = append(limits, newLimit(filepath.Base(job), half, flooded))
	}
	return limits, nil
}

// newLimit forecasts from the first snapshot. Of the second it uses only the counts of records read.
func newLimit(name string, half, flooded *diagnose.Snapshot) Limit {
	limit := Limit{name, rules.Plan(half, diagnose.Settings{}, 1), flooded.Reading(diagnose.MeasureThroughput, nil).Value}
	if len(flooded.Vertices) > 1 {
		return limit
	}
	// Without a shuffle no reader holds another back, so lag begins when the fullest one is behind.
	before := half.Vertices[0]
	for i, sub := range flooded.Vertices[0].Subtasks {
		if share := before.Subtasks[i].In.Value / before.Total.In.Value; share > 0 {
			limit.Measured = min(limit.Measured, sub.In.Value/share)
		}
	}
	return limit
}

func (l Limit) miss() float64 { return l.Plan.Limit.Rate.Value/l.Measured - 1 }

// Err says why the forecast failed; nil if it held.
func (l Limit) Err() error {
	low, high := l.Plan.Limit.Rate, l.Plan.Limit.High
	switch {
	case l.Measured > 0.95*flood*l.Plan.Input.Value:
		return errors.New("the job was not overloaded: raise its rate")
	case !low.Known:
		return errors.New("no forecast")
	case high.AtLeast(2 * low.Value):
		return errors.New("the range is too wide")
	case high.Known && (l.Measured < low.Value || l.Measured > high.Value):
		return errors.New("outside the range")
	case !high.Known && math.Abs(l.miss()) > tolerance:
		return errors.New("too far off")
	}
	return nil
}

// WriteLimits prints a line for each job, and returns an error unless the proof held.
func WriteLimits(w io.Writer, limits []Limit) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "JOB\tLOAD\tLIMITED BY\tFORECAST\tMEASURED\tOFF BY\tRESULT")
	var ranges int
	var failed error
	for _, l := range limits {
		forecast, off := fmt.Sprintf("%.0f", l.Plan.Limit.Rate.Value), fmt.Sprintf("%+.1f%%", 100*l.miss())
		if high := l.Plan.Limit.High; high.Known {
			forecast, off = fmt.Sprintf("%s to %.0f", forecast, high.Value), "-"
			ranges++
		}
		fmt.Fprintf(table, "%s\t%.0f%%\t%s\t%s\t%.0f\t%s\t%s\n", l.Name, 100*l.Plan.Input.Value/l.Measured,
			l.Plan.LimitedBy, forecast, l.Measured, off, verdict(l.Err()))
		if l.Err() != nil {
			failed = errors.New("not every forecast held")
		}
	}
	if ranges > mostRanges {
		failed = errors.Join(failed, fmt.Errorf("%d forecasts are ranges, and %d may be", ranges, mostRanges))
	}
	return errors.Join(table.Flush(), failed)
}
