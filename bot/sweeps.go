package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/capacity"
	"github.com/flink-bp/flink-bp/bot/internal/compare"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/digest"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

func (b *app) addSweeps() error {
	sweeps, err := sweep.New(sweep.Options{
		DB: b.db, Fleet: b.fleet, Lineage: b.lineage, Config: b.config, Log: b.log, Metrics: b.metrics,
	})
	if err != nil {
		return err
	}
	b.sweeps = sweeps
	sweeps.Listener = listeners{b.incidents, b.addEvidence()}
	b.spawn("sweeps", sweeps.Run)
	b.onReload(func(*config.Config) { sweeps.Reload() })
	b.commands.Recall(func() (jobs []diagnose.Job) {
		for _, cluster := range sweeps.Results() {
			for _, seen := range cluster.Jobs {
				jobs = append(jobs, seen.Job)
			}
		}
		return jobs
	})
	b.investigations.Suspects = sweeps.Suspects
	b.investigations.Enrich = func(s *diagnose.Snapshot) {
		b.fleet.Prometheus().AddLagTrends(b.work, s)
		history, err := sweeps.History(s)
		s.History = history
		if err != nil && !errors.Is(err, sweep.ErrNoHistory) {
			b.log.Error("diagnosing without the job's history", "job", s.Job.Name, "error", err)
		}
	}

	plans := capacity.New(capacity.Options{
		Sweeps: sweeps, Retired: b.incidents.Retired, Runner: b.investigations,
		Window: cmp.Or(b.options.tuning.planWindow, rules.PlanWindow),
	})
	comparisons := &compare.Service{Config: b.config, Sweeps: sweeps, Runner: b.investigations}
	b.commands.Register(comparisons.Command())

	digests := digest.New(digest.Options{
		Config: b.config, DB: b.db, Chat: b.chat.Background(), Sweeps: sweeps,
		Muted: b.watches.Muted, Incidents: b.incidents.Recent, Decisions: b.incidents,
		Draw: b.investigations.Draw, Ranking: plans.Ranking, Retry: b.options.tuning.upkeep, Log: b.log, Metrics: b.metrics,
	})
	b.commands.Register(digests.Commands()...)
	b.commands.Register(plans.Command())
	b.spawn("capacity rankings", digests.DeliverRankings)
	tick := min(b.options.tuning.upkeep, time.Second)
	b.every("digests", tick, func(context.Context) { digests.Deliver(b.work) })
	return nil
}
