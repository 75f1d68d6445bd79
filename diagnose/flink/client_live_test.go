//go:build live

package flink

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/deploy/lab/labtest"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// One cluster serves all three parts, since starting it takes most of the time.
func TestLiveTLSAndLostProcesses(t *testing.T) {
	lab := labtest.Start(t, "--tls", "healthy")
	jobID := lab.Jobs["healthy"]
	pem, err := os.ReadFile(lab.CAFile)
	require.NoError(t, err)
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	require.True(t, trust.RootCAs.AppendCertsFromPEM(pem))
	connect := func(url string, config *tls.Config) *Client {
		c, err := New(Options{Name: "lab", URLs: []string{url}, TLS: config})
		require.NoError(t, err)
		return c
	}

	_, err = connect(lab.URL, nil).Jobs(t.Context())
	assert.Contains(t, explained(t, err), "tls.ca")
	_, err = connect(strings.Replace(lab.URL, "https:", "http:", 1), nil).Jobs(t.Context())
	assert.Contains(t, explained(t, err), "https")
	c := connect(lab.URL, trust)
	about, err := c.About(t.Context())
	require.NoError(t, err)
	assert.Equal(t, About{Version: lab.Version, FlameGraphs: true, MetricRefresh: 10 * time.Second}, about)

	// collectThrough failuresUntilPause between the first look and the second reading.
	collectThrough := func(name, jobID string, strike func()) *diagnose.Report {
		began, struck := time.Now(), false
		s, err := c.Collect(t.Context(), jobID, CollectOptions{FirstLook: func(*diagnose.Snapshot) { strike(); struck = true }})
		require.True(t, struck, "no first look: %v", err)
		assert.Less(t, time.Since(began), statedDeadline)
		if err != nil {
			t.Logf("%s: after %s: %s", name, time.Since(began), explained(t, err))
			return &diagnose.Report{Health: diagnose.Unknown}
		}
		report := rules.Diagnose(s, diagnose.Settings{})
		t.Logf("%s: after %s: %s: %s", name, time.Since(began), report.Health, render.In(render.English).Say(report.Verdict))
		return report
	}

	report := collectThrough("TaskManager killed", jobID, func() { lab.KillTaskManager(0) })
	assert.NotEqual(t, diagnose.Healthy, report.Health)
	assert.Empty(t, report.Bottlenecks)

	require.Eventually(t, func() bool {
		s, err := c.Collect(t.Context(), jobID, CollectOptions{Quick: true})
		return err == nil && s.Job.Running() && s.Vertices[0].State == "RUNNING" && s.Failures != nil && len(s.Failures.Recent) > 0
	}, 90*time.Second, time.Second, "the job did not move to the other TaskManager")
	report = collectThrough("JobManager restarted", jobID, lab.RestartJobManager)
	// Flink 2 retries so fast after a lost TaskManager that the first look finds a restart loop.
	assert.Contains(t, []diagnose.Health{diagnose.Unknown, diagnose.Failing}, report.Health)
	assert.Empty(t, report.Bottlenecks)

	_, err = c.Collect(t.Context(), jobID, CollectOptions{})
	assert.Contains(t, explained(t, err), "no longer knows this job")
	jobs, err := c.Jobs(t.Context())
	require.NoError(t, err)
	assert.Empty(t, jobs)
}
