package flink

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// These tests replay recordings of real Flink, with synthetic faults laid over them.

const statedDeadline = 45 * time.Second

var injectedFaults = map[string]wire{
	"refused":  refuses,
	"hang":     hangs,
	"election": answers(503, electionReply),
	"500":      answers(500, `{"errors":["Internal server error."]}`),
	"404":      answers(404, `{"errors":["Not found."]}`),
	"cut":      cutsOff,
	"{}":       answers(200, "{}"),
	"null":     answers(200, "null"),
	"[]":       answers(200, "[]"),
	"foreign":  answers(200, `{"status":"up"}`),
	"login":    answers(200, "<html>Sign in</html>"),
}

// trouble decides what becomes of a request. late is true after the first look.
type trouble func(r *http.Request, late bool, replay wire) (*http.Response, error)

func recorded(t *testing.T, scenario string) *flinktest.Recording {
	t.Helper()
	recording, err := flinktest.Load("2.2.0/" + scenario)
	require.NoError(t, err)
	return recording
}

// diagnoseThrough holds a collection to what is promised whatever happens: it
// ends in time, and what went wrong can be put into words. On an error, the
// snapshot is nil and the health unknown.
func diagnoseThrough(t *testing.T, recording *flinktest.Recording, through trouble) (s *diagnose.Snapshot, report *diagnose.Report) {
	t.Helper()
	report = &diagnose.Report{Health: diagnose.Unknown}
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // a thread dump is shared, so it may outlive the collection
		var late atomic.Bool
		replay := flinktest.Replay(recording)
		c := wiredClient(t, func(r *http.Request) (*http.Response, error) { return through(r, late.Load(), replay.RoundTrip) })
		began := time.Now()
		var err error
		s, err = c.Collect(t.Context(), recording.JobID, CollectOptions{FirstLook: func(*diagnose.Snapshot) { late.Store(true) }})
		assert.LessOrEqual(t, time.Since(began), statedDeadline)
		if err != nil {
			assert.NotContains(t, explained(t, err), "could not be read", "the cause has no message of its own")
			return
		}
		assert.Equal(t, recording.JobID, s.Job.ID)
		for _, gap := range s.Gaps {
			assert.NoError(t, render.In(render.English).Check(gap.Reason))
		}
		report = rules.Diagnose(s, diagnose.Settings{})
	})
	return s, report
}

// alarms lists the rules that report a cause above info.
func alarms(report *diagnose.Report) (rules []diagnose.RuleID) {
	for _, f := range report.Findings {
		if f.Severity != diagnose.Info && f.CausedBy == "" {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

func TestEachEndpointFailingInTurn(t *testing.T) {
	for _, scenario := range []string{"healthy", "station", "checkpoints-expire"} {
		recording := recorded(t, scenario)
		var mu sync.Mutex
		used := map[string]bool{}
		_, clean := diagnoseThrough(t, recording, func(r *http.Request, _ bool, replay wire) (*http.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			used[endpoint(r.URL.Path)] = true
			return replay(r)
		})
		require.NotEqual(t, diagnose.Unknown, clean.Health)
		for _, broken := range slices.Sorted(maps.Keys(used)) {
			for name, fault := range injectedFaults {
				t.Run(scenario+" "+broken+" "+name, func(t *testing.T) {
					s, report := diagnoseThrough(t, recording, func(r *http.Request, _ bool, replay wire) (*http.Response, error) {
						if endpoint(r.URL.Path) == broken {
							return fault(r)
						}
						return replay(r)
					})
					assert.Equal(t, broken == "/jobs/*", s == nil, "only the job itself is indispensable")
					if clean.Health == diagnose.Healthy {
						assert.Empty(t, alarms(report))
					} else {
						assert.NotEqual(t, diagnose.Healthy, report.Health)
					}
					for _, v := range clean.Bottlenecks[:min(len(report.Bottlenecks), len(clean.Bottlenecks), 1)] {
						assert.Equal(t, v.Vertex, report.Bottlenecks[0].Vertex, "less data must not move the blame")
					}
				})
			}
		}
	}
}

func TestThreadDumpsFailingCostOnlyTheStacks(t *testing.T) {
	recording := recorded(t, "station-thread-dumps")
	for name, fault := range injectedFaults {
		t.Run(name, func(t *testing.T) {
			s, report := diagnoseThrough(t, recording, func(r *http.Request, _ bool, replay wire) (*http.Response, error) {
				if strings.HasSuffix(r.URL.Path, "/thread-dump") {
					return fault(r)
				}
				return replay(r)
			})
			require.NotNil(t, s)
			assert.Empty(t, s.Profiles)
			assert.True(t, slices.ContainsFunc(s.Gaps, func(g diagnose.Gap) bool { return g.Data == diagnose.DataStacks }))
			assert.Contains(t, alarms(report), diagnose.RuleID("skew/hot-key"))
		})
	}
}

func TestOutageBeginningAtEveryRequest(t *testing.T) {
	recording := recorded(t, "station")
	for _, name := range []string{"refused", "hang", "election", "null"} {
		for begins, reached := int32(1), true; reached; begins += 1 + begins/16 {
			t.Run(fmt.Sprint(name, " from ", begins), func(t *testing.T) {
				var sent atomic.Int32
				_, report := diagnoseThrough(t, recording, func(r *http.Request, _ bool, replay wire) (*http.Response, error) {
					if sent.Add(1) >= begins {
						return injectedFaults[name](r)
					}
					return replay(r)
				})
				reached = sent.Load() >= begins
				assert.NotEqual(t, diagnose.Healthy, report.Health)
			})
			reached = reached && begins < 500
		}
	}
}

func TestJobManagerLostAfterAHealthyFirstLook(t *testing.T) {
	faults := maps.Clone(injectedFaults)
	faults["endless"] = neverEnds
	faults["restarted"] = answers(404, `{"errors":["org.apache.flink.runtime.rest.NotFoundException: Job a1 not found"]}`)
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			_, report := diagnoseThrough(t, recorded(t, "healthy"), func(r *http.Request, late bool, replay wire) (*http.Response, error) {
				if late {
					return fault(r)
				}
				return replay(r)
			})
			assert.Equal(t, diagnose.Unknown, report.Health)
			assert.False(t, report.Confirmed)
		})
	}
}

// rewrite changes the value of each key, at any depth.
func rewrite(v any, change func(key string, value any) any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			rewrite(item, change)
		}
	case map[string]any:
		for key, item := range v {
			v[key] = change(key, item)
			rewrite(v[key], change)
		}
	}
}

func inState(job, tasks string) func(string, any) any {
	return func(key string, value any) any {
		switch {
		case key == "state" && value == "RUNNING":
			return job
		case key == "status" && value == "RUNNING":
			return tasks
		}
		return value
	}
}

// justRestarted makes tasks look two seconds old, when they read as fully busy.
func justRestarted(key string, value any) any {
	n, _ := value.(float64)
	switch key {
	case "start-time":
		return n + 30_000
	case "attempt", "busyRatio":
		return 1
	case "duration", "RUNNING", "accumulated-busy-time":
		return 2000
	case "read-records", "write-records", "accumulated-idle-time", "accumulated-backpressured-time", "idleRatio", "ratio":
		return 0
	}
	return value
}

func TestJobChangingInMidCollection(t *testing.T) {
	for name, change := range map[string]func(string, any) any{
		"finishes":      inState("FINISHED", "FINISHED"),
		"is cancelled":  inState("CANCELED", "CANCELED"),
		"fails":         inState("FAILED", "FAILED"),
		"is restarting": inState("RESTARTING", "CANCELING"),
		"awaits slots":  inState("RUNNING", "SCHEDULED"),
		"restarted":     justRestarted,
		"rescaled": func(key string, value any) any {
			if rows, ok := value.([]any); ok && key == "subtasks" && len(rows) > 0 {
				return rows[:1]
			}
			if key == "parallelism" {
				return 1
			}
			return justRestarted(key, value)
		},
	} {
		for _, scenario := range []string{"healthy", "station"} {
			t.Run(scenario+" "+name, func(t *testing.T) {
				s, report := diagnoseThrough(t, recorded(t, scenario),
					func(r *http.Request, late bool, replay wire) (*http.Response, error) {
						resp, err := replay(r)
						if err != nil || !late || !strings.HasPrefix(r.URL.Path, "/jobs/") {
							return resp, err
						}
						defer resp.Body.Close()
						var body any
						assert.NoError(t, json.NewDecoder(resp.Body).Decode(&body))
						rewrite(body, change)
						changed, _ := json.Marshal(body)
						return answers(resp.StatusCode, string(changed))(r)
					})
				require.NotNil(t, s)
				assert.NotEqual(t, diagnose.Healthy, report.Health)
				assert.Empty(t, report.Bottlenecks, "readings from either side of the change do not compare")
			})
		}
	}
}
