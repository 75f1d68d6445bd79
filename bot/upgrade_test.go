package bot

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

// These are facts about testdata/eb770ab/flink-bp.db.gz; its README has the rest.
const (
	datedJob       = "clicks-20261201-0930"
	billingRoot    = "1700000000.000015"
	pendingRoot    = "1700000000.000029"
	storedSettings = "clusters: [{name: prod, url: 'http://prod.invalid'}, {name: edge, url: 'http://edge.invalid'}]\n" +
		"sweep: {schedule: '@every 5m'}\ndigest: {schedule: '0 9 * * *'}"
)

var (
	storedAt        = time.Date(2026, time.December, 27, 6, 3, 14, 0, time.UTC)
	storedAlertFrom = time.Date(2026, time.December, 27, 6, 1, 0, 0, time.UTC)
)

func oldFile(t testing.TB, name string) []byte { return savedFile(t, "eb770ab", name) }

func savedFile(t testing.TB, folder, name string) []byte {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", folder, name+".gz"))
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	data, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	return data
}

// upgraded is a bot on a fake clock that has just started on the old store. The
// clock keeps the store's mutes and incidents from expiring as the years pass.
type upgraded struct {
	*rig
	edge *flinktest.Cluster
}

func afterUpgrade(t *testing.T, test func(*testing.T, upgraded)) {
	startedOn(t, "eb770ab", storedAt.Add(10*time.Second), test)
}

// startedOn starts the bot at some time, on the store in a folder of testdata.
func startedOn(t *testing.T, folder string, at time.Time, test func(*testing.T, upgraded)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(at))
		u := upgraded{&rig{t: t, slack: slacktest.NewInMemory(t)}, flinktest.Replay(recorded(t, "healthy", "sensors", 1))}
		u.flink = flinktest.Replay(append(u.healthy("orders", "payments", datedJob, "search"), recorded(t, "station", "billing", 1))...)
		dir := t.TempDir()
		u.options = Options{
			ConfigPath: filepath.Join(dir, "flink-bp.yaml"), Log: slog.New(slog.NewTextHandler(&u.log, nil)),
			BotToken: slacktest.BotToken, SigningSecret: slacktest.SigningSecret, SlackURL: u.slack.APIURL(),
			tuning: tuning{upkeep: defaultUpkeep, flink: u, slack: u.slack},
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, storeFile), savedFile(t, folder, storeFile), 0o600))
		cfg, err := u.configure(alertsOn(t) + storedSettings).options.loadConfig()
		require.NoError(t, err)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		u.app, err = newApp(ctx, cfg, u.options)
		require.NoError(t, err)
		require.NoError(t, u.app.checkSlack(ctx))
		u.postOldMessages()
		u.app.commands.Replay(ctx)
		u.app.receive(u.options)
		waitForTasks := u.app.startTasks(ctx)
		defer func() {
			assert.NotRegexp(t, "level=ERROR|damaged", u.log.String())
			cancel()
			u.app.commands.Drain()
			waitForTasks()
			time.Sleep(time.Minute) // for the timers of interrupted work
			u.app.close()
			if t.Failed() || os.Getenv("TRANSCRIPT") != "" {
				t.Logf("Slack:\n%s\nLog:\n%s", u.slack.Transcript(), u.log.String())
			}
		}()
		time.Sleep(time.Minute)
		test(t, u)
	})
}

func (u upgraded) healthy(names ...string) (jobs []*flinktest.Recording) {
	for _, name := range names {
		jobs = append(jobs, recorded(u.t, "healthy", name, 1))
	}
	return jobs
}

func (u upgraded) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Hostname() == "edge.invalid" {
		return u.edge.RoundTrip(req)
	}
	return u.flink.RoundTrip(req)
}

// postOldMessages gives Slack a message for each one that the store refers to.
func (u upgraded) postOldMessages() {
	old := chat.New(chat.Options{Token: slacktest.BotToken, APIURL: u.slack.APIURL(), Transport: u.slack, Unpaced: true})
	for len(u.slack.Messages()) < 28 {
		_, err := old.Post(u.t.Context(), chat.Ref{Channel: ops}, chat.Say("old"))
		require.NoError(u.t, err)
	}
	ref, err := old.Post(u.t.Context(), chat.Ref{Channel: "C0PENDING"}, chat.Say("old"))
	require.NoError(u.t, err)
	require.Equal(u.t, pendingRoot, ref.TS)
}

// send serves a request, and returns what the bot posts in the next minute.
func (u upgraded) send(req *http.Request) string {
	u.t.Helper()
	before, answer := len(u.slack.Messages()), httptest.NewRecorder()
	u.app.mux.ServeHTTP(answer, req)
	require.Less(u.t, answer.Code, 300, answer.Body.String())
	time.Sleep(time.Minute)
	return shown(u.slack.Messages()[before:])
}

func (u upgraded) typed(channel, text string) string {
	form := url.Values{
		"team_id": {"T0TEAM"}, "channel_id": {channel}, "user_id": {slacktest.User},
		"command": {"/flink-bp"}, "text": {text}, "trigger_id": {rand.Text()},
	}
	return u.send(slacktest.SignedRequest("/slack/commands", form.Encode(), slacktest.SigningSecret, time.Now()))
}

func (u upgraded) alerted(a webhookAlert) string {
	body, _ := json.Marshal(map[string]any{"alerts": []webhookAlert{a}})
	req := httptest.NewRequest(http.MethodPost, "/alerts", strings.NewReader(string(body)))
	req.Header.Set("Authorization", "Bearer "+alertToken)
	return u.send(req)
}

func (u upgraded) message(ts string) slacktest.Message {
	return u.slack.WaitFor("the message "+ts, func(m slacktest.Message) bool { return m.TS == ts })
}

func TestOldStoreKeepsItsMutes(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		assert.Empty(t, u.alerted(firing("Busy", "job_name", "payments")))
		assert.Empty(t, u.alerted(firing("Busy", "job_name", datedJob)))
		assert.Contains(t, u.typed(ops, "unmute payments"), "Incident: payments (prod)")
	})
}

func TestOldStoreKeepsItsWatches(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		u.alerted(firing("Busy", "job_name", "orders"))
		require.Len(t, u.slack.Roots("C0TEAM"), 1)
		assert.Equal(t, []string{slacktest.User}, u.slack.Roots("C0TEAM")[0].Pings)
		assert.Contains(t, u.typed("C0TEAM", "unwatch "+datedJob), "no longer watching")
	})
}

func TestOldStoreKeepsItsBaselines(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		for _, job := range []string{"orders", datedJob} {
			history := u.typed(ops, "history "+job)
			assert.Contains(t, history, "usually 1k records/s", job)
			assert.Contains(t, history, "usually 0.5 ms", job)
			assert.Regexp(t, `43\d healthy samples`, history, job)
		}
		snapshot := &diagnose.Snapshot{Job: diagnose.Job{ID: jobID("orders", 1), Name: "orders", Cluster: "prod"}}
		u.app.investigations.Enrich(snapshot)
		require.NotNil(t, snapshot.History)
		assert.Len(t, snapshot.History.References, 2)
	})
}

func TestOldMuteWatchAndBaselineFollowARedeploy(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		const next = "clicks-20261227-0605"
		successor := recorded(t, "healthy", next, 2)
		startTime := regexp.MustCompile(`"start-time":\d+`)
		for _, path := range []string{"/jobs/overview", "/jobs/" + successor.JobID} {
			for i, a := range successor.Answers[path] {
				successor.Answers[path][i].Body = startTime.ReplaceAll(a.Body, fmt.Append(nil, `"start-time":`, time.Now().UnixMilli()))
			}
		}
		u.flink.Set(append(u.healthy("orders", "payments", "search"), recorded(t, "station", "billing", 1), successor)...)
		time.Sleep(11 * time.Minute)
		assert.Empty(t, u.alerted(firing("Busy", "job_name", next)))
		assert.Contains(t, u.typed(ops, "history "+next), "usually 0.5 ms")
		u.typed(ops, "unmute "+next)
		assert.Contains(t, shown(u.slack.Roots("C0TEAM")), next)
	})
}

func TestOldStoreKeepsItsOpenIncident(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		alert := firing("FlinkJobBackpressured", "job_name", "billing", "severity", "critical")
		alert.StartsAt = storedAlertFrom
		assert.Empty(t, u.alerted(alert), "a repeat opens nothing")
		u.flink.Set(u.healthy("orders", "payments", datedJob, "search", "billing")...)
		assert.Contains(t, u.alerted(alert.resolved()), "keeps up again")
		assert.Contains(t, u.message(billingRoot).Text, "Resolved: billing (prod)")
		assert.Contains(t, shown(u.slack.Roots(ops)), "Many incidents at once")
	})
}

func TestOldStoreKeepsItsUnfinishedWork(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		assert.Contains(t, shown(u.slack.Roots(ops)), "Incident: sensors (edge)", "the queued alert")
		assert.Contains(t, u.message(pendingRoot).Text, "hot key", "the diagnosis")
		u.slack.WaitFor("the answer to the command", func(m slacktest.Message) bool {
			return m.Channel == "C0JOURNAL" && strings.Contains(m.Text, "payments")
		})
		assert.Empty(t, u.alerted(firing("FlinkJobRestarting", "job_name", "no-such-job")), "it has been explained")
		job, _, found := u.app.investigations.ThreadJob(chat.Ref{Channel: ops, TS: billingRoot})
		assert.True(t, found)
		assert.Equal(t, "billing", job.Name)
		_, metrics, _ := strings.Cut(u.metrics(), "\nflink_bp_digest_age_seconds ")
		assert.Regexp(t, `^7[56]\d\d\d\b`, metrics, "21 hours since the stored digest")
	})
}

func (u upgraded) metrics() string {
	answer := httptest.NewRecorder()
	u.app.mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return answer.Body.String()
}

func TestOldSnapshotLosesNoField(t *testing.T) {
	t.Parallel()
	saved := oldFile(t, "snapshot.json")
	var snapshot diagnose.Snapshot
	require.NoError(t, json.Unmarshal(saved, &snapshot))
	again, err := json.Marshal(snapshot)
	require.NoError(t, err)
	var before, after any
	require.NoError(t, json.Unmarshal(saved, &before))
	require.NoError(t, json.Unmarshal(again, &after))
	assertKeeps(t, "snapshot", before, after)
}

// assertKeeps checks that decoded JSON has all that it had before. It may have more.
func assertKeeps(t *testing.T, at string, before, after any) {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := after.(map[string]any)
		for name, value := range before {
			assertKeeps(t, at+"."+name, value, fields[name])
		}
	case []any:
		items, _ := after.([]any)
		require.Len(t, items, len(before), at)
		for i, value := range before {
			assertKeeps(t, fmt.Sprintf("%s[%d]", at, i), value, items[i])
		}
	default:
		assert.Equal(t, before, after, at)
	}
}

func TestOldStoreAnswersAboutItsPast(t *testing.T) {
	afterUpgrade(t, func(t *testing.T, u upgraded) {
		assert.Contains(t, u.typed(ops, "why orders 05:00"), "no sign of trouble at 2026-12-27 05:00 UTC", "its last three hours")
		assert.Contains(t, u.typed(ops, "orders yesterday 9pm"), "The hourly medians show no trouble")
		assert.Contains(t, u.typed(ops, "why orders Dec 1 9:00"), "The bot first saw this job at 2026-12-25")
		assert.Contains(t, u.typed(ops, "history orders 30h"), "Records per second: median 1k records/s")
		assert.Contains(t, u.typed(ops, "incidents billing"), "/archives/C0OPS/p"+strings.Replace(billingRoot, ".", "", 1))
		// The samples that the old release had in hand outlast the three hours that it kept them for.
		time.Sleep(5 * time.Hour)
		assert.Contains(t, u.typed(ops, "why orders 05:00"), "no sign of trouble at 2026-12-27 05:00 UTC")
	})
}

var laterStoredAt = time.Date(2026, time.December, 27, 6, 28, 24, 0, time.UTC)

func TestALaterStoreKeepsItsBaselinesMutesAndIncidents(t *testing.T) {
	startedOn(t, "a50f2fa", laterStoredAt.Add(10*time.Second), func(t *testing.T, u upgraded) {
		assert.Contains(t, u.typed(ops, "history orders"), "usually 0.5 ms")
		assert.Contains(t, u.typed(ops, "why orders 05:00"), "no sign of trouble")
		assert.Regexp(t, `(?s)payments.*moving house|moving house.*payments`, u.typed(ops, "mutes"))
		assert.Empty(t, u.alerted(firing("Busy", "job_name", "orders")))
		assert.Contains(t, u.typed(ops, "incidents billing"), "open since 2026-12-27 06:01 UTC")
		assert.Contains(t, u.typed(ops, "ack billing"), "already")
	})
}
