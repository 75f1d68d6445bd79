package bot

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

func TestARevokedTokenNeverWorksAgain(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "token")
	set := func(token string) { require.NoError(t, os.WriteFile(file, []byte(token), 0o600)) }
	set("first")
	r := newRig(t).configure(fmt.Sprintf("channel: %s\nalerts: {token: {file: %q}}", ops, file)).start()
	status := func(token string) int {
		const body = `{"alerts": [{"status": "resolved", "labels": {"alertname": "Busy"}}]}`
		req, err := http.NewRequest(http.MethodPost, r.url+"/alerts", strings.NewReader(body))
		require.NoError(t, err)
		req.Header.Set("Authorization", "Bearer "+token)
		resp, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		defer resp.Body.Close()
		return resp.StatusCode
	}
	set("second")
	assert.Equal(t, http.StatusUnauthorized, status("first"))
	assert.Equal(t, http.StatusAccepted, status("second"))

	for _, revoke := range []func(){func() { set("") }, func() { require.NoError(t, os.Remove(file)) }} {
		revoke()
		for _, token := range []string{"first", "second", ""} {
			assert.Equal(t, http.StatusServiceUnavailable, status(token), "Alertmanager tries a 503 again")
		}
		_, ready := r.get("/readyz")
		assert.Contains(t, ready, "degraded")
		assert.Contains(t, ready, file)
	}
	r.slack.WaitText("cannot read one of my secrets")

	set("third")
	assert.Equal(t, http.StatusUnauthorized, status("first"))
	assert.Equal(t, http.StatusAccepted, status("third"))
}

// madeUpRecord is nobody's.
const madeUpRecord = `{"name":"Ann Hara"} of ann@example.com, card 4111111111111111, DB_PASSWORD_PROD=swordfish`

// failingOnARecord returns a job whose every attempt fails on madeUpRecord.
func failingOnARecord(t *testing.T) *flinktest.Recording {
	job := recorded(t, "healthy", "orders", 1)
	var detail struct{ Now int64 }
	require.NoError(t, json.Unmarshal(job.Answers["/jobs/"+job.JobID][0].Body, &detail))
	trace, _ := json.Marshal("java.io.IOException: cannot store " + madeUpRecord)
	var entries []string
	for i := range int64(5) {
		entries = append(entries, fmt.Sprintf(`{"stacktrace":%s,"timestamp":%d}`, trace, detail.Now-i*time.Minute.Milliseconds()))
	}
	history := `{"exceptionHistory":{"entries":[` + strings.Join(entries, ",") + `]}}`
	job.Answers["/jobs/"+job.JobID+"/exceptions"] = []flinktest.Answer{{Status: http.StatusOK, Body: []byte(history)}}
	return job
}

func TestRecordsReachNeitherSlackNorTheLogNorTheStore(t *testing.T) {
	t.Parallel()
	r := newRig(t, failingOnARecord(t)).configure(alertsOn(t)).start()
	assert.Contains(t, shown(r.command(ops, "orders")), "IOException: cannot store")
	alert := firing("FlinkJobRestarting", "job_name", "orders")
	alert.Annotations["summary"] = "Cannot load " + madeUpRecord
	r.alert(alert)
	r.slack.WaitText("Cannot load")
	r.onFlink(func(req *http.Request) (*http.Response, error) {
		body, _ := json.Marshal(map[string][]string{"errors": {"java.io.IOException: cannot list " + madeUpRecord}})
		return &http.Response{StatusCode: 500, Body: io.NopCloser(strings.NewReader(string(body))), Request: req}, nil
	})
	assert.Contains(t, shown(r.command(ops, "jobs")), "cannot list")
	r.stop()

	stored, err := os.ReadFile(filepath.Join(filepath.Dir(r.options.ConfigPath), storeFile))
	require.NoError(t, err)
	for where, text := range map[string]string{"Slack": r.slack.Transcript(), "log": r.log.String(), "store": string(stored)} {
		for _, private := range []string{"Ann Hara", "ann@example", "4111111111111111", "swordfish"} {
			assert.False(t, strings.Contains(text, private), "%s is in the %s", private, where)
		}
	}
}

func TestExceptionTextFollowsAReload(t *testing.T) {
	t.Parallel()
	const cluster = "clusters: [{name: prod, url: 'http://flink.invalid', exception_text: %s}]"
	r := newRig(t, failingOnARecord(t)).configure(fmt.Sprintf(cluster, "full")).start()
	assert.Contains(t, shown(r.command(ops, "orders")), "Ann Hara")
	r.configure(fmt.Sprintf(cluster, "class"))
	r.reload <- syscall.SIGHUP
	r.eventually("the reload", func() bool { return strings.Contains(r.log.String(), "reloaded the configuration") })
	report := shown(r.command(ops, "recheck orders"))
	assert.Contains(t, report, "java.io.IOException")
	assert.NotContains(t, report, "cannot store")
}
