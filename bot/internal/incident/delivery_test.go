package incident

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
)

func TestAMutedJobWaitsForTheMuteToEnd(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		lasting, passing := alert("Slow", w.deploy("orders", "healthy")), alert("Slow", w.deploy("clicks", "healthy"))
		w.command(slacktest.User, ops, "mute orders 1h")
		w.command(slacktest.User, ops, "mute clicks 1h")
		assert.Empty(t, w.added(func() { w.send(lasting, passing); w.send(passing.over()); w.pass(50 * time.Minute) }))
		w.pass(10 * time.Minute)
		assert.Contains(t, w.root(ops).Text, "Incident: orders")

		w.command(slacktest.User, ops, "mute orders 1h")
		other := alert("Lag", lasting.Jobs[0])
		assert.Empty(t, w.added(func() { w.send(other) }))
		assert.Contains(t, w.root(ops).Text, "Muted until")
		assert.Empty(t, w.added(func() { w.send(lasting.over(), other.over()); w.pass(2 * time.Hour) }))
		assert.Contains(t, w.root(ops).Text, "Resolved")
	})
}

func TestWatchersAreReachedWhereTheyMayBe(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		w.command("U0HERE", ops, "watch orders")
		w.command("U0THERE", "C0THERE", "watch orders")
		w.command("U0BARRED", "C0BARRED", "watch orders")
		w.configure("channels: [{id: C0BARRED, jobs: [clicks]}]")
		a := alert("Slow", job)
		w.send(a)
		assert.ElementsMatch(t, []string{"U0HERE", "U0THERE"}, w.root(ops).Pings)
		assert.Equal(t, []string{"U0THERE"}, w.root("C0THERE").Pings)
		assert.Empty(t, w.threads("C0BARRED"))

		w.command("U0LATE", ops, "watch orders")
		assert.Contains(t, w.one(func() { w.send(a.over()) }), "<@U0LATE>")
		assert.Contains(t, w.root("C0THERE").Text, "Resolved")
	})
}

func TestAChannelThatLosesAccessHearsNoMore(t *testing.T) {
	const routes = "routes: [{jobs: [orders], channel: C0TEAM}]\n"
	timeline(t, routes, func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		w.send(alert("Slow", job))
		w.configure(routes + "channels: [{id: C0TEAM, jobs: [clicks]}]")
		w.send(alert("Lag", job))
		assert.NotContains(t, w.root("C0TEAM").Text, "Lag")
		assert.Contains(t, w.root(ops).Text, "Lag")
	})
}

func TestAClosedChannelGivesWayToTheDefault(t *testing.T) {
	timeline(t, "routes: [{jobs: [orders], channel: "+slacktest.PublicWithout+", owner: U0OWNER}]", func(t *testing.T, w *world) {
		w.send(alert("Slow", w.deploy("orders", "healthy")))
		w.pass(3 * refusalLasts)
		assert.Equal(t, []string{"U0OWNER"}, w.root(ops).Pings)
	})
}

func TestAnOpenIncidentLeavesAChannelThatCloses(t *testing.T) {
	for name, shut := range map[string]func(*slacktest.Server){
		"archived":      func(s *slacktest.Server) { s.Archive("C0TEAM") },
		"unknown error": func(s *slacktest.Server) { s.Refuse("C0TEAM", "not_invented_yet") },
	} {
		t.Run(name, func(t *testing.T) {
			timeline(t, "routes: [{jobs: [orders], channel: C0TEAM, owner: U0OWNER}]", func(t *testing.T, w *world) {
				job := w.deploy("orders", "healthy")
				w.send(alert("Slow", job))
				shut(w.slack)
				w.send(alert("CheckpointsFailing", job))
				assert.Contains(t, w.root(ops).Text, "CheckpointsFailing")
				assert.Equal(t, []string{"U0OWNER"}, w.root(ops).Pings)
			})
		})
	}
}

func TestAnIncidentOutlastsAnOutageOfSlack(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		w.slack.Inject("*", slacktest.Fault{Status: 503})
		a := alert("Slow", w.deploy("orders", "healthy"))
		w.send(a)
		w.send(a.over())
		w.restart()
		w.pass(time.Hour)
		w.slack.Heal()
		w.pass(longestPause + time.Minute)
		assert.Contains(t, w.root(ops).Text, "Resolved")
		assert.Contains(t, w.root(ops).Text, "alert Slow fired")
	})
}

func TestADeletedRootIsPostedAgainBeforeItsNews(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		w.sweeps(1, seen(job, sweep.Troubled, backpressure))
		w.slack.Delete(w.root(ops))
		w.send(alert("Lag", job))
		assert.Len(t, w.slack.Replies(w.root(ops)), 1)
	})
}

func TestAnInterruptedReportIsFinishedInPlace(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		w.slack.Inject("chat.update", slacktest.Fault{Status: 503})
		w.send(alert("Backpressured", w.deploy("calls", "station")))
		assert.NotContains(t, w.root(ops).Text, "hot key")
		w.stop()
		w.slack.Heal()
		w.start()
		w.pass(time.Minute)
		assert.Contains(t, w.root(ops).Text, "hot key")
		assert.Equal(t, 1, w.slack.Calls("files.completeUploadExternal"))
	})
}
