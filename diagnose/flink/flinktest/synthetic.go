package flinktest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// Synthetic is a model of a Flink 1.20 cluster, for jobs larger than a lab can run. Nothing
// in it is recorded. It is an http.Handler and an http.RoundTripper, and works under synctest.
//
// Like Flink, it fetches metrics only when asked, at most every 10 s. Until the TaskManagers
// have answered, one by one, it serves its old copy, which at first is empty. It refuses a request
// line over 4,096 bytes. Its graphs never change, so Flink's 3 s copy of them would not show.
// Its loads are steady: it has no bursts, pauses or restarts.
type Synthetic struct {
	// FlameGraphs is rest.flamegraph.enabled. Set it before any use.
	FlameGraphs bool
	// A request takes from Fastest to Slowest, and longer in proportion while more than
	// eight are in flight. They are 150 and 200 ms unless changed before any use.
	Fastest, Slowest time.Duration

	jobs []*job
	byID map[string]*job
	mux  *http.ServeMux

	mu       sync.Mutex
	random   *rand.Rand
	store    store
	sampled  map[string]time.Time
	inFlight int
	traffic  Traffic
}

// Traffic is what a Synthetic cluster has been asked.
type Traffic struct {
	// Requests counts them by kind, such as "job", "aggregates" or "thread-dump".
	Requests     map[string]int
	MostInFlight int
}

// Total is the number of requests of all kinds.
func (t Traffic) Total() (n int) {
	for _, count := range t.Requests {
		n += count
	}
	return n
}

const (
	metricInterval = 10 * time.Second
	longestRequest = 4096
	servedAtOnce   = 8
)

// NewSynthetic returns a cluster that runs the jobs, each on TaskManagers of its own.
func NewSynthetic(jobs ...SyntheticJob) *Synthetic {
	s := &Synthetic{
		Fastest: 150 * time.Millisecond, Slowest: 200 * time.Millisecond,
		byID: map[string]*job{}, mux: http.NewServeMux(), random: rand.New(rand.NewPCG(1, 2)),
		sampled: map[string]time.Time{}, traffic: Traffic{Requests: map[string]int{}},
	}
	for i, described := range jobs {
		j := newJob(described, i, time.Now())
		s.jobs, s.byID[j.id] = append(s.jobs, j), j
	}
	const job, vertex, host = "/jobs/{job}", "/jobs/{job}/vertices/{vertex}", "/taskmanagers/{host}"
	for _, e := range []endpoint{
		{"/overview", "cluster", false, s.overview},
		{"/jobmanager/config", "cluster", false, s.config},
		{"/jobs/overview", "jobs", false, s.listJobs},
		{"/taskmanagers", "cluster", false, s.listTaskManagers},
		{host + "/metrics", "taskmanager-metrics", true, (*query).taskManagerMetrics},
		{host + "/thread-dump", "thread-dump", false, (*query).threadDump},
		{job, "job", true, (*query).details},
		{job + "/metrics", "job-metrics", true, (*query).jobMetrics},
		{job + "/exceptions", "exceptions", false, (*query).exceptions},
		{job + "/checkpoints", "checkpoints", false, (*query).checkpoints},
		{job + "/checkpoints/config", "checkpoints", false, (*query).checkpointConfig},
		{job + "/checkpoints/details/{checkpoint}", "checkpoints", false, (*query).checkpointDetails},
		{job + "/checkpoints/details/{checkpoint}/subtasks/{vertex}", "phases", false, (*query).checkpointPhases},
		{vertex, "subtasks", true, (*query).subtasks},
		{vertex + "/backpressure", "backpressure", true, (*query).backpressure},
		{vertex + "/watermarks", "watermarks", true, (*query).watermarks},
		{vertex + "/metrics", "subtask-metrics", true, (*query).subtaskMetrics},
		{vertex + "/subtasks/metrics", "aggregates", true, (*query).aggregates},
		{vertex + "/flamegraph", "flame-graph", false, s.flameGraph},
	} {
		s.mux.HandleFunc("GET "+e.pattern, func(w http.ResponseWriter, req *http.Request) { s.serve(e, w, req) })
	}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, req *http.Request) { s.serve(endpoint{kind: "unknown"}, w, req) })
	return s
}

// JobID returns the id of the job that was given at an index.
func (s *Synthetic) JobID(index int) string { return s.jobs[index].id }

// Traffic returns what has been asked so far.
func (s *Synthetic) Traffic() Traffic {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Traffic{maps.Clone(s.traffic.Requests), s.traffic.MostInFlight}
}

// RoundTrip implements http.RoundTripper.
func (s *Synthetic) RoundTrip(req *http.Request) (*http.Response, error) { return roundTrip(s, req) }

// ServeHTTP implements http.Handler.
func (s *Synthetic) ServeHTTP(w http.ResponseWriter, req *http.Request) { s.mux.ServeHTTP(w, req) }

type endpoint struct {
	pattern, kind string
	// fetches is set if asking starts a refresh of the metrics, when one is due.
	fetches bool
	answer  func(*query)
}

// query is one request, what its path names, and the answer so far.
type query struct {
	*http.Request
	store
	now    time.Time
	job    *job
	vertex *vertex
	host   int
	body   []byte
}

func (q *query) printf(format string, args ...any) { q.body = fmt.Appendf(q.body, format, args...) }

// list writes a JSON array of n items, less those for which item writes nothing.
func (q *query) list(n int, item func(i int)) {
	q.body = append(q.body, '[')
	for i := range n {
		before := len(q.body)
		item(i)
		if len(q.body) > before {
			q.body = append(q.body, ',')
		}
	}
	if last := len(q.body) - 1; q.body[last] == ',' {
		q.body = q.body[:last]
	}
	q.body = append(q.body, ']')
}

func (s *Synthetic) serve(e endpoint, w http.ResponseWriter, req *http.Request) {
	tooLong := len("GET  HTTP/1.1")+len(req.URL.RequestURI()) > longestRequest
	switch {
	case tooLong:
		e.kind = "too-long"
	case e.kind == "aggregates" && !req.URL.Query().Has("get"):
		e.kind = "metric-names"
	}
	takes := s.begin(e.kind)
	defer s.end()
	done := time.Now().Add(takes)
	if ctxtime.Sleep(req.Context(), takes/2) != nil {
		return
	}
	q := &query{Request: req, now: time.Now()}
	if !tooLong && e.answer != nil && s.resolve(q) {
		q.store = s.metrics(e.fetches)
		e.answer(q)
	}
	if ctxtime.Sleep(req.Context(), time.Until(done)) != nil {
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	if q.body == nil {
		w.WriteHeader(http.StatusNotFound)
		q.body = []byte(notFound)
	}
	_, _ = w.Write(q.body)
}

// begin counts a request, and returns how long it will take.
func (s *Synthetic) begin(kind string) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight++
	s.traffic.Requests[kind]++
	s.traffic.MostInFlight = max(s.traffic.MostInFlight, s.inFlight)
	takes := s.Fastest + time.Duration(s.random.Float64()*float64(s.Slowest-s.Fastest))
	return takes * time.Duration(max(s.inFlight, servedAtOnce)) / servedAtOnce
}

func (s *Synthetic) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight--
}

// resolve finds what the path names, and reports whether all of it exists.
func (s *Synthetic) resolve(q *query) bool {
	if host := q.PathValue("host"); host != "" {
		var number int
		if _, err := fmt.Sscanf(host, "tm-%d-%d", &number, &q.host); err != nil || number < 0 || number >= len(s.jobs) {
			return false
		}
		q.job = s.jobs[number]
		return q.host >= 0 && q.host < q.job.taskManagers()
	}
	if q.PathValue("job") == "" {
		return true
	}
	q.job = s.byID[q.PathValue("job")]
	if q.job == nil || q.PathValue("vertex") == "" {
		return q.job != nil
	}
	q.vertex = q.job.byID[q.PathValue("vertex")]
	return q.vertex != nil
}

// store is the JobManager's copy of the metrics: when its last two refreshes began.
type store struct{ began, before time.Time }

func (s *Synthetic) metrics(fetch bool) store {
	s.mu.Lock()
	defer s.mu.Unlock()
	if fetch && time.Since(s.store.began) > metricInterval {
		s.store = store{began: time.Now(), before: s.store.began}
	}
	return s.store
}

// reported returns the job's age when a TaskManager last answered a refresh, which takes it
// 50 to 300 ms, and whether it ever has.
func (q *query) reported(host int) (age float64, ok bool) {
	takes := time.Duration(1+host%6) * 50 * time.Millisecond
	if q.now.Sub(q.began) >= takes {
		return q.job.ageAt(q.began) + takes.Seconds(), true
	}
	return q.job.ageAt(q.before) + takes.Seconds(), !q.before.IsZero()
}

func (s *Synthetic) overview(q *query) {
	hosts := 0
	for _, j := range s.jobs {
		hosts += j.taskManagers()
	}
	q.printf(`{"taskmanagers":%d,"slots-total":%d,"slots-available":0,"jobs-running":%d,"flink-version":"1.20.1"}`,
		hosts, hosts*slots, len(s.jobs))
}

func (s *Synthetic) config(q *query) {
	q.printf(`[{"key":"rest.flamegraph.enabled","value":"%t"},{"key":"taskmanager.numberOfTaskSlots","value":"%d"}]`,
		s.FlameGraphs, slots)
}

func (s *Synthetic) listJobs(q *query) {
	q.printf(`{"jobs":`)
	q.list(len(s.jobs), func(i int) {
		j := s.jobs[i]
		q.printf(`{"jid":%q,"name":%q,"start-time":%d,"end-time":-1,"state":"RUNNING","last-modification":%[3]d,`+
			`"tasks":{"running":%d,"total":%[4]d}}`, j.id, j.Name, j.started.UnixMilli(), j.Vertices*j.Parallelism)
	})
	q.printf(`}`)
}

func (s *Synthetic) listTaskManagers(q *query) {
	var hosts []string
	for _, j := range s.jobs {
		for host := range j.taskManagers() {
			hosts = append(hosts, j.taskManagerID(host))
		}
	}
	q.printf(`{"taskmanagers":`)
	q.list(len(hosts), func(i int) { q.printf(`{"id":%q,"slotsNumber":%d,"freeSlots":0}`, hosts[i], slots) })
	q.printf(`}`)
}

// values answers a metrics endpoint that lists its names, or gives the values of those asked for.
func (q *query) values(all map[string]float64) {
	names := q.asked()
	if names == nil {
		q.names(slices.Sorted(maps.Keys(all)))
		return
	}
	q.list(len(names), func(i int) {
		if value, ok := all[names[i]]; ok {
			q.printf(`{"id":%q,"value":"%v"}`, names[i], value)
		}
	})
}

func (q *query) names(names []string) {
	q.list(len(names), func(i int) { q.printf(`{"id":%q}`, names[i]) })
}

func (q *query) asked() []string {
	if names := q.URL.Query().Get("get"); names != "" {
		return strings.Split(names, ",")
	}
	return nil
}
