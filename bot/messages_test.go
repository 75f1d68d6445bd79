package bot

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

func (r *rig) direct(root slacktest.Message, text string) []slacktest.Message {
	r.t.Helper()
	return r.do(func() slacktest.Delivery { return r.slack.Direct(root, text) })
}

func TestADirectMessageIsAnswered(t *testing.T) {
	t.Parallel()
	r := stationRig(t).overSocket().start()
	help := r.direct(slacktest.Message{}, "help")[0]
	assert.Contains(t, help.Text, "why a Flink job is slow")
	assert.Equal(t, slacktest.DM(slacktest.User), help.Channel)
	assert.Empty(t, help.Thread+help.OnlyFor, "it stays in the conversation")

	report := r.direct(slacktest.Message{}, "station-calls")
	assert.Contains(t, fileNames(report), "flame-graph.png")
	for _, typed := range []string{"re-check", "<@" + slacktest.BotUser + "> re-check"} {
		again := r.direct(report[0], typed)[0]
		assert.Contains(t, again.Text, "Not fixed")
		assert.Equal(t, report[0].TS, again.Thread)
	}
}

func TestAnAppFromTheFirstManifestKeepsWorking(t *testing.T) {
	t.Parallel()
	r := stationRig(t).configure("channel: C0HOME")
	r.slack.Grant(slacktest.FirstScopes()...)
	report := r.start().command(ops, "station-calls")
	assert.Contains(t, fileNames(report), "flame-graph.png")
	assert.Contains(t, shown(r.mention(report[0], "mute")), "is muted")
	assert.NotContains(t, r.log.String(), "missing_scope")
}

func TestAnEditedMentionRunsOnlyIfItsMeaningChanged(t *testing.T) {
	t.Parallel()
	r := stationRig(t).start()
	var mention slacktest.Delivery
	r.do(func() slacktest.Delivery {
		mention = r.slack.Mention(slacktest.Message{Channel: ops}, "mute ordrs 2h")
		return mention
	})
	corrected := r.do(func() slacktest.Delivery { return r.slack.Edit(mention, time.Minute, "mute orders 2h") })
	assert.Contains(t, shown(corrected), "is muted")

	before := len(r.slack.Messages())
	for _, same := range []string{"mute orders 2h", "Mute `prod/orders` 2h <@U0COLLEAGUE>"} {
		r.slack.Edit(mention, time.Hour, same)
		r.stop()
		r.start()
	}
	r.slack.Edit(mention, 48*time.Hour, "mute orders 3h")
	r.stop()
	assert.Len(t, r.slack.Messages(), before)
	assert.Equal(t, 2, strings.Count(r.log.String(), "asks for the same as before"))
}

func TestAPrivateAnswerIsShownWhereTheUserIsLooking(t *testing.T) {
	t.Parallel()
	r := stationRig(t).start()
	threadsOf := func(answers []slacktest.Message) (threads []string) {
		for _, m := range answers {
			assert.Equal(t, slacktest.User, m.OnlyFor, m.Text)
			threads = append(threads, m.Thread)
		}
		return threads
	}
	root := r.command(ops, "station-calls")[0]
	reply := r.click(root, "Re-check")[0]
	watching := r.click(reply, "Watch")
	require.Equal(t, []string{root.TS}, threadsOf(watching))
	assert.Equal(t, []string{root.TS}, threadsOf(r.click(watching[0], "Unwatch")))
	assert.Equal(t, []string{root.TS, ""}, threadsOf(r.click(root, "Watch")), "a root is shown in both places")

	for _, typed := range []string{"jobs", "help", "explain", "watch orders"} {
		assert.Equal(t, []string{root.TS}, threadsOf(r.mention(root, typed)), typed)
		assert.Equal(t, []string{""}, threadsOf(r.mention(slacktest.Message{Channel: ops}, typed)), "it has no thread yet")
	}
	hint := r.mention(slacktest.Message{Channel: ops}, "flame station-calls")[:1]
	assert.Contains(t, shown(hint), "Sampling")
	assert.Equal(t, []string{""}, threadsOf(hint))
}
