package bot

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

const alertToken = "test-alert-token"

// alertsOn returns the configuration that accepts alertToken and posts in ops.
func alertsOn(t testing.TB) string {
	file := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(file, []byte(alertToken+"\n"), 0o600))
	return fmt.Sprintf("channel: %s\nalerts: {token: {file: %q}}\n", ops, file)
}

// webhookAlert is one alert as Alertmanager sends it.
type webhookAlert struct {
	Status      string            `json:"status"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	Source      string            `json:"generatorURL"`
}

// firing takes the labels as names and values in turn.
func firing(name string, labels ...string) webhookAlert {
	a := webhookAlert{
		Status: "firing", Labels: map[string]string{"alertname": name, "job": "flink"}, StartsAt: time.Now(),
		Annotations: map[string]string{"summary": "A task is backpressured 93% of the time"}, Source: "http://prometheus.invalid/graph",
	}
	for pair := range slices.Chunk(labels, 2) {
		a.Labels[pair[0]] = pair[1]
	}
	return a
}

func (a webhookAlert) resolved() webhookAlert {
	a.Status = "resolved"
	return a
}

// postAlerts returns the status of the answer, or 0 if there was none.
func postAlerts(botURL string, alerts ...webhookAlert) int {
	body, _ := json.Marshal(map[string]any{"version": "4", "status": alerts[0].Status, "alerts": alerts})
	req, _ := http.NewRequest(http.MethodPost, botURL+"/alerts", strings.NewReader(string(body)))
	req.Header.Set("Authorization", "Bearer "+alertToken)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0
	}
	resp.Body.Close()
	return resp.StatusCode
}

func (r *rig) alert(alerts ...webhookAlert) {
	r.t.Helper()
	require.Equal(r.t, http.StatusAccepted, postAlerts(r.url, alerts...))
}

func (r *rig) waitReply(root slacktest.Message, text string) slacktest.Message {
	r.t.Helper()
	return r.slack.WaitFor("a reply with "+text, func(m slacktest.Message) bool {
		return m.Thread == root.TS && strings.Contains(m.Text, text)
	})
}

func TestAnAlertGetsOneThreadFromDiagnosisToResolution(t *testing.T) {
	t.Parallel()
	first := recorded(t, "station", "station-calls v2.1", 1)
	// It has to be the older run, whichever was recorded first.
	for i, a := range first.Answers["/jobs/overview"] {
		first.Answers["/jobs/overview"][i].Body = regexp.MustCompile(`"start-time":\d+`).ReplaceAll(a.Body, []byte(`"start-time":1`))
	}
	r := newRig(t, first)
	r.configure(alertsOn(t) + "routes: [{jobs: ['station*'], channel: C0TEAM, owner: S0TEAM}]").start()
	r.command("C0ELSE", "watch station-calls v2.1")
	alert := firing("FlinkJobBackpressured", "job_name", "station_calls_v2_1")
	r.alert(alert)
	pictures := r.slack.WaitFiles()
	root := r.slack.Roots("C0TEAM")[0]
	for _, want := range []string{
		"Incident: station-calls v2.1 (prod)", "FlinkJobBackpressured", "93%", "hot key", "StationJob$Describe.map",
	} {
		assert.Contains(t, root.Text, want)
	}
	assert.Contains(t, root.Versions[0].Text, "<!subteam^S0TEAM>", "only the first version notifies")
	assert.Equal(t, root.TS, pictures.Thread)
	assert.Equal(t, "flame-graph.png", pictures.Files[0].Name)
	assert.Equal(t, []string{slacktest.User}, r.slack.WaitText("The thread is in <#C0TEAM>").Pings)

	r.stop()
	r.start().alert(alert)
	r.flink.Set(recorded(t, "station-fixed", "station-calls v2.2", 2))
	r.alert(alert.resolved())
	r.waitReply(root, "skew/hot-key is gone")
	roots := r.slack.Roots("C0TEAM")
	require.Len(t, roots, 1)
	assert.Regexp(t, `^:white_check_mark: \*Resolved: station-calls v2.2 \(prod\)\*\n(.*\n)*• Worst backpressure: \d+% → `, roots[0].Text)
	assert.NotContains(t, roots[0].Text, "_circle:")
	assert.Equal(t, 1, r.slack.Calls("files.completeUploadExternal"))
	assert.Empty(t, r.slack.Roots(ops))
	r.slack.WaitFor("the watcher's notice to say so too", func(m slacktest.Message) bool {
		return m.Channel == "C0ELSE" && strings.Contains(m.Text, "Resolved")
	})
}

func TestAStormMakesFewThreadsAndASummary(t *testing.T) {
	t.Parallel()
	var jobs []*flinktest.Recording
	var storm []webhookAlert
	for i := range 25 {
		name := fmt.Sprint("job-", i)
		jobs = append(jobs, recorded(t, "healthy", name, 1))
		for subtask := range 20 {
			storm = append(storm, firing("FlinkSubtaskBusy", "job_id", jobID(name, 1), "subtask_index", fmt.Sprint(subtask)))
		}
	}
	r := newRig(t, jobs...).configure(alertsOn(t)).start()
	r.alert(storm...)
	summary := r.slack.WaitText("They came with 500 alerts")
	assert.Contains(t, summary.Text, "Without a thread so far: 15")
	r.alert(storm...)
	r.slack.Until("ten threads", func() bool { return len(r.slack.Roots(ops)) >= 11 })

	for i := range storm {
		storm[i] = storm[i].resolved()
	}
	r.alert(storm...)
	r.slack.WaitText("All 25 incidents")
	headlines := map[string]bool{}
	for _, root := range r.slack.Roots(ops) {
		headlines[strings.SplitN(root.Text, "\n", 2)[0]] = true
	}
	assert.Len(t, r.slack.Roots(ops), 11)
	assert.Len(t, headlines, 11, "no job has two threads")
}

func TestAlertTextPingsNobodyAndLeaksNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1)).configure(alertsOn(t)).start()
	const hostile = "<!channel> @here <@U0BOSS> <http://evil.invalid|click> password=hunter2xyz \x1b[31m"
	known, unknown := firing(hostile, "job_name", "orders"), firing(hostile, "job_name", hostile)
	for _, a := range []*webhookAlert{&known, &unknown} {
		a.Annotations = map[string]string{
			"summary": "jdbc://app:hunter2xyz@db " + hostile, "runbook_url": "https://wiki.invalid/?token=hunter2xyz",
		}
		a.Source = "https://admin:hunter2xyz@grafana.invalid/a|<!here>"
	}
	r.alert(known, unknown)
	r.slack.WaitText("None of my clusters has a job")
	r.slack.WaitText(":large_green_circle:")
	r.alert(known.resolved())
	r.slack.WaitText("Still healthy")
	r.stop()

	for _, m := range r.slack.Messages() {
		assert.Empty(t, m.Pings, m.Text)
		assert.NotContains(t, m.Text, "<http://evil")
		assert.NotContains(t, m.Text, "\x1b")
	}
	stored, err := os.ReadFile(filepath.Join(filepath.Dir(r.options.ConfigPath), storeFile))
	require.NoError(t, err)
	for where, text := range map[string]string{"Slack": r.slack.Transcript(), "log": r.log.String(), "store": string(stored)} {
		assert.False(t, strings.Contains(text, "hunter2") || strings.Contains(text, alertToken), "a secret is in the %s", where)
	}
}

func TestAlertsAreOffWithoutASecret(t *testing.T) {
	t.Setenv("FLINK_BP_ALERT_TOKEN", "")
	r := newRig(t).start()
	resp, err := http.Post(r.url+"/alerts", "application/json", strings.NewReader("{}"))
	require.NoError(t, err)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	assert.Equal(t, http.StatusNotFound, resp.StatusCode)
	assert.Contains(t, string(body), "FLINK_BP_ALERT_TOKEN")
	status, _ := r.get("/alerts")
	assert.Equal(t, http.StatusMethodNotAllowed, status)
}
