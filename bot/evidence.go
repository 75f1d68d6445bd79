package bot

import (
	"context"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/evidence"
	"github.com/flink-bp/flink-bp/bot/internal/export"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/why"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// upkeepsPerPrune makes an hour.
const upkeepsPerPrune = 120

// listeners passes each sweep to the incidents and to the keeper of snapshots.
type listeners struct {
	*incident.Manager
	keeper *evidence.Keeper
}

func (l listeners) Swept(ctx context.Context, result sweep.Cluster) {
	l.keeper.Swept(result)
	l.Manager.Swept(ctx, result)
}

func (b *app) addEvidence() *evidence.Keeper {
	keeper := evidence.New(evidence.Options{
		DB: b.db, Log: b.log,
		Collect: func(ctx context.Context, job diagnose.Job) error {
			_, err := b.investigations.Collect(ctx, job, flink.ForSweep)
			return err
		},
		Key: func(job diagnose.Job) (string, error) {
			record, err := b.sweeps.Status(job)
			return record.Key, err
		},
	})
	b.investigations.Collected = keeper.Collected
	b.spawn("snapshots", keeper.Run)
	b.every("prune evidence", upkeepsPerPrune*b.options.tuning.upkeep, func(context.Context) {
		if err := evidence.Prune(b.db, b.config().Evidence, time.Now()); err != nil {
			b.log.Error("could not remove old samples and snapshots", "error", err)
		}
	})
	return keeper
}

func (b *app) addWhy() {
	b.past = why.New(why.Options{Sweeps: b.sweeps, Draw: b.investigations.Draw, Remember: b.investigations.RememberAsked})
	exports := export.Service{Incidents: b.incidents, Investigations: b.investigations, Past: b.past}
	b.commands.Register(b.past.Command(), exports.Command())
}
