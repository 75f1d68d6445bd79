package capacity

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/scenario"
	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/trial"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

const (
	// warmUp passes the age below which tasks are not judged, and fills the buffers of an overloaded job.
	warmUp       = 25 * time.Second
	overridesKey = "pipeline.jobvertex-parallelism-overrides"
)

// Lab is a cluster with Kafka, on which the proofs run.
type Lab struct {
	*cluster.Cluster
	client *flink.Client
	// saveIn is the folder for snapshots, or "".
	saveIn string
}

// Start starts the cluster. The caller must Close it.
func Start(ctx context.Context, version, saveIn string) (*Lab, error) {
	c, err := cluster.Start(ctx,
		cluster.Options{Version: version, Connectors: true, Setting: "taskmanager.numberOfTaskSlots=80"})
	if err != nil {
		return nil, err
	}
	client, err := trial.Connect(c, nil)
	if err != nil {
		c.Close()
		return nil, err
	}
	return &Lab{c, client, saveIn}, nil
}

// observe collects a job for a window, and saves the snapshot under name.
func (l *Lab) observe(ctx context.Context, id, name string, window time.Duration) (*diagnose.Snapshot, error) {
	s, err := l.client.Collect(ctx, id, flink.CollectOptions{Window: window})
	if err != nil || l.saveIn == "" {
		return s, err
	}
	return s, trial.Result{Scenario: scenario.Scenario{Name: name}, Version: l.Version, Snapshot: s}.SaveSnapshot(l.saveIn)
}

// submitAll returns the jobs' ids once they have all warmed up.
func (l *Lab) submitAll(ctx context.Context, jobs []Job, args func(Job) []string) ([]string, error) {
	ids := make([]string, len(jobs))
	err := each(ctx, jobs, func(ctx context.Context, i int) (err error) {
		ids[i], err = l.Submit(ctx, jobs[i].Name, args(jobs[i]))
		return err
	})
	if err != nil {
		return nil, err
	}
	return ids, ctxtime.Sleep(ctx, warmUp)
}

// sizeOf checks that a job runs with the given overrides. It returns its sizes, and the slots that it holds.
func (l *Lab) sizeOf(ctx context.Context, id, overrides string) (sizes []int, slots int, err error) {
	s, err := l.client.Collect(ctx, id, flink.CollectOptions{Quick: true})
	if err != nil {
		return nil, 0, err
	}
	for override := range strings.FieldsFuncSeq(overrides, func(r rune) bool { return r == ',' }) {
		vertex, parallelism, _ := strings.Cut(override, ":")
		if v := s.Vertex(vertex); v == nil || fmt.Sprint(v.Parallelism) != parallelism {
			return nil, 0, fmt.Errorf("%s did not take the override %s", s.Job.Name, override)
		}
	}
	for _, v := range s.Vertices {
		sizes = append(sizes, v.Parallelism)
	}
	taskManagers, err := l.client.TaskManagers(ctx)
	for _, tm := range taskManagers {
		holders, failed := l.client.JobsOn(ctx, tm)
		err = errors.Join(err, failed)
		slots += strings.Count(strings.Join(holders, " "), id)
	}
	return sizes, slots, err
}

// each does the same for all items at once.
func each[T any](ctx context.Context, items []T, do func(ctx context.Context, i int) error) error {
	running, ctx := errgroup.WithContext(ctx)
	for i := range items {
		running.Go(func() error { return do(ctx, i) })
	}
	return running.Wait()
}

func verdict(err error) string {
	if err != nil {
		return "FAILED: " + err.Error()
	}
	return "held"
}
