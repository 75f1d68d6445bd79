package alert

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/incident"
	"github.com/flink-bp/flink-bp/diagnose"
)

var defaultLabels = config.Default().Alerts.Labels

func grafana(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/grafana.json")
	require.NoError(t, err)
	return data
}

func TestParseGrafana(t *testing.T) {
	notices, _, err := parse(grafana(t), defaultLabels, time.Time{})
	require.NoError(t, err)
	require.Len(t, notices, 1)
	assert.Equal(t, target{JobName: "orders_etl_v2_1"}, notices[0].About)
	assert.Equal(t, time.Date(2026, 1, 2, 7, 4, 5, 123e6, time.UTC), notices[0].Starts)
	assert.Equal(t, incident.Rule{
		Name: "Backpressure", Severity: diagnose.Critical, Summary: "Backpressured for 5 minutes",
		Source: "https://grafana.example.com/alerting/grafana/abc/view?orgId=1", Runbook: "https://wiki.example.com/orders",
	}, notices[0].Rule)
}

func TestOneGroupCanMixFiringAndResolved(t *testing.T) {
	notices, truncated, err := parse([]byte(`{"status":"firing","truncatedAlerts":7,"alerts":[
		{"labels":{"a":"1","b":"2"}}, {"status":"resolved","labels":{"b":"2","a":"1"}}, {"labels":{"a":"2"}}]}`),
		defaultLabels, time.Time{})
	require.NoError(t, err)
	assert.Equal(t, 7, truncated)
	assert.Equal(t, notices[0].firingID(), notices[1].firingID())
	assert.Less(t, notices[0].key(), notices[1].key())
	assert.NotEqual(t, notices[0].firingID(), notices[2].firingID())
}

func TestASecretIsMaskedWhereverTheTextIsCut(t *testing.T) {
	for padding := maxSummary - 40; padding <= maxSummary; padding++ {
		assert.NotContains(t, text(strings.Repeat("x", padding)+" jdbc://app:ZZZZZZZZ@db/orders", maxSummary), "Z")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(grafana(f))
	f.Add([]byte(body("resolved", "job_id=a1,severity=info", "tm_id=\x1b<!here>,alertname=")))
	f.Add([]byte(`{"status":"firing","alerts":[{"labels":{"a":""},"startsAt":"9999-12-31T23:59:59-23:00",` +
		`"generatorURL":"HTTP://u:p@h/%7C>"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		notices, _, err := parse(data, defaultLabels, time.Unix(1e9, 0).UTC())
		if err != nil {
			require.Empty(t, notices)
			require.Less(t, len(err.Error()), 600, "an error does not echo the body")
			return
		}
		for _, n := range notices {
			for _, s := range []string{n.Name, n.Summary, n.About.JobID, n.About.JobName, n.About.Cluster, n.About.TaskManager} {
				require.LessOrEqual(t, utf8.RuneCountInString(s), maxLabel)
				require.False(t, strings.ContainsFunc(s, unicode.IsControl), "%q", s)
			}
			require.NotEmpty(t, n.Name)
			require.Regexp(t, `^(https?:|$)`, n.Source)
			// What was accepted has to come back from the store unchanged.
			stored, err := json.Marshal(n)
			require.NoError(t, err)
			var back notice
			require.NoError(t, json.Unmarshal(stored, &back))
			require.Equal(t, n, back)
		}
	})
}
