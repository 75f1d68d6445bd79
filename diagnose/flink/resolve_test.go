package flink

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func paddedID(prefix string) string { return prefix + strings.Repeat("0", 32-len(prefix)) }

func jobsToResolve() []diagnose.Job {
	var jobs []diagnose.Job
	for i, j := range [][4]string{
		{"aaaa1", "prod", "orders", "CANCELED"},
		{"aaaa2", "prod", "orders", "RUNNING"},
		{"bbbb1", "prod", "Fraud Check", "RESTARTING"},
		{"cccc1", "prod", "clicks", "RUNNING"},
		{"cccc2", "test", "clicks", "RUNNING"},
		{"dddd1", "prod", "backfill", "FAILED"},
		{"dddd2", "prod", "backfill", "FINISHED"},
		{"eeee1", "prod", "etl/基站(v2)", "RUNNING"},
		{"ffff1", "prod", "Audit", "RUNNING"},
		{"ffff2", "prod", "audit", "RUNNING"},
		{"12341", "prod", "bbbb", "RUNNING"},
	} {
		jobs = append(jobs, diagnose.Job{ID: paddedID(j[0]), Cluster: j[1], Name: j[2], State: j[3], Started: time.Unix(int64(i), 0)})
	}
	return jobs
}

func TestResolve(t *testing.T) {
	for query, want := range map[string]string{
		"orders":                           "aaaa2",
		paddedID("aaaa1"):                  "aaaa1",
		strings.ToUpper(paddedID("aaaa1")): "aaaa1",
		"aaaa1":                            "aaaa1",
		"test/cccc":                        "cccc2",
		" “fraud\u00a0 check” ":            "bbbb1",
		"`ORDERS`":                         "aaaa2",
		"Test/clicks":                      "cccc2",
		"backfill":                         "dddd2",
		"etl/基站（v2）":                       "eeee1",
		"prod/etl/基站(v2)":                  "eeee1",
		"Audit":                            "ffff1",
		"bbbb":                             "12341",
		"https://elsewhere.test/#/job/running/" + paddedID("cccc1") + "/overview": "cccc1",
		"<http://flink.test/jobs/" + paddedID("cccc2") + "|link>":                 "cccc2",
	} {
		job, err := Resolve(query, jobsToResolve())
		require.NoError(t, err, query)
		assert.Equal(t, paddedID(want), job.ID, query)
	}
}

func TestResolveOffersMatches(t *testing.T) {
	for query, want := range map[string]struct {
		ambiguous bool
		ids       string
	}{
		"clicks":     {true, "cccc1 cccc2"},
		"AUDIT":      {true, "ffff1 ffff2"},
		"cccc":       {true, "cccc1 cccc2"},
		"odrers":     {false, "aaaa2"},
		"prod/fraud": {false, "bbbb1"},
		"test":       {false, "cccc2"},
		"eee":        {},
		"":           {},
		"https://ann:hunter2@flink.test/#/overview": {},
	} {
		_, err := Resolve(query, jobsToResolve())
		var unresolved *ResolveError
		require.ErrorAs(t, err, &unresolved, query)
		var ids []string
		for _, job := range unresolved.Matches {
			ids = append(ids, job.ID[:5])
		}
		assert.Equal(t, want.ids, strings.Join(ids, " "), query)
		assert.Equal(t, want.ambiguous, unresolved.Ambiguous, query)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
