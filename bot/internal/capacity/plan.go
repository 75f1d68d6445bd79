// Package capacity answers how much room a job has left, and ranks many jobs by that.
package capacity

import (
	"context"
	"errors"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// A plan mostly waits, so it stays out of the queue of diagnoses, where it would hold up an incident.
const plansAtOnce = 8

// Options is what a Service needs.
type Options struct {
	Sweeps  *sweep.Sweeper
	Retired func(diagnose.Job) bool
	Draw    func(words.Words, func(render.Painter) []render.Picture) []render.Picture
	// Window is how long a job is observed.
	Window time.Duration
}

// Service makes plans. It is safe for concurrent use.
type Service struct {
	Options
	observing chan struct{}
}

// New returns a Service whose command is not registered yet.
func New(o Options) *Service { return &Service{o, make(chan struct{}, plansAtOnce)} }

// planned is a plan with what it was made from.
type planned struct {
	snapshot *diagnose.Snapshot
	*diagnose.Plan
}

func (s *Service) plan(ctx context.Context, job diagnose.Job, traffic diagnose.Traffic) (planned, error) {
	select {
	case s.observing <- struct{}{}:
		defer func() { <-s.observing }()
	case <-ctx.Done():
		return planned{}, ctx.Err()
	}
	cluster, metrics := s.Sweeps.Fleet.Cluster(job.Cluster), s.Sweeps.Fleet.Prometheus()
	if cluster == nil {
		return planned{}, command.Refuse("job.cluster-gone", diagnose.Text("cluster", job.Cluster))
	}
	snapshot, err := cluster.Client.Collect(ctx, job.ID, flink.CollectOptions{Window: s.Window})
	if err != nil {
		return planned{}, err
	}
	metrics.AddLagTrends(ctx, snapshot)
	stored, err := s.Sweeps.Peaks(job)
	if err != nil && !errors.Is(err, sweep.ErrNoHistory) {
		s.Sweeps.Log.Error("planning without the job's history", "job", job.Name, "error", err)
	}
	past.AddPeaks(ctx, snapshot, stored, metrics)
	return planned{snapshot, rules.Plan(snapshot, s.Sweeps.Config().SettingsFor(job), traffic)}, nil
}
