package incident

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

func TestAnEarlierRecoveryDoesNotResolveALaterAlert(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		job := w.deploy("orders", "healthy")
		w.sweeps(1, seen(job, sweep.Troubled, backpressure))
		w.sweeps(4, seen(job, sweep.Clear))
		a := alert("Slow", job)
		w.send(a)
		w.setDown(true)
		w.send(a.over())
		w.pass(2 * firstHold)
		assert.Contains(t, w.threads(ops)[1].Text, "could not confirm a recovery")
	})
}

func TestAClusterThatIsRemovedHasNotRecovered(t *testing.T) {
	timeline(t, "", func(t *testing.T, w *world) {
		for range sweepsUntilUnreachable {
			w.manager.Swept(t.Context(), sweep.Cluster{
				Name: "removed", Since: time.Now(), Unreachable: flink.Explain(errors.New("no route")),
			})
			w.pass(time.Minute)
		}
		for range sweepsUntilRecovered {
			w.manager.Swept(t.Context(), sweep.Cluster{Name: "removed"})
			w.pass(time.Minute)
		}
		assert.Contains(t, w.root(ops).Text, "no longer being swept")
	})
}

func TestOnlyALesserProblemThanTheDiagnosedOneAllowsResolution(t *testing.T) {
	after := &investigate.Outcome{Health: diagnose.Degraded, Rules: []diagnose.RuleID{"state/growth"}}
	assert.False(t, persists(&investigate.Outcome{Health: diagnose.Failing, Rules: []diagnose.RuleID{"skew/hot-key"}}, after))
	assert.True(t, persists(after, after))
	assert.True(t, persists(nil, after))
	assert.True(t, persists(&investigate.Outcome{Health: diagnose.Healthy}, after))
}

func TestARecoveryIsNotClaimedFromDataThatWasNotRead(t *testing.T) {
	for gap, ending := range map[diagnose.Data]string{
		diagnose.DataLostCommits: "could not confirm a recovery", diagnose.DataWatermarks: "Resolved",
	} {
		t.Run(string(gap), func(t *testing.T) {
			timeline(t, "", func(t *testing.T, w *world) {
				job := w.behave(w.deploy("orders", "healthy"), "lost-commits")
				a := alert("NoOutput", job)
				w.send(a)
				w.behave(job, "half-busy")
				w.mu.Lock()
				w.snapshots[job.Name].Gaps = []diagnose.Gap{{Data: gap, Reason: diagnose.NewNote("gap.not-read")}}
				w.mu.Unlock()
				w.send(a.over())
				w.pass(2 * firstHold)
				assert.Contains(t, w.root(ops).Text, ending)
			})
		})
	}
}
