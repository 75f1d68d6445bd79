package flink

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// replica is one synthetic JobManager. Like Flink's, it has its own metric cache,
// which a request refreshes in the background at most every 10 s, and its own
// flame graphs. The job is a source and a map, each 100 records a second at 95% busy.
type replica struct {
	started   time.Time
	refreshes []time.Time
	sampled   time.Time
}

const replicaLateness = 300 * time.Millisecond

func (r *replica) refresh() {
	if len(r.refreshes) == 0 || time.Since(r.refreshes[len(r.refreshes)-1]) > defaultRefreshInterval {
		r.refreshes = append(r.refreshes, time.Now())
	}
}

// cached is the tasks' age in milliseconds when they last reported, or 0.
func (r *replica) cached() int64 {
	for _, began := range slices.Backward(r.refreshes) {
		if time.Since(began) >= replicaLateness {
			return began.Add(replicaLateness).Sub(r.started).Milliseconds()
		}
	}
	return 0
}

func (r *replica) answer(req *http.Request) string {
	path := req.URL.Path
	last := path[strings.LastIndexByte(path, '/')+1:]
	if strings.Contains(path, "/checkpoints") {
		return `{"mode":"exactly_once","interval":60000,"timeout":600000,"counts":{},"history":[]}`
	}
	switch last {
	case "config":
		return `[{"key":"high-availability.type","value":"kubernetes"}]`
	case "flamegraph":
		return r.flameGraph(req.FormValue("type"))
	case "overview", "exceptions":
		return `{"exceptionHistory":{"entries":[]}}`
	}
	r.refresh()
	age, cached := time.Since(r.started).Milliseconds(), r.cached()
	vertex := func(id string) string {
		return fmt.Sprintf(`{"id":%q,"name":%[1]q,"status":"RUNNING","parallelism":1,"duration":%d,"metrics":%s}`,
			id, age, simulatedCounters(cached))
	}
	switch {
	case last == "ours":
		return fmt.Sprintf(`{"jid":"ours","state":"RUNNING","now":%d,"vertices":[%s,%s],
			"plan":{"nodes":[{"id":"source"},{"id":"map","inputs":[{"id":"source"}]}]}}`,
			time.Now().UnixMilli(), vertex("source"), vertex("map"))
	case last == "source" || last == "map":
		return fmt.Sprintf(`{"subtasks":[{"status":"RUNNING","status-duration":{"RUNNING":%d},"metrics":%s}]}`, age,
			simulatedCounters(cached))
	case last == "backpressure" && cached == 0:
		return `{"status":"deprecated"}`
	case last == "backpressure":
		return fmt.Sprintf(`{"end-timestamp":%d,"subtasks":[{"ratio":0,"busyRatio":0.95}]}`, r.refreshes[len(r.refreshes)-1].UnixMilli())
	case last == "metrics" && cached > 0:
		return metricsAt(cached, strings.Contains(path, "/source/"))
	}
	return `[]`
}

func metricsAt(age int64, source bool) string {
	values := map[string]int64{
		busyGauge: 950, busyTotal: age - age/20, idleTotal: age / 20, backpressuredTotal: 0, "runningTime": age, "numRestarts": 0,
	}
	prefix := map[bool]string{true: "source.", false: "map."}[source]
	values[prefix+"numRecordsIn"], values[prefix+"numRecordsOut"], values["0."+prefix+"numRecordsOut"] = age/10, age/10, age/10
	values[inGauge], values[prefix+outGauge] = map[bool]int64{false: 100}[source], 100
	var entries []string
	for id, value := range values {
		entries = append(entries, fmt.Sprintf(`{"id":%q,"value":%d,"sum":%[2]d,"max":%[2]d,"avg":%[2]d}`, id, value))
	}
	return "[" + strings.Join(entries, ",") + "]"
}

func (r *replica) flameGraph(kind string) string {
	if r.sampled.IsZero() {
		r.sampled = time.Now().Add(5 * time.Second)
	}
	if time.Now().Before(r.sampled) {
		return `{"endTimestamp":-3}`
	}
	samples := map[string]int{"on_cpu": 10, "off_cpu": 90}[kind]
	return fmt.Sprintf(`{"endTimestamp":%d,"data":{"value":%d,"children":[{"name":"com.acme.Job.map:7","value":%[2]d}]}}`,
		r.sampled.UnixMilli(), samples)
}

// balancer is one address for two replicas. It speaks HTTP over pipes, so that the
// client's real connection pool is tested on a fake clock.
type balancer struct {
	perRequest bool
	// random, if set, chooses in place of round robin.
	random *rand.Rand

	mu       sync.Mutex
	replicas [2]*replica
	turn     int
	accepted chan net.Conn
}

type replicaKey struct{}

func (b *balancer) next() *replica {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.turn++
	if b.random != nil {
		b.turn = b.random.IntN(2)
	}
	return b.replicas[b.turn%2]
}

func (b *balancer) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	time.Sleep(5 * time.Millisecond)
	chosen := req.Context().Value(replicaKey{}).(*replica)
	if b.perRequest {
		chosen = b.next()
	}
	b.mu.Lock()
	answer := chosen.answer(req)
	b.mu.Unlock()
	fmt.Fprint(w, answer)
}

func (b *balancer) Accept() (net.Conn, error) {
	if conn, open := <-b.accepted; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (b *balancer) Close() error   { close(b.accepted); return nil }
func (b *balancer) Addr() net.Addr { return &net.UnixAddr{} }

func (b *balancer) client(t *testing.T) *Client {
	started := time.Now().Add(-2 * time.Hour)
	b.replicas, b.accepted = [2]*replica{{started: started}, {started: started}}, make(chan net.Conn)
	server := &http.Server{Handler: b, ConnContext: func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, replicaKey{}, b.next())
	}}
	go func() { _ = server.Serve(b) }()
	t.Cleanup(func() {
		time.Sleep(time.Minute) // lets idle connections close
		assert.NoError(t, server.Close())
	})
	c, err := New(Options{Name: "prod", URLs: []string{"http://flink.test"}})
	require.NoError(t, err)
	transport := c.http.GetClient().Transport.(*http.Transport)
	transport.Proxy = nil
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		b.accepted <- far
		return near, nil
	}
	return c
}

// browse keeps one replica's cache fresh, as an open page of the web UI does.
func (b *balancer) browse(t *testing.T, replica int) {
	go func() {
		for ctxtime.Sleep(t.Context(), 3*time.Second) == nil {
			b.mu.Lock()
			b.replicas[replica].refresh()
			b.mu.Unlock()
		}
	}()
	time.Sleep(7 * time.Second)
}

func behindOneAddress(t *testing.T, test func(t *testing.T, b *balancer, c *Client)) {
	for _, perRequest := range []bool{false, true} {
		for seed := range uint64(4) {
			t.Run(fmt.Sprintf("per request %t, seed %d", perRequest, seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					b := &balancer{perRequest: perRequest}
					if seed > 0 && !perRequest {
						b.random = rand.New(rand.NewPCG(seed, 0))
					} else {
						b.turn = int(seed)
					}
					test(t, b, b.client(t))
				})
			})
		}
	}
}

func assertReplicaLoad(t *testing.T, s *diagnose.Snapshot, delta float64) {
	t.Helper()
	assert.Empty(t, s.Gaps)
	assert.Positive(t, s.Window)
	for _, v := range s.Vertices {
		assert.InDelta(t, 100, v.Total.In.Value, delta, v.ID)
		assert.InDelta(t, 0.95, v.Total.Busy.Value, 0.02, v.ID)
	}
}

func TestTwoJobManagersGiveOneDiagnosis(t *testing.T) {
	for name, ago := range map[string][2]time.Duration{
		"cold": {}, "one is cold": {4 * time.Second, 0}, "stale": {time.Hour, 5 * time.Minute},
		"out of step": {2 * time.Second, 7 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			behindOneAddress(t, func(t *testing.T, b *balancer, c *Client) {
				for i, r := range b.replicas {
					if ago[i] > 0 {
						r.refreshes = []time.Time{time.Now().Add(-ago[i])}
					}
				}
				for range 2 {
					_, s := collectOurs(t, c)
					assertReplicaLoad(t, s, 3)
					require.NotEmpty(t, s.Profiles)
					assert.Equal(t, 100, s.Profiles[0].Root.Samples())
					time.Sleep(3 * time.Second)
				}
			})
		})
	}
}

func TestTwoJobManagersAndManyDiagnosesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := new(balancer)
		c := b.client(t)
		b.browse(t, 0)
		var running sync.WaitGroup
		for range 8 {
			running.Go(func() {
				s, err := c.Collect(t.Context(), "ours", CollectOptions{})
				if assert.NoError(t, err) {
					assertReplicaLoad(t, s, 1)
				}
			})
		}
		running.Wait()
	})
}

func TestTwoJobManagersWhileTheWebUIIsOpen(t *testing.T) {
	behindOneAddress(t, func(t *testing.T, b *balancer, c *Client) {
		b.browse(t, 0)
		time.Sleep(time.Second)
		b.browse(t, 1)
		_, s := collectOurs(t, c)
		if !b.perRequest {
			assertReplicaLoad(t, s, 1)
			return
		}
		// No request can be sent to a chosen JobManager, so only Flink's own averages are left.
		require.Len(t, s.Gaps, 1)
		assert.Equal(t, diagnose.DataRates, s.Gaps[0].Data)
		assert.Equal(t, "gap.several-jobmanagers", s.Gaps[0].Reason.ID)
		assert.Zero(t, s.Window)
		assert.InDelta(t, 0.95, s.Vertices[1].Total.Busy.Value, 0.001)
	})
}

func TestTwoJobManagersGiveTrueSamples(t *testing.T) {
	for _, browsed := range []bool{false, true} {
		t.Run(fmt.Sprint("browsed ", browsed), func(t *testing.T) {
			behindOneAddress(t, func(t *testing.T, b *balancer, c *Client) {
				if browsed {
					b.browse(t, 0)
				}
				var cursor Cursor
				for sweep := range 12 {
					s, err := c.Sample(t.Context(), "ours", &cursor)
					require.NoError(t, err)
					assert.Empty(t, s.Gaps)
					if sweep > 0 {
						assertReplicaLoad(t, s, 5)
					}
					time.Sleep(5 * time.Minute)
				}
			})
		})
	}
}
