package incident

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

func TestSustainedTroubleGetsOneThreadUntilItRecovers(t *testing.T) {
	timeline(t, "routes: [{jobs: [calls], channel: C0TEAM, owner: U0OWNER}]", func(t *testing.T, w *world) {
		job, began := w.deploy("calls", "station"), time.Now()
		assert.Empty(t, w.added(func() { w.sweeps(2, seen(job, sweep.Pending)) }))
		w.sweeps(1, seen(job, sweep.Troubled, backpressure))
		root := w.root("C0TEAM")
		assert.Contains(t, root.Versions[0].Text, "<@U0OWNER>")
		assert.Contains(t, root.Versions[0].Text, "backpressured 90% of the time")
		assert.Contains(t, root.Text, "hot key")
		assert.Equal(t, root.TS, w.slack.WaitFiles().Thread)
		assert.True(t, w.manager.InIncident(job))

		assert.Empty(t, w.added(func() {
			w.sweeps(3, seen(job, sweep.Troubled, backpressure))
			w.restart()
			w.sweeps(1, seen(job, sweep.Troubled, backpressure))
			w.sweeps(4, seen(job, sweep.Unchecked, backpressure))
		}), "repeats, a restart and blind sweeps are no news")
		assert.Equal(t, root.Versions, w.root("C0TEAM").Versions)
		require.Len(t, w.manager.Recent(began), 1)
		assert.Zero(t, w.manager.Recent(began)[0].Recovered)

		fixed := w.redeploy(job, "healthy")
		assert.Contains(t, w.one(func() { w.sweeps(1, seen(fixed, sweep.Pending, backpressure)) }), "has been redeployed")
		assert.Empty(t, w.added(func() { w.sweeps(2, seen(fixed, sweep.Clear)) }))
		assert.Contains(t, w.root("C0TEAM").Text, "Recovering")
		closing := w.one(func() { w.sweeps(1, seen(fixed, sweep.Clear)) })
		assert.Contains(t, closing, "keeps up again")
		assert.Regexp(t, `Worst backpressure: \d+% → 0%`, closing)
		assert.Regexp(t, `^:white_check_mark: \*Resolved: calls \(prod\)\*\n(.*\n)+• Worst backpressure`, w.root("C0TEAM").Text)
		assert.False(t, w.manager.InIncident(fixed))
		assert.NotZero(t, w.manager.Recent(began)[0].Recovered)
		assert.Empty(t, w.manager.Recent(time.Now()))
		assert.Empty(t, w.added(func() { w.restart(); w.sweeps(2, seen(fixed, sweep.Clear)) }))
	})
}

func TestSweepsInWhichAJobWaitsForItsTurnCountNeitherWay(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		waiting := func(j sweep.Job) sweep.Job { j.Waiting = true; return j }
		w.sweeps(1, seen(job, sweep.Troubled, backpressure))
		assert.Empty(t, w.added(func() { w.sweeps(10, waiting(seen(job, sweep.Troubled, backpressure))) }))
		for range sweepsUntilRecovered {
			assert.NotContains(t, w.root(ops).Text, "Resolved")
			w.sweeps(1, seen(job, sweep.Clear))
			w.sweeps(5, waiting(seen(job, sweep.Clear)))
		}
		assert.Contains(t, w.root(ops).Text, "Resolved")
	})
}

func TestFlappingStaysInOneQuietThread(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		flap := func() {
			w.sweeps(3, seen(job, sweep.Troubled, backpressure))
			w.sweeps(3, seen(job, sweep.Clear))
		}
		flap()
		assert.Contains(t, w.root(ops).Text, "Resolved")
		assert.Contains(t, w.one(func() {
			for range 12 {
				flap()
			}
		}), "It is back")
		assert.Contains(t, w.one(func() { w.sweeps(4, seen(job, sweep.Clear)) }), "Resolved")
		assert.Contains(t, w.root(ops).Text, "Came back once")

		w.pass(reopenWithin)
		w.sweeps(1, seen(job, sweep.Troubled, backpressure))
		assert.Len(t, w.threads(ops), 2, "much later it is a new incident")
	})
}

func TestAChangeIsToldOnceAndANewCauseGetsANewThread(t *testing.T) {
	timeline(t, "routes: [{jobs: [calls], owner: U0OWNER}]", func(t *testing.T, w *world) {
		job := w.deploy("calls", "station")
		w.sweeps(3, seen(job, sweep.Troubled, backpressure))
		worse := backpressure
		worse.Severity = diagnose.Critical
		assert.Contains(t, w.one(func() {
			for range 3 {
				w.sweeps(1, seen(job, sweep.Troubled, worse))
				w.sweeps(1, seen(job, sweep.Troubled, backpressure))
			}
		}), "Now critical: *Seen*  backpressured 90% of the time\n<@U0OWNER>")

		w.sweeps(3, seen(w.redeploy(job, "fan-out"), sweep.Troubled, backpressure))
		roots := w.threads(ops)
		require.Len(t, roots, 2)
		assert.Regexp(t, `(?s)now has a different problem.*hot key`, roots[0].Text)
		assert.Contains(t, roots[1].Text, "Incident: calls")
		assert.NotContains(t, roots[1].Text, "hot key")
		assert.Equal(t, 2, w.slack.Calls("files.completeUploadExternal"))
	})
}

func TestAcceptingTroubleAsNormalIsNoRecovery(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("calls", "station")
		w.sweeps(1, seen(job, sweep.Troubled, backpressure))
		accepted := seen(job, sweep.Clear)
		accepted.RecoveredAt = time.Time{}
		assert.Contains(t, w.one(func() { w.sweeps(1, accepted) }), "was accepted")
		assert.False(t, w.manager.InIncident(job))
		assert.Empty(t, w.manager.Recent(time.Time{}))
	})
}

func TestTwinsHaveAThreadEach(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		a, b := seen(w.deploy("orders", "healthy"), sweep.Clear), seen(w.deploy("orders", "healthy"), sweep.Clear)
		b.Key += "#2"
		w.send(alert("Slow", b.Job))
		a = seen(a.Job, sweep.Troubled, backpressure)
		w.sweeps(1, a, b)
		w.send(alert("Lag", a.Job), alert("Lag", b.Job))
		roots := w.threads(ops)
		require.Len(t, roots, 2)
		assert.NotContains(t, roots[0].Text, "backpressured 90%")
		assert.NotContains(t, roots[1].Text, "Slow")
	})
}

func TestAVanishedJobIsReportedOnce(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		gone := w.cancel(w.deploy("orders", "healthy"))
		assert.Contains(t, w.one(func() {
			w.sweeps(3, seen(gone, sweep.Vanished))
			w.restart()
			w.sweeps(3, seen(gone, sweep.Vanished))
			w.sweeps(3)
		}), "no longer runs")
		assert.Contains(t, w.root(ops).Versions[0].Text, "was cancelled, and nothing has replaced it")
		assert.Empty(t, w.manager.Recent(time.Time{}), "it did not recover")
	})
}

func TestAVanishedJobThatReturnsIsResolved(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		w.sweeps(1, seen(w.cancel(w.deploy("orders", "healthy")), sweep.Vanished))
		assert.Contains(t, w.one(func() { w.sweeps(1, seen(w.deploy("orders", "healthy"), sweep.Pending)) }), "Resolved")
	})
}

func TestAnUnreachableClusterIsReportedOnceToThoseConcerned(t *testing.T) {
	const yaml = `
routes: [{jobs: [orders], channel: C0TEAM}, {jobs: [other], channel: C0OTHER}]
channels: [{id: C0TEAM, language: zh}]`
	timeline(t, yaml, func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		failed := sweep.Cluster{
			Name: "prod", Since: time.Now(), Unreachable: flink.Explain(errors.New("no route")),
			Jobs: []sweep.Job{seen(job, sweep.Unchecked)},
		}
		fail := func(n int) {
			for range n {
				w.manager.Swept(t.Context(), failed)
				w.pass(5 * time.Minute)
			}
		}
		assert.Empty(t, w.added(func() { fail(2); w.sweeps(1); fail(2) }))
		assert.Len(t, w.added(func() { fail(3); w.restart(); w.sweeps(1); fail(5) }), 2)
		assert.Contains(t, w.root(ops).Text, "Cluster prod cannot be reached")
		assert.Contains(t, w.root(ops).Text, "no route")
		assert.Contains(t, w.root("C0TEAM").Text, "无法连接集群 prod")
		assert.Len(t, w.added(func() { w.sweeps(4, seen(job, sweep.Clear)) }), 2)
		assert.Contains(t, w.root(ops).Text, "can be reached again")
	})
}

func TestOldIncidentsLeaveTheStore(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		a := alert("Slow", w.deploy("orders", "healthy"))
		w.send(a)
		w.send(a.over())
		w.stop()
		w.pass(keepFor)
		w.start()
		w.pass(time.Second)
		keys, err := records.Keys(w.manager.DB, "")
		require.NoError(t, err)
		assert.Empty(t, keys)
	})
}
