package prove

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

const (
	diagnoses = 10
	// maxOversize is how many times the true need an advised size may be.
	maxOversize = 1.5
	// clearedSeconds of input count as no lag, since offsets are committed only with each checkpoint, every 6 s.
	clearedSeconds = 10
	// maxCatchUp is the time that the advice allows for.
	maxCatchUp = 30 * time.Minute
)

// Sizing is a slow job behind Kafka that is diagnosed again and again, and then
// given the last size that it was advised.
type Sizing struct {
	name, scenario   string
	rate, partitions int

	// advised has 0 for a diagnosis that gave no size.
	advised []int
	// perSubtask has the records a second that a subtask did in each diagnosis.
	perSubtask          []float64
	lagBefore, lagAfter int
	took                time.Duration
}

// Size runs jobs that need twice and five times their parallelism. It passes
// each diagnosed snapshot to seen, from several goroutines.
func Size(ctx context.Context, version string, seen func(trial.Result) error) ([]*Sizing, error) {
	sizings := []*Sizing{
		{name: "chained-2x", scenario: "kafka-chained", rate: 960, partitions: 12},
		{name: "chained-5x", scenario: "kafka-chained", rate: 2400, partitions: 30},
		{name: "keyed-2x", scenario: "kafka-keyed", rate: 960, partitions: 4},
		{name: "keyed-5x", scenario: "kafka-keyed", rate: 2400, partitions: 4},
	}
	lab, err := cluster.Start(ctx, cluster.Options{Version: version, Connectors: true})
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	client, err := trial.Connect(lab, nil)
	if err != nil {
		return nil, err
	}
	running, ctx := errgroup.WithContext(ctx)
	for _, s := range sizings {
		running.Go(func() error { return s.run(ctx, lab, client, seen) })
	}
	return sizings, running.Wait()
}

func (s *Sizing) run(
	ctx context.Context, lab *cluster.Cluster, client *flink.Client, seen func(trial.Result) error,
) error {
	job, err := scenario.Find(s.scenario)
	if err != nil {
		return err
	}
	args := job.Args(fmt.Sprint("rate=", s.rate), fmt.Sprint("partitions=", s.partitions))
	id, err := lab.Submit(ctx, s.name, args)
	if err != nil {
		return err
	}
	if err := ctxtime.Sleep(ctx, job.WarmUp()); err != nil {
		return err
	}
	for n := range diagnoses {
		result := trial.Result{Scenario: job, Version: lab.Version}
		result.Scenario.Name = fmt.Sprint(s.name, "-", n+1)
		result.Snapshot, err = client.Collect(ctx, id, flink.CollectOptions{})
		if err != nil {
			return err
		}
		s.note(result)
		if err := seen(result); err != nil {
			return err
		}
	}
	s.lagBefore, err = lab.Lag(ctx, id)
	s.lagAfter = s.lagBefore
	if err != nil || float64(s.applied()) < s.need() {
		return errors.Join(err, lab.Cancel(ctx, id))
	}
	id, err = lab.Resubmit(ctx, id, s.name, append(args, fmt.Sprint("parallelism=", s.applied())))
	if err != nil {
		return err
	}
	return errors.Join(s.awaitCatchUp(ctx, lab, id), lab.Cancel(ctx, id))
}

func (s *Sizing) note(r trial.Result) {
	size := 0
	if forecast := r.Report().Forecast; forecast != nil {
		size = forecast.Parallelism
	}
	s.advised = append(s.advised, size)
	for _, v := range r.Snapshot.Vertices {
		if strings.Contains(v.Name, "enrich") && v.Total.In.Known {
			s.perSubtask = append(s.perSubtask, v.Total.In.Value/float64(v.Parallelism))
		}
	}
}

func (s *Sizing) awaitCatchUp(ctx context.Context, lab *cluster.Cluster, jobID string) error {
	for start := time.Now(); !s.cleared() && s.took < maxCatchUp; s.took = time.Since(start) {
		if err := ctxtime.Sleep(ctx, 2*time.Second); err != nil {
			return err
		}
		lag, err := lab.Lag(ctx, jobID)
		if err != nil {
			return err
		}
		s.lagAfter = lag
	}
	return nil
}

func (s *Sizing) cleared() bool { return s.lagAfter <= clearedSeconds*s.rate }

// Diagnosed reports whether all of its diagnoses were made.
func (s *Sizing) Diagnosed() bool { return len(s.advised) == diagnoses }

func (s *Sizing) applied() int { return s.advised[len(s.advised)-1] }

// need is the producer's rate over the median rate of a saturated subtask.
func (s *Sizing) need() float64 {
	if len(s.perSubtask) == 0 {
		return 0
	}
	return float64(s.rate) / slices.Sorted(slices.Values(s.perSubtask))[len(s.perSubtask)/2]
}

// Err says why the sizing failed; nil if it held.
func (s *Sizing) Err() error {
	switch {
	case slices.Contains(s.advised, 0):
		return errors.New("not every diagnosis gave a size")
	case float64(slices.Min(s.advised)) < s.need():
		return errors.New("a size is too small")
	case float64(slices.Max(s.advised)) > maxOversize*s.need():
		return errors.New("a size is too large")
	case !s.cleared():
		return errors.New("the lag did not clear")
	}
	return nil
}

// WriteSizings prints a line for each sizing.
func WriteSizings(w io.Writer, sizings []*Sizing) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "JOB\tTRUE NEED\tADVISED\tAPPLIED\tBROKER LAG\tAFTER\tIN\tRESULT")
	for _, s := range sizings {
		fmt.Fprintf(table, "%s\t%.1f\t%v\t%d\t%d\t%d\t%s\t%s\n", s.name, s.need(), s.advised, s.applied(),
			s.lagBefore, s.lagAfter, s.took.Round(time.Second), verdict(s.Err(), "cleared"))
	}
	return table.Flush()
}

func verdict(err error, success string) string {
	if err != nil {
		return "FAILED: " + err.Error()
	}
	return success
}
