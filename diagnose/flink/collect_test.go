package flink

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

func untroubled(r *http.Request, _ bool, replay wire) (*http.Response, error) { return replay(r) }

func TestTheBaseStationJobOnEveryVersion(t *testing.T) {
	names := slices.DeleteFunc(flinktest.Names(), func(name string) bool {
		return !strings.Contains(name, "/station") || strings.HasSuffix(name, "-fixed")
	})
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			recording, err := flinktest.Load(name)
			require.NoError(t, err)
			s, report := diagnoseThrough(t, recording, untroubled)
			assert.InDelta(t, 10_000, int64(s.Window), 1500)
			assert.Equal(t, diagnose.RuleID("skew/hot-key"), report.Findings[0].Rule)
			require.Len(t, report.Bottlenecks, 1)
			b := report.Bottlenecks[0]
			assert.Equal(t, "Map", b.Operator)
			assert.Equal(t, []int{1}, b.Subtasks)
			assert.Contains(t, b.Frame, "StationJob$Describe.map:")
		})
	}
}

// simulated is a synthetic JobManager that refreshes metrics as Flink does: on
// demand, at most every 10 s, and in the background. Its one vertex has a subtask on
// each of two TaskManagers, and each reads 100 records a second at 95% busy.
type simulated struct {
	mu      sync.Mutex
	started time.Time
	// lateness is how long each TaskManager takes to answer a refresh.
	lateness [2]time.Duration
	// refreshes lists when each began.
	refreshes []time.Time
	// twinStart is when another job started a task of the same name; 0 for none.
	twinStart           time.Duration
	dumpTakes, rowsTake time.Duration
	dumps               int
	// heap is each TaskManager's in use, of 64 GiB; 0 if it is not reported. gc is a share of time.
	heap, gc float64
}

func simulate(t *testing.T, test func(t *testing.T, flink *simulated, c *Client)) {
	synctest.Test(t, func(t *testing.T) {
		flink := &simulated{
			heap:    200 << 20,
			started: time.Now().Add(-2 * time.Hour), lateness: [2]time.Duration{300 * time.Millisecond, 300 * time.Millisecond},
		}
		test(t, flink, wiredClient(t, func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/thread-dump") {
				time.Sleep(flink.dumpTakes)
			}
			if strings.HasSuffix(r.URL.Path, "/vertices/v") {
				time.Sleep(flink.rowsTake)
			}
			return answers(http.StatusOK, flink.answer(r.URL))(r)
		}))
		time.Sleep(time.Minute) // lets a shared thread dump end
	})
}

// seen is the age in milliseconds at which a TaskManager last reported, or 0.
func (f *simulated) seen(host int) int64 {
	for _, began := range slices.Backward(f.refreshes) {
		if arrived := began.Add(f.lateness[host]); !arrived.After(time.Now()) {
			return arrived.Sub(f.started).Milliseconds()
		}
	}
	return 0
}

func simulatedCounters(ages ...int64) string {
	var age int64
	for _, a := range ages {
		age += a
	}
	complete := !slices.Contains(ages, 0)
	return fmt.Sprintf(`{"read-records":%d,"read-records-complete":%t,"write-records":0,"write-records-complete":%[2]t,
		"accumulated-busy-time":%d,"accumulated-idle-time":%d,"accumulated-backpressured-time":0}`, age/10, complete, age-age/20, age/20)
}

func (f *simulated) answer(u *url.URL) string {
	path := u.Path
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	if strings.HasPrefix(path, "/jobs/") && (len(f.refreshes) == 0 || now.Sub(f.refreshes[len(f.refreshes)-1]) > 10*time.Second) {
		f.refreshes = append(f.refreshes, now)
	}
	started := f.started
	if strings.HasPrefix(path, "/jobs/twin") {
		started = started.Add(f.twinStart)
	}
	age := now.Sub(started).Milliseconds()
	row := func(i int) string {
		return fmt.Sprintf(`{"subtask":%d,"status":"RUNNING","taskmanager-id":"tm%[1]d",`+
			`"start-time":%d,"status-duration":{"RUNNING":%d},"metrics":%s}`,
			i, started.UnixMilli(), age, simulatedCounters(f.seen(i)))
	}
	switch last := path[strings.LastIndexByte(path, '/')+1:]; {
	case path == "/jobs/overview":
		return `{"jobs":[{"jid":"ours","name":"ours","state":"RUNNING"},{"jid":"twin","name":"twin","state":"RUNNING"}]}`
	case last == "ours" || last == "twin":
		return fmt.Sprintf(`{"jid":%q,"name":%[1]q,"state":"RUNNING","now":%d,`+
			`"plan":{"nodes":[{"id":"v","inputs":[{"id":"gone","ship_strategy":"HASH"}]}]},
			"vertices":[{"id":"v","name":"Map","status":"RUNNING","parallelism":2,"duration":%d,"metrics":%s}]}`,
			last, now.UnixMilli(), age, simulatedCounters(f.seen(0), f.seen(1)))
	case last == "v":
		return `{"subtasks":[` + row(0) + "," + row(1) + `]}`
	case last == "backpressure" && f.seen(0)+f.seen(1) == 0:
		return `{"status":"deprecated"}`
	case last == "backpressure":
		return fmt.Sprintf(`{"end-timestamp":%d,`+
			`"subtasks":[{"subtask":0,"ratio":0,"busyRatio":0.95},{"subtask":1,"ratio":0,"busyRatio":0.95}]}`,
			f.refreshes[len(f.refreshes)-1].UnixMilli())
	case strings.HasPrefix(path, "/taskmanagers/") && last == "metrics" && f.heap > 0:
		metrics := fmt.Sprintf(`{"id":%q,"value":"%f"},{"id":%q,"value":"%d"},{"id":"%sG1.Time","value":"%d"}`,
			heapUsedMetric, f.heap, heapMaxMetric, int64(64<<30), gcPrefix, age/1000)
		if strings.HasSuffix(u.RawQuery, "PerSecond") {
			metrics = fmt.Sprintf(`{"id":"%sG1.TimeMsPerSecond","value":"%f"}`, gcPrefix, 1000*f.gc)
		}
		return "[" + metrics + "]"
	case last == "flamegraph":
		return `{"endTimestamp":-2}`
	case last == "thread-dump":
		f.dumps++
		return f.dump()
	}
	return `[]`
}

func (f *simulated) dump() string {
	var threads []dumpedThread
	add := func(id int, class string) {
		for _, name := range []string{"Map (1/2)#0", "Map (2/2)#0"} {
			stack := fmt.Sprintf("%q Id=%d RUNNABLE\n\tat com.acme.%s.map(X.java:1)\n", name, id, class)
			threads = append(threads, dumpedThread{name, stack})
		}
	}
	add(50, "Ours")
	if f.twinStart != 0 {
		add(50+int(f.twinStart/f.twinStart.Abs()), "Theirs")
	}
	text, _ := json.Marshal(threads)
	return `{"threadInfos":` + string(text) + `}`
}

func collectOurs(t *testing.T, c *Client) (first time.Duration, s *diagnose.Snapshot) {
	t.Helper()
	began := time.Now()
	s, err := c.Collect(t.Context(), "ours", CollectOptions{FirstLook: func(look *diagnose.Snapshot) {
		first = time.Since(began)
		assert.True(t, look.Vertices[0].Peak.Busy.Known)
	}})
	require.NoError(t, err)
	return first, s
}

func assertTrueLoad(t *testing.T, s *diagnose.Snapshot) {
	t.Helper()
	assert.InDelta(t, 10_000, int64(s.Window), 300)
	require.Len(t, s.Vertices[0].Subtasks, 2)
	for _, sub := range s.Vertices[0].Subtasks {
		assert.InDelta(t, 100, sub.In.Value, 1)
		assert.InDelta(t, 0.95, sub.Busy.Value, 0.01)
	}
}

func TestFreshMetricsWhateverTheLastVisitorLeft(t *testing.T) {
	for name, ago := range map[string]time.Duration{
		"cold": 0, "stale": time.Hour, "recent": 4 * time.Second, "nearly due": 9800 * time.Millisecond,
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, flink *simulated, c *Client) {
				if ago > 0 {
					flink.refreshes = []time.Time{time.Now().Add(-ago)}
				}
				first, s := collectOurs(t, c)
				assert.Less(t, first, time.Second, "on the test's own clock")
				assert.Len(t, slices.DeleteFunc(flink.refreshes, func(at time.Time) bool { return time.Since(at) > 15*time.Second }), 2)
				assertTrueLoad(t, s)
			})
		})
	}
}

func TestALateTaskManagerIsWaitedFor(t *testing.T) {
	simulate(t, func(t *testing.T, flink *simulated, c *Client) {
		flink.lateness[1] = 3 * time.Second
		_, s := collectOurs(t, c)
		assertTrueLoad(t, s)
	})
}

func TestATaskManagerThatAnswersBetweenTwoRequests(t *testing.T) {
	simulate(t, func(t *testing.T, flink *simulated, c *Client) {
		flink.lateness[1], flink.rowsTake = 700*time.Millisecond, time.Second
		_, s := collectOurs(t, c)
		assert.InDelta(t, 200, s.Vertices[0].Total.In.Value, 2)
	})
}

func TestASilentTaskManagerIsAGapAndNotZeroTraffic(t *testing.T) {
	simulate(t, func(t *testing.T, flink *simulated, c *Client) {
		flink.refreshes, flink.lateness[1] = []time.Time{time.Now().Add(-time.Hour)}, 30*time.Minute
		_, s := collectOurs(t, c)
		assert.Contains(t, s.Gaps, diagnose.Gap{Data: diagnose.DataMetrics, VertexID: "v", Reason: diagnose.NewNote("gap.metrics-stale")})
		assert.False(t, s.Vertices[0].Total.In.Known)
	})
}

func TestThreadDumpsLeaveOutOtherJobs(t *testing.T) {
	for _, twinStart := range []time.Duration{0, time.Minute, -time.Minute} {
		simulate(t, func(t *testing.T, flink *simulated, c *Client) {
			flink.twinStart = twinStart
			_, s := collectOurs(t, c)
			require.Len(t, s.Profiles, 1)
			assert.Equal(t, diagnose.FromThreadDumps, s.Profiles[0].Source)
			assert.Equal(t, []diagnose.Frame{{Name: "com.acme.Ours.map:1", OnCPU: fullDumps}}, s.Profiles[0].Root.Children)
			assert.Contains(t, s.Gaps, diagnose.Gap{Data: diagnose.DataFlameGraph, Reason: diagnose.NewNote("gap.flame-graph-disabled")})
		})
	}
	simulate(t, func(t *testing.T, flink *simulated, c *Client) {
		flink.twinStart = 100 * time.Millisecond
		_, s := collectOurs(t, c)
		assert.Empty(t, s.Profiles)
		assert.Contains(t, s.Gaps, diagnose.Gap{Data: diagnose.DataStacks, VertexID: "v", Reason: diagnose.NewNote("gap.thread-ambiguous")})
	})
}

func TestCostlyThreadDumpsAreFewerAndShared(t *testing.T) {
	simulate(t, func(t *testing.T, flink *simulated, c *Client) {
		flink.dumpTakes = 200 * time.Millisecond
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				p, err := c.Profile(t.Context(), "ours", "v", 0)
				if assert.NoError(t, err) {
					assert.GreaterOrEqual(t, p.Root.Samples(), fewestDumps)
				}
			})
		}
		wg.Wait()
		assert.Less(t, flink.dumps, fullDumps/2)
	})
}

func TestProfileOfAnUnknownSubtask(t *testing.T) {
	simulate(t, func(t *testing.T, _ *simulated, c *Client) {
		_, err := c.Profile(t.Context(), "ours", "v", 2)
		assert.Equal(t, "gap.no-such-subtask", Explain(err).ID)
	})
}

func TestRefreshInterval(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"": 10 * time.Second, "5000": 5 * time.Second, "30 s": 30 * time.Second, "1min": time.Minute,
		"500 ms": time.Second / 2, "0": 0, "soon": 10 * time.Second,
	} {
		assert.Equal(t, want, refreshInterval(map[string]string{refreshIntervalKey: text}), text)
	}
}

func TestJobNamesAreMasked(t *testing.T) {
	c := wiredClient(t, answers(http.StatusOK, `{"jobs":[{"jid":"1","state":"RUNNING","name":"cdc jdbc:mysql://app:hunter2@db"},`+
		`{"jid":"2","state":"RUNNING","name":"token-refresh"}]}`))
	jobs, err := c.Jobs(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, jobs[0].Name, "hunter2")
	assert.Equal(t, "token-refresh", jobs[1].Name)
}
