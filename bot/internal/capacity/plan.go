// Package capacity answers how much room a job has left, and ranks many jobs by that.
package capacity

import (
	"context"
	"errors"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/past"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// Options is what a Service needs.
type Options struct {
	Sweeps  *sweep.Sweeper
	Retired func(diagnose.Job) bool
	Runner  *investigate.Runner
	// Window is how long a job is observed.
	Window time.Duration
}

// Service makes plans. It is safe for concurrent use.
type Service struct{ Options }

// New returns a Service whose command is not registered yet.
func New(o Options) *Service { return &Service{o} }

// planned is a plan with what it was made from.
type planned struct {
	snapshot *diagnose.Snapshot
	*diagnose.Plan
}

// plan needs the question's Job, Caller and Priority.
func (s *Service) plan(ctx context.Context, q investigate.Question, traffic diagnose.Traffic) (planned, error) {
	q.Key, q.Long = commandName, true
	snapshot, err := s.Runner.Ask(ctx, q, func(ctx context.Context, client *flink.Client) (*diagnose.Snapshot, error) {
		return s.observe(ctx, client, q.Job)
	})
	if err != nil {
		return planned{}, err
	}
	return planned{snapshot, rules.Plan(snapshot, s.Sweeps.Config().SettingsFor(q.Job), traffic)}, nil
}

func (s *Service) observe(ctx context.Context, client *flink.Client, job diagnose.Job) (*diagnose.Snapshot, error) {
	snapshot, err := client.Collect(ctx, job.ID, flink.CollectOptions{Window: s.Window})
	if err != nil {
		return nil, err
	}
	metrics := s.Sweeps.Fleet.Prometheus()
	metrics.AddLagTrends(ctx, snapshot)
	stored, err := s.Sweeps.Peaks(job)
	if err != nil && !errors.Is(err, sweep.ErrNoHistory) {
		s.Sweeps.Log.Error("planning without the job's history", "job", job.Name, "error", err)
	}
	past.AddPeaks(ctx, snapshot, stored, metrics)
	return snapshot, nil
}
