package sweep_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/evidence"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// listeners passes each sweep on as the bot does.
type listeners struct {
	*incident.Manager
	keeper *evidence.Keeper
}

func (l listeners) Swept(ctx context.Context, result sweep.Cluster) {
	l.keeper.Swept(result)
	l.Manager.Swept(ctx, result)
}

// BenchmarkSweep includes the incident manager and the keeper of snapshots, which import package sweep.
func BenchmarkSweep(b *testing.B) {
	sweep.MeasureSweeps(b, func(b *testing.B, s *sweep.Sweeper) {
		slack, metrics := slacktest.NewInMemory(b), prometheus.NewRegistry()
		client := chat.New(chat.Options{Token: slacktest.BotToken, APIURL: slack.APIURL(), Transport: slack, Metrics: metrics})
		watches, err := watch.New(s.DB, s.Lineage, s.Log)
		require.NoError(b, err)
		fonts, err := render.LoadFonts("")
		require.NoError(b, err)
		runner := investigate.New(investigate.Options{
			Config: s.Config, Fleet: s.Fleet, Lineage: s.Lineage, Chat: client, Store: s.DB, Fonts: fonts,
			Log: s.Log, Metrics: metrics,
		})
		incidents, err := incident.New(incident.Options{
			Config: s.Config, DB: s.DB, Fleet: s.Fleet, Lineage: s.Lineage, Chat: client.Background(),
			Investigations: runner, Watches: watches, Log: s.Log, Metrics: metrics, Tick: 10 * time.Second,
		})
		require.NoError(b, err)
		keeper := evidence.New(evidence.Options{DB: s.DB, Log: s.Log, Collect: func(_ context.Context, job diagnose.Job) error {
			b.Errorf("%s is healthy, and needs no snapshot", job.Name)
			return nil
		}})
		s.Listener = listeners{incidents, keeper}
		var running sync.WaitGroup
		running.Go(func() { incidents.Run(b.Context(), b.Context()) })
		running.Go(func() { keeper.Run(b.Context()) })
		b.Cleanup(func() {
			running.Wait()
			assert.Empty(b, slack.Messages())
		})
	})
}
