package ask

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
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

// crowd is a bot that has been asked about many synthetic jobs at once.
type crowd struct {
	t       *testing.T
	db      *store.DB
	slack   *slacktest.Server
	cluster *flinktest.Synthetic
	stop    func()
}

func withCrowd(t *testing.T, jobs []flinktest.SyntheticJob, prepare func(*slacktest.Server), test func(*testing.T, *crowd)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(filepath.Join(t.TempDir(), "db"))
		require.NoError(t, err)
		defer db.Close()
		c := &crowd{t: t, db: db, slack: slacktest.NewInMemory(t), cluster: flinktest.NewSynthetic(jobs...)}
		prepare(c.slack)
		router, _ := newBot(t, db, c.slack, c.cluster)
		ctx, cancel := context.WithCancel(t.Context())
		c.stop = func() {
			cancel()
			router.Drain()
		}
		for _, job := range jobs {
			router.Handle(ctx, inbound.Request{
				Kind: inbound.Slash, User: slacktest.User, Channel: slacktest.Channel, Text: job.Name,
				ResponseURL: c.slack.NewResponseURL(slacktest.Channel),
			})
		}
		test(t, c)
		time.Sleep(time.Minute) // for the timers of interrupted work
	})
}

// restart returns once the new bot has finished what the old one left.
func (c *crowd) restart(down time.Duration) {
	c.stop()
	time.Sleep(down)
	_, h := newBot(c.t, c.db, c.slack, c.cluster)
	h.Resume(c.t.Context())
}

func count(messages []slacktest.Message, text string) (n int) {
	for _, m := range messages {
		if strings.Contains(m.String(), text) {
			n++
		}
	}
	return n
}

func smallJobs(n int) []flinktest.SyntheticJob {
	jobs := make([]flinktest.SyntheticJob, n)
	for i := range jobs {
		jobs[i] = flinktest.SyntheticJob{Name: fmt.Sprint("job-", i), Vertices: 3, Parallelism: 2}
	}
	return jobs
}

// With 17, one is still queued at the restart.
var crowdSize = flag.Int("crowd", 17, "how many commands are sent at once")

func TestQueuedCommandsAreAnsweredAtSlacksPaceThroughARestart(t *testing.T) {
	jobs := smallJobs(*crowdSize)
	jobs[0].Fault, jobs[0].FaultAge = flinktest.SlowCall, time.Hour
	withCrowd(t, jobs, func(slack *slacktest.Server) { slack.LimitPosts(10) }, func(t *testing.T, c *crowd) {
		began := time.Now()
		time.Sleep(3 * time.Second)
		assert.Equal(t, len(jobs)-8, count(c.slack.Messages(), " in the queue"))
		time.Sleep(12 * time.Second)
		c.restart(0)
		t.Log("all were answered after", time.Since(began))
		roots := c.slack.Roots(slacktest.Channel)
		assert.Len(t, roots, len(jobs))
		assert.Equal(t, len(jobs), count(roots, "Measured over"))
		assert.Equal(t, 1, count(roots, "Orders.handle"))
		assert.Zero(t, count(roots, "cannot tell"))
		assert.Zero(t, count(c.slack.Messages(), "try again"))
		if os.Getenv("TRANSCRIPT") != "" {
			t.Log(c.slack.Transcript())
		}
	})
}

func TestARestartAllowsForTheWaitInTheQueueAndAnswersPastTheResponseURL(t *testing.T) {
	closed := func(slack *slacktest.Server) { slack.Refuse(slacktest.Channel, "channel_not_found") }
	withCrowd(t, smallJobs(60), closed, func(t *testing.T, c *crowd) {
		time.Sleep(time.Second)
		// This leaves time only for the last three, whose response URLs have expired by then.
		c.restart(command.ResumeWithin + 56*6*time.Second)
		direct := c.slack.Roots(slacktest.DM(slacktest.User))
		for _, job := range []string{"job-57", "job-58", "job-59"} {
			assert.NotZero(t, count(direct, job+" (prod): healthy"), c.slack.Transcript())
		}
		assert.Zero(t, count(direct, "job-56"))
	})
}

func TestPlacesLeaveAResponseURLEnoughUsesForTheVerdict(t *testing.T) {
	revoked := func(slack *slacktest.Server) {
		for _, method := range []string{"chat.postMessage", "chat.postEphemeral"} {
			slack.Inject(method, slacktest.Fault{Code: "token_revoked"})
		}
	}
	withCrowd(t, smallJobs(9), revoked, func(t *testing.T, c *crowd) {
		time.Sleep(time.Second / 2)
		c.restart(0)
		assert.Equal(t, 1, count(c.slack.Messages(), " in the queue"))
		assert.LessOrEqual(t, count(c.slack.Messages(), "The bot was stopped"), 9, "each is told once")
		assert.Equal(t, 9, count(c.slack.Messages(), "Measured over"), c.slack.Transcript())
	})
}
