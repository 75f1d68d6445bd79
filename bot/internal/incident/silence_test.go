package incident

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
)

func TestAnAlertThatEndedWhileSilencedClosesAfterTheFix(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("calls", "station")
		a := alert("Backpressured", job)
		w.send(a)
		assert.Empty(t, w.added(func() { w.sweeps(12, seen(job, sweep.Clear)) }), "the diagnosis still finds the problem")

		fixed := w.redeploy(job, "healthy")
		w.sweeps(7, seen(fixed, sweep.Clear))
		assert.Contains(t, w.root(ops).Text, "Resolved")
		assert.Contains(t, w.slack.Transcript(), "never said that it ended")

		a.Jobs[0] = fixed
		assert.Contains(t, w.one(func() { w.send(a) }), "It is back", "it had not ended after all")
	})
}

func TestAnAlertAboutWhatTheBotCannotSeeEndsOnlyWhenItsRepeatIsOverdue(t *testing.T) {
	for name, sweeps := range map[string]int{"with sweeps": 6, "without": 0} {
		t.Run(name, func(t *testing.T) {
			timeline(t, "", func(t *testing.T, w *world) {
				job := w.deploy("orders", "healthy")
				a := alert("WrongTotals", job)
				for range 2 {
					w.send(a)
					w.sweeps(sweeps, seen(job, sweep.Clear))
					w.pass(4*time.Hour - time.Duration(sweeps)*5*time.Minute)
					assert.Contains(t, w.root(ops).Text, "Incident: orders")
				}
				w.pass(repeatOverdue - 4*time.Hour + time.Minute)
				assert.Contains(t, w.root(ops).Text, "Resolved")
			})
		})
	}
}

func TestTheEndOfOneAlertDoesNotEndAnother(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("calls", "station")
		visible := alert("Backpressured", job)
		w.send(visible, alert("WrongTotals", job))
		job = w.redeploy(job, "healthy")
		w.send(visible.over())
		w.sweeps(12, seen(job, sweep.Clear))
		assert.Contains(t, w.root(ops).Text, "Incident: calls")
	})
}

func TestASilencedAlertOfAMutedJobGetsNoThreadAfterwards(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		w.command(slacktest.User, ops, "mute orders 1h")
		w.send(alert("Backpressured", job))
		w.sweeps(1, seen(job, sweep.Troubled, backpressure))
		w.sweeps(13, seen(job, sweep.Clear))
		assert.Empty(t, w.threads(ops))
		assert.Zero(t, w.manager.count((*record).open))
	})
}
