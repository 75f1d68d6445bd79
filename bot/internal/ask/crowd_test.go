package ask

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

// newBot has the parts that answer a command, with Slack's real pacing.
func newBot(t *testing.T, db *store.DB, slack *slacktest.Server, cluster *flinktest.Synthetic) (*command.Router, *Handler) {
	log, metrics := slog.New(slog.DiscardHandler), prometheus.NewRegistry()
	cfg, err := config.Parse("test.yaml", []byte("clusters: [{name: prod, url: 'http://flink.invalid'}]"))
	require.NoError(t, err)
	current := func() *config.Config { return cfg }
	clusters, err := fleet.New(cfg, fleet.Options{Transport: cluster})
	require.NoError(t, err)
	runs, err := lineage.New(db, clusters, log)
	require.NoError(t, err)
	fonts, err := render.LoadFonts("")
	require.NoError(t, err)
	client := chat.New(chat.Options{Token: slacktest.BotToken, APIURL: slack.APIURL(), Transport: slack, Metrics: metrics})
	runner := investigate.New(investigate.Options{
		Config: current, Fleet: clusters, Lineage: runs, Chat: client, Store: db, Fonts: fonts, Log: log, Metrics: metrics,
	})
	router := command.NewRouter(command.Options{
		Config: current, Fleet: clusters, Lineage: runs, Chat: client, Store: db, Log: log, Metrics: metrics,
		Subject: runner.ThreadJob, Remember: runner.Remember,
	})
	h := New(runner, router, db, log)
	router.Register(h.Commands()...)
	return router, h
}

// Each answer has a picture to draw, so a large crowd takes seconds.
var crowd = flag.Int("crowd", 20, "how many commands are sent at once")

func TestQueuedCommandsAreAnsweredAtSlacksPaceThroughARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		jobs := make([]flinktest.SyntheticJob, *crowd)
		for i := range jobs {
			jobs[i] = flinktest.SyntheticJob{Name: fmt.Sprint("job-", i), Vertices: 3, Parallelism: 2}
			if i < 2 {
				jobs[i].Fault, jobs[i].FaultAge = flinktest.SlowCall, time.Hour
			}
		}
		cluster, slack := flinktest.NewSynthetic(jobs...), slacktest.NewInMemory(t)
		slack.LimitPosts(10)
		db, err := store.Open(filepath.Join(t.TempDir(), "db"))
		require.NoError(t, err)
		defer db.Close()
		count := func(messages []slacktest.Message, text string) (n int) {
			for _, m := range messages {
				if strings.Contains(m.String(), text) {
					n++
				}
			}
			return n
		}

		router, _ := newBot(t, db, slack, cluster)
		ctx, stop := context.WithCancel(t.Context())
		began := time.Now()
		var sending sync.WaitGroup
		for _, job := range jobs {
			sending.Go(func() {
				router.Handle(ctx, inbound.Request{
					Kind: inbound.Slash, User: slacktest.User, Channel: slacktest.Channel, Text: job.Name,
					ResponseURL: slack.NewResponseURL(slacktest.Channel),
				})
			})
		}
		sending.Wait()
		time.Sleep(3 * time.Second)
		assert.Equal(t, len(jobs)-8, count(slack.Messages(), " in the queue"))
		time.Sleep(12 * time.Second)
		stop()
		router.Drain()

		_, h := newBot(t, db, slack, cluster)
		h.Resume(t.Context())
		t.Log("all were answered after", time.Since(began))
		roots := slack.Roots(slacktest.Channel)
		assert.Len(t, roots, len(jobs))
		assert.Equal(t, len(jobs), count(roots, "Measured over"))
		assert.Equal(t, 2, count(roots, "Orders.handle"))
		assert.Zero(t, count(roots, "cannot tell"))
		assert.Zero(t, count(slack.Messages(), "try again"))
		if os.Getenv("TRANSCRIPT") != "" {
			t.Log(slack.Transcript())
		}
		time.Sleep(time.Minute) // for the timers of interrupted work
	})
}
