package bot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
)

func TestWhyIsUnderstoodAsPeopleAskIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1), recorded(t, "healthy", "why not", 1), recorded(t, "healthy", "report 21:13", 1),
		recorded(t, "healthy", "click stream", 1), recorded(t, "healthy", "secret", 1))
	r.configure("channels: [{id: C0TEAM, timezone: Asia/Shanghai, jobs: [orders]}]").start()
	const answer = `orders \(prod\): nothing was recorded at \S+ `
	for text, want := range map[string]string{
		"why orders 21:13":              answer + `21:13 UTC(?s).*Sweeps are off`,
		"orders 21:13":                  answer + "21:13 UTC",
		"orders yesterday 9pm":          answer + "21:00 UTC",
		"Why was orders slow at 21:13?": answer + "21:13 UTC",
		"why `orders` at 21:13 PST":     answer + "21:13 P[SD]T",
		"why click stream 2h ago":       `click stream \(prod\): nothing was recorded`,
		"click stream 02:00-02:40":      `click stream \(prod\): nothing was recorded from \S+ 02:00`,
		"为什么 orders 昨天晚上9点变慢了？":         `21:00 UTC 没有任何记录`,
		"why not":                 `why not \(prod\): healthy`,
		"report 21:13":            `report 21:13 \(prod\): healthy`,
		"why is orders slow?":     `At what time\?`,
		"why orders yesterdy":     `I cannot read "yesterdy" as a time`,
		"orders 2099-01-01 02:14": "has not come yet",
		"why ordrs 02:00":         `"ordrs" from this channel(?s).*orders`,
		"why":                     "why <job>",
		"orders 2":                "I see no job called",
		"history orders 6h":       "Sweeps are off",
		"history orders 50d":      "That is more than 35 d",
		"incidents":               "There are no incidents from the last 90 days",
	} {
		assert.Regexp(t, want, strings.ReplaceAll(shown(r.command(ops, text)), "&lt;job&gt;", "<job>"), text)
	}
	assert.Regexp(t, answer+"21:13 CST", shown(r.command("C0TEAM", "orders 21:13")))
	for _, text := range []string{"why secret 21:13", "secret 21:13", "incidents secret"} {
		assert.NotContains(t, shown(r.command("C0TEAM", text)), "secret (prod)", text)
	}
	root := r.command(ops, "orders")[0]
	assert.Regexp(t, answer+"02:14 UTC", shown(r.mention(root, "why was it slow at 02:14?")))
}

func TestAMutedJobsBriefTroubleIsKept(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		u.flink.Set(append(u.healthy("orders"), recorded(t, "station", "payments", 1))...)
		record, err := u.app.sweeps.Status(diagnose.Job{Cluster: "prod", Name: "payments"})
		require.NoError(t, err)
		record.Status, record.Notices = sweep.Pending, []sweep.Trouble{{Rule: "backpressure/bottleneck", Severity: diagnose.Warning}}
		u.app.sweeps.Listener.Swept(t.Context(), sweep.Cluster{Name: "prod", At: time.Now(), Jobs: []sweep.Job{record}})
		time.Sleep(time.Minute)
		u.flink.Set(u.healthy("orders", "payments")...)
		assert.NotContains(t, shown(u.slack.Roots(ops)), "payments")

		answer := u.typed(ops, "why payments 06:04")
		assert.Contains(t, answer, "a hot key overloads Map")
		assert.Contains(t, answer, "StationJob$Describe.map")
		assert.Contains(t, answer, "flame-graph.png")
		assert.NotContains(t, answer, "*Now*")
	})
}

func TestIncidentsAreListedAfterTheirRecordsHaveGone(t *testing.T) {
	startedOn(t, "a50f2fa", laterStoredAt.Add(20*day), func(t *testing.T, u upgraded) {
		u.edge.Set()
		list := u.typed(ops, "incidents sensors")
		assert.Regexp(t, `sensors \(edge\)\* · 2026-12-27 06:03 UTC, for [\d.]+ min · <https://stand-in.slack.invalid/archives/C0OPS/p\d{16}\|Thread>`, list)
		assert.NotContains(t, list, "billing")
		assert.Regexp(t, `(?s)sensors.*billing`, u.typed(ops, "incidents"), "newest first")
	})
}

func TestAListedIncidentLeadsToWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "station", "billing", 1)).configure(alertsOn(t) + "channels: [{id: C0TEAM, jobs: [orders]}]").start()
	r.alert(firing("Busy", "job_name", "billing"))
	r.slack.WaitFiles()
	list := r.command(ops, "incidents")[0]
	assert.Contains(t, list.Text, strings.Replace(r.slack.Roots(ops)[0].TS, ".", "", 1))
	assert.Contains(t, shown(r.click(list, "Why")), "billing (prod): nothing was recorded")
	assert.NotContains(t, shown(r.command("C0TEAM", "incidents")), "billing")
}

func TestAQuestionIsSplitIntoAJobAndATime(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, time.January, 6, 10, 0, 0, 0, time.UTC)
	for typed, job := range map[string]string{
		"orders|yesterday|9pm": "orders", "orders|yesterday 9pm": "orders", "orders yesterday 9pm": "orders",
		"click|stream|21:00": "click stream", "report 2h|21:00": "report 2h", "orders|at|21:00|UTC": "orders",
	} {
		q, err := ParseQuestion(strings.Split(typed, "|"), now, time.UTC)
		require.NoError(t, err, typed)
		assert.Equal(t, job, q.Job)
		assert.Equal(t, now.Add(-13*time.Hour), q.From, typed)
	}
}

func TestWhyOnTheStoresOfARealSlowdown(t *testing.T) {
	t.Parallel()
	start := time.Date(2027, time.January, 2, 3, 52, 34, 700e6, time.UTC)
	archive, err := OpenArchive("", "")
	require.NoError(t, err)
	for _, name := range []string{"muted.db", "defaults.db"} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, savedFile(t, "slowdown", name), 0o600))
		e, err := archive.FromStore(t.Context(), path, Question{Job: "orders", Period: diagnose.Period{From: start, To: start}})
		require.NoError(t, err)
		t.Logf("%s: the start is off by %s, and the end by %s", name, e.Start.Sub(start), e.End.Sub(start.Add(3*time.Minute)))
		assert.WithinDuration(t, start, e.Start, 15*time.Second, name)
		assert.WithinDuration(t, start.Add(3*time.Minute), e.End, 15*time.Second, name)
		assert.WithinDuration(t, e.End, e.Peak, 15*time.Second, "the backlog grew to the end")
		assert.Equal(t, diagnose.MeasureCost, e.Moves[0].Measure, name)
		assert.Equal(t, "enrich", e.Operator, name)
		assert.Contains(t, e.Frame, "KafkaJob$Lookup.query:157", name)
	}
}
