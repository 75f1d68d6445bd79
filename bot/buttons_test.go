package bot

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
	"github.com/flink-bp/flink-bp/diagnose"
)

func TestRecheckFollowsARedeployAcrossARestartOfTheBot(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "station", "calls-v1", 1)).start()
	root := r.command(ops, "calls-v1")[0]

	unchanged := r.click(root, "Re-check")
	require.Len(t, unchanged, 1, "the thread has the details already")
	assert.Equal(t, root.TS, unchanged[0].Thread)
	assert.Contains(t, unchanged[0].Text, "Not fixed: skew/hot-key is still there")

	r.stop()
	r.flink.Set(recorded(t, "station-fixed", "calls-v2", 2))
	r.start()
	for _, answer := range [][]slacktest.Message{r.click(root, "Re-check"), r.mention(root, "re-check")} {
		assert.Contains(t, shown(answer), "The fix worked")
		assert.Contains(t, shown(answer), "has been redeployed")
		assert.Contains(t, shown(answer), "calls-v2 (prod)")
		assert.Regexp(t, `Read by the sources: \S+ records/s → \S+ records/s`, shown(answer))
	}

	r.flink.Set()
	assert.Contains(t, shown(r.click(root, "Re-check")), "no longer on its cluster")
}

func TestRecheckGivesTheDetailsOfANewProblem(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "calls", 1)).start()
	root := r.command(ops, "calls")[0]
	r.flink.Set(recorded(t, "station", "calls", 2))
	answer := r.click(root, "Re-check")
	assert.Contains(t, answer[0].Text, "Worse: the job was healthy")
	assert.Contains(t, fileNames(answer), "flame-graph.png")
	assert.Len(t, r.slack.Roots(ops), 1)
}

func TestFlameGraphsByMenuMentionAndCommand(t *testing.T) {
	t.Parallel()
	r := stationRig(t).start()
	root := r.command(ops, "station-calls")[0]
	for want, answer := range map[string][]slacktest.Message{
		"subtask 1, off-CPU": r.choose(root, "Flame graph", "subtask 1, off-CPU"),
		"subtask 1, on-CPU":  r.mention(root, "flame Map subtask=1 type=on-cpu"),
		"subtask 1, mixed":   r.command(ops, "flame station-calls"),
	} {
		assert.Contains(t, shown(answer), "Map -> report: Writer, "+want)
		assert.Regexp(t, `\d+ samples from Flink's flame graph`, shown(answer))
		assert.Len(t, fileNames(answer), 1, want)
		assert.NotEmpty(t, answer[len(answer)-1].Thread, want)
	}
}

func TestWatchAndMuteOutliveTheBotAndTheDeployment(t *testing.T) {
	t.Parallel()
	r := stationRig(t).start()
	root := r.command(ops, "orders")[0]
	r.click(root, "Watch")
	said := r.choose(root, "Mute", "4 hours")
	notice := said[len(said)-1]
	assert.Equal(t, root.TS, notice.Thread)
	assert.Empty(t, notice.OnlyFor, "a mute affects everyone")

	r.stop()
	r.flink.Set(recorded(t, "healthy", "orders", 2))
	r.start()
	job := diagnose.Job{Cluster: "prod", Name: "orders", ID: jobID("orders", 2)}
	assert.Equal(t, []watch.Watcher{{User: slacktest.User, Channel: ops}}, r.app.watches.Watchers(job))
	until, muted := r.app.watches.Muted(job, time.Now())
	assert.True(t, muted)
	assert.WithinDuration(t, time.Now().Add(4*time.Hour), until, 10*time.Minute)

	r.click(notice, "Unmute")
	r.mention(root, "unwatch")
	_, muted = r.app.watches.Muted(job, time.Now())
	assert.False(t, muted)
	assert.Empty(t, r.app.watches.Watchers(job))
}

func TestAMentionIsAnsweredInItsThread(t *testing.T) {
	t.Parallel()
	r := stationRig(t).start()
	answer := r.mention(slacktest.Message{Channel: ops}, "skew orders")[0]
	question := r.slack.Roots(ops)[0]
	assert.Equal(t, question.TS, answer.Thread)

	assert.Contains(t, r.mention(question, "checkpoints station-calls")[0].Text, "station-calls (prod)")
	assert.Contains(t, r.mention(question, "")[0].Text, "orders (prod)", "the thread keeps its job")
	assert.Contains(t, r.mention(question, "mute 2h")[0].Text, "orders (prod) is muted")
	assert.Len(t, r.slack.Roots(ops), 1)
}

func TestMuteAndUnwatchNeedNoFlink(t *testing.T) {
	t.Parallel()
	r := stationRig(t).configure("sweep: {schedule: '@every 1h'}\nchannels: [{id: C0LIMITED, jobs: [station-calls]}]").start()
	r.eventually("the first sweep", func() bool { return strings.Contains(shown(r.command(ops, "digest")), "2 jobs") })
	r.onFlink(func(*http.Request) (*http.Response, error) { return nil, syscall.ECONNREFUSED })

	notice := r.command(ops, "mute orders 1h")[0]
	assert.Contains(t, notice.Text, "orders (prod) is muted")
	assert.Contains(t, shown(r.click(notice, "Unmute")), "no longer muted")
	assert.Contains(t, shown(r.mention(notice, "watch")), "You are watching orders")
	assert.Contains(t, shown(r.mention(notice, "skew")), "refused")
	assert.NotContains(t, shown(r.command("C0LIMITED", "mute orders")), "orders (prod)")
}

func TestAWatchCanBeEndedAfterItsJob(t *testing.T) {
	t.Parallel()
	r := stationRig(t).start()
	r.command(ops, "watch orders")
	r.flink.Set()
	assert.Contains(t, shown(r.command(ops, "unwatch orders")), "no longer watching")
}
