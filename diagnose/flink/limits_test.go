package flink

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func jobOf(vertices string) string {
	return `{"jid":"a1","state":"RUNNING","vertices":[` + vertices + `{}]}`
}

func TestAbsurdJobsAreRefusedCheaply(t *testing.T) {
	for want, answer := range map[string]string{
		"5000 for vertices":     jobOf(strings.Repeat("{},", 3_000_000)),
		"32768 for parallelism": jobOf(`{"id":"v","status":"RUNNING","parallelism":2000000000},`),
		"200000 for operators":  jobOf(`{"name":"a -> (` + strings.Repeat("b, ", 3_000_000) + `)"},`),
		"for bytes of names":    jobOf(`{"name":"` + strings.Repeat("a", 9<<20) + `"},`),
		"50000 for inputs":      `{"plan":{"nodes":[{"inputs":[` + strings.Repeat("{},", 3_000_000) + `{}]}]}}`,
	} {
		c := wiredClient(t, answers(http.StatusOK, answer))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := c.Sample(t.Context(), "a1", new(Cursor))
		runtime.ReadMemStats(&after)
		assert.Contains(t, explained(t, err), want)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100<<20), want)
	}
}

func TestAnAbsurdListCostsOnlyItsOwnData(t *testing.T) {
	for suffix, tc := range map[string]struct {
		form string
		lost diagnose.Data
	}{
		"/exceptions":  {`{"exceptionHistory":{"entries":[%s{}]}}`, diagnose.DataFailures},
		"/checkpoints": {`{"counts":{},"history":[%s{}]}`, diagnose.DataCheckpoints},
		"/watermarks":  {`[%s{}]`, diagnose.DataWatermarks},
	} {
		absurd := answers(http.StatusOK, fmt.Sprintf(tc.form, strings.Repeat("{},", 200_000)))
		s, _ := diagnoseThrough(t, recorded(t, "healthy"), func(r *http.Request, _ bool, replay wire) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, suffix) {
				return absurd(r)
			}
			return replay(r)
		})
		require.NotEmpty(t, s.Gaps, suffix)
		assert.Equal(t, tc.lost, s.Gaps[0].Data)
		assert.Equal(t, "flink.too-many", s.Gaps[0].Reason.ID)
	}
}
