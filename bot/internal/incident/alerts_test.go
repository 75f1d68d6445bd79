package incident

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
)

func TestAlertsAndSweepsShareAThread(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("calls", "station")
		first, second := alert("Backpressured", job), alert("Lagging", job)
		w.send(first)
		assert.Empty(t, w.added(func() { w.send(first); w.restart(); w.send(first, first) }))
		assert.Contains(t, w.root(ops).Text, "repeated 2 times")
		assert.Contains(t, w.one(func() { w.sweeps(1, seen(job, sweep.Troubled, backpressure)) }), "backpressured 90%")
		assert.Contains(t, w.one(func() { w.send(second) }), "Lagging")
		assert.Empty(t, w.added(func() { w.send(first.over(), second.over()) }), "sweeps still find trouble")
		assert.Contains(t, w.root(ops).Text, "*Alert ended*  Lagging")
		w.sweeps(3, seen(w.redeploy(job, "healthy"), sweep.Clear))
		assert.Contains(t, w.root(ops).Text, "Resolved")
	})
}

func TestAnAlertThatEndsIsNotTakenForARecovery(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("calls", "station")
		a := alert("Backpressured", job)
		w.send(a)
		job = w.redeploy(job, "station")
		assert.Contains(t, w.one(func() { w.send(a.over()); w.pass(20 * time.Minute) }), "Not fixed: skew/hot-key")
		assert.Contains(t, w.root(ops).Text, "so this stays open")
		w.redeploy(job, "healthy")
		assert.Contains(t, w.one(func() { w.pass(unfixedCheckEvery + time.Minute) }), "Resolved: calls (prod)* (after 21 min)")
	})
}

func TestAnIncidentThatCannotBeConfirmedSaysHowItEnded(t *testing.T) {
	for want, then := range map[string]func(*world, diagnose.Job){
		"Closed, but not fixed":          func(*world, diagnose.Job) {},
		"I could not confirm a recovery": func(w *world, _ diagnose.Job) { w.setDown(true) },
		"calls (prod) no longer runs":    func(w *world, job diagnose.Job) { w.cancel(job) },
	} {
		t.Run(want, func(t *testing.T) {
			timeline(t, "", func(t *testing.T, w *world) {
				job := w.deploy("calls", "station")
				a := alert("Backpressured", job)
				w.send(a)
				then(w, job)
				w.send(a.over())
				w.pass(unfixedOpenFor + 2*unfixedCheckEvery)
				assert.Contains(t, w.root(ops).Text, want)
				assert.NotContains(t, w.slack.Transcript(), "Resolved")
			})
		})
	}
}

func TestNotificationsOutOfOrder(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		old := alert("Slow", job)
		assert.Empty(t, w.added(func() { w.send(old.over()) }), "the end of an unknown alert")
		current := alert("Slow", job)
		w.send(current, old.over())
		assert.True(t, w.manager.InIncident(job), "the end of an earlier spell")
		assert.Contains(t, w.root(ops).Text, "found nothing wrong")
		w.send(current.over(), current, old)
		assert.Contains(t, w.root(ops).Text, "Resolved", "late copies")
	})
}

func TestAnAlertThatIsNeverResolvedExpires(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		w.send(alert("Slow", w.deploy("orders", "healthy")))
		w.stop()
		w.pass(staleAfter)
		w.start()
		assert.Contains(t, w.one(func() { w.pass(time.Minute) }), "Resolved")
	})
}

func TestAFailedDiagnosisIsTriedAgain(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		w.setDown(true)
		w.send(alert("Backpressured", w.deploy("calls", "station")))
		assert.Contains(t, w.root(ops).Text, "no diagnosis could be made")
		w.setDown(false)
		w.pass(diagnoseEvery + time.Minute)
		assert.Contains(t, w.root(ops).Text, "hot key")
	})
}

func TestAStormIsSummarizedAndCommandsGoFirst(t *testing.T) {
	timeline(t, "routes: [{jobs: [job-24], owner: U0OWNER}]", func(t *testing.T, w *world) {
		w.deploy("asked-about", "healthy")
		var storm, over []Match
		for i := range 25 {
			job := w.deploy(fmt.Sprintf("job-%02d", i), "healthy")
			for subtask := range 20 {
				a := alert("Busy", job)
				a.Series += fmt.Sprint(subtask)
				if i == 23 {
					a.Severity = diagnose.Critical
				}
				storm, over = append(storm, a), append(over, a.over())
			}
		}
		w.deliver(storm...)
		w.pass(time.Second)
		asked := time.Now()
		w.command(slacktest.User, ops, "asked-about")
		answer := w.slack.WaitText("Asked by")
		assert.Less(t, answer.Versions[0].At.Sub(asked), time.Second)
		assert.Less(t, len(w.threads(ops)), maxThreads, "it overtook the storm's threads")

		w.pass(5 * time.Minute)
		w.restart()
		w.send(storm...)
		require.Len(t, w.threads(ops), maxThreads+1)
		summary := w.slack.WaitText("They came with 500 alerts")
		assert.Contains(t, summary.Text, "Without a thread so far: 15")
		assert.Contains(t, summary.Pings, "U0OWNER")
		assert.Contains(t, w.slack.Transcript(), "Incident: job-23", "the most serious go first")

		w.pass(window)
		require.Len(t, w.threads(ops), 2*maxThreads+1)
		w.send(over...)
		w.pass(2 * window)
		headlines := map[string]bool{}
		for _, root := range w.threads(ops) {
			headlines[strings.SplitN(root.Text, "\n", 2)[0]] = true
		}
		assert.Len(t, w.threads(ops), 2*maxThreads+1, "what is over gets no thread")
		assert.Len(t, headlines, 2*maxThreads+1)
		assert.Equal(t, summary.TS, w.slack.WaitText("All 25 incidents").TS)
		assert.Zero(t, w.manager.count((*record).open))
	})
}
