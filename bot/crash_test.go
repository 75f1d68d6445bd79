//go:build unix

package bot

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/store"
)

func TestKillAtAFewPoints(t *testing.T) {
	t.Parallel()
	killOverBothTransports(t, 8)
}

func killOverBothTransports(t *testing.T, rounds int) {
	t.Run("http", func(t *testing.T) { killAndRestart(newRig(t), rounds) })
	t.Run("socket", func(t *testing.T) { killAndRestart(newRig(t).overSocket(), rounds) })
}

// The places at which a killer counts events.
const (
	atSlack = iota
	atFlink
)

// killer kills one process at its nth request, or at a time, whichever is first.
type killer struct {
	// armed holds the process's requests back until the round has begun.
	armed     chan struct{}
	place     int
	countdown atomic.Int32
	// lag puts the kill a little after the request, where the store is being written.
	lag  time.Duration
	kill func()
}

func newKiller(random *rand.Rand) *killer {
	k := &killer{armed: make(chan struct{}), place: atSlack}
	// A request to Slack counts twice: before it takes effect, and before its answer.
	k.countdown.Store(1 + random.Int32N(30))
	if random.IntN(4) == 0 {
		k.place = atFlink
		k.countdown.Store(1 + random.Int32N(80))
	}
	if random.IntN(2) == 0 {
		k.lag = time.Duration(random.IntN(3000)) * time.Microsecond
	}
	return k
}

func (k *killer) event(place int) {
	<-k.armed
	switch {
	case place != k.place || k.countdown.Add(-1) != 0:
	case k.lag == 0:
		k.kill()
	default:
		time.AfterFunc(k.lag, k.kill)
	}
}

// crashTest gives each round a job, and a channel each for a command, an alert
// and a digest, so that whatever is lost shows as an empty channel.
type crashTest struct {
	*rig
	killer atomic.Pointer[killer]
	jobs   []*flinktest.Recording
	// accepted says for each round whether its alert got a 2xx.
	accepted []bool
	// acks has the time that each command took to be acknowledged.
	acks []time.Duration
}

// killAndRestart kills a bot with SIGKILL at seeded points, while it does new work
// and whatever the earlier kills left unfinished.
func killAndRestart(r *rig, rounds int) {
	c := &crashTest{rig: r}
	var routes, channels []string
	for i := range rounds {
		routes = append(routes, fmt.Sprintf("{jobs: [job-%d], channel: CALERT%d}", i, i))
		channels = append(channels, fmt.Sprintf("{id: CDIGEST%d, jobs: [job-%d], digest: '@every 24h'}", i, i))
	}
	c.configureForChild(alertsOn(c.t)+fmt.Sprintf("sweep: {schedule: '@every 1s'}\nroutes: [%s]\nchannels: [%s]",
		strings.Join(routes, ", "), strings.Join(channels, ", ")), func() { c.killer.Load().event(atFlink) })
	c.slack.Observe(func(method string, _ bool) {
		if method != "auth.test" && method != "apps.connections.open" {
			c.killer.Load().event(atSlack)
		}
	})
	random := rand.New(rand.NewPCG(1, 2))
	for round := range rounds {
		c.prepare(round)
		c.runAndKill(round, newKiller(random))
		require.NoError(c.t, c.openStore().Close())
		// Otherwise old work would use up every countdown before new work got far.
		if round%4 == 3 || round == rounds-1 {
			c.runToTheEnd()
		}
	}
	c.checkDuplicates()
}

func (c *crashTest) runToTheEnd() {
	spared := &killer{armed: make(chan struct{}), place: -1}
	close(spared.armed)
	c.killer.Store(spared)
	bot := c.startChild()
	c.slack.Until("the work to be finished", func() bool { return c.unfinished() == "" })
	bot.terminate(c.t)
	require.Empty(c.t, c.unfinished())
}

func (c *crashTest) openStore() *store.DB {
	db, err := store.Open(filepath.Join(filepath.Dir(c.options.ConfigPath), storeFile))
	require.NoError(c.t, err, "after %d kills", len(c.accepted))
	return db
}

// prepare starts the round's job, and makes its digest overdue.
func (c *crashTest) prepare(round int) {
	scenario := "healthy"
	if round%8 == 3 {
		scenario = "station"
	}
	c.jobs = append(c.jobs, recorded(c.t, scenario, fmt.Sprint("job-", round), 1))
	c.flink.Set(c.jobs...)

	db := c.openStore()
	defer db.Close()
	const digests = store.Table[map[string]time.Time]("digest.deliveries")
	require.NoError(c.t, digests.Put(db, fmt.Sprint("CDIGEST", round), map[string]time.Time{"at": time.Now().Add(-25 * time.Hour)}))
}

func (c *crashTest) runAndKill(round int, k *killer) {
	c.killer.Store(k)
	bot := c.startChild()
	dead := make(chan struct{})
	k.kill = sync.OnceFunc(func() {
		assert.NoError(c.t, bot.Process.Kill())
		assert.ErrorContains(c.t, bot.Wait(), "killed")
		close(dead)
	})
	c.acks = append(c.acks, c.slack.Command(fmt.Sprint("CASK", round), fmt.Sprint("job-", round)).Acked)
	close(k.armed)
	// A round may have fewer requests than the killer waits for.
	defer time.AfterFunc(time.Second, k.kill).Stop()
	status := postAlerts(c.url, firing("Slow", "job_id", c.jobs[round].JobID))
	require.Contains(c.t, []int{0, http.StatusAccepted}, status)
	c.accepted = append(c.accepted, status != 0)
	<-dead
}

func hasVerdict(m slacktest.Message) bool { return slices.Contains(m.Controls(), "Re-check") }

// unfinished names something that Slack is still owed, if there is anything.
func (c *crashTest) unfinished() string {
	if c.count(working) > 0 {
		return "a message says that the bot is working"
	}
	for round, accepted := range c.accepted {
		switch {
		case !slices.ContainsFunc(c.slack.Roots(fmt.Sprint("CASK", round)), hasVerdict):
			return fmt.Sprint("the verdict of command ", round)
		case accepted && !slices.ContainsFunc(c.slack.Roots(fmt.Sprint("CALERT", round)), hasVerdict):
			return fmt.Sprint("the thread of alert ", round)
		case len(c.slack.Roots(fmt.Sprint("CDIGEST", round))) == 0:
			return fmt.Sprint("digest ", round)
		}
	}
	return ""
}

// A kill between a post and its record may repeat the post, but never a verdict.
func (c *crashTest) checkDuplicates() {
	answered, repeated := map[string]int{}, 0
	for round := range c.accepted {
		for _, kind := range []string{"CASK", "CALERT", "CDIGEST"} {
			roots := c.slack.Roots(fmt.Sprint(kind, round))
			answered[kind] += min(len(roots), 1)
			repeated += max(len(roots)-1, 0)
			verdicts := slices.DeleteFunc(roots, func(m slacktest.Message) bool { return !hasVerdict(m) })
			assert.LessOrEqual(c.t, len(verdicts), 1, "%s%d", kind, round)
		}
	}
	assert.NotContains(c.t, c.log.String(), "panic")
	c.t.Logf("%d kills: %d command threads, %d alert threads, %d digests, %d repeated roots",
		len(c.accepted), answered["CASK"], answered["CALERT"], answered["CDIGEST"], repeated)
	slices.Sort(c.acks)
	c.t.Logf("acknowledged in %s (median), %s at worst; %d commands were cut short too often and ask for a Re-check",
		c.acks[len(c.acks)/2], c.acks[len(c.acks)-1], c.count("could not finish. Press Re-check"))
}
