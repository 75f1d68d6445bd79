package sweep

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
)

// fakeFlink is a JobManager whose answers have the form and size of recorded ones.
// Its jobs and their counters are synthetic, and move only when it is told to advance.
type fakeFlink struct {
	mu   sync.Mutex
	now  time.Time
	jobs []*fakeJob
	// down refuses connections, and hang keeps requests waiting until it is closed.
	down bool
	hang chan struct{}
	// cold answers from the metrics of before the last advance until asked for a while.
	cold        bool
	woken       time.Time
	flameGraphs bool
	latency     time.Duration

	requests               []string
	inFlight, mostInFlight int
}

type fakeJob struct {
	id, name, state string
	started         time.Time
	// restarts followed failures. Flink 1.x adds the rescales to their count.
	restarts, rescales int
	// delay is the event-time lag, in milliseconds, of a source that is a CDC source if this is set.
	delay float64
	// rate is in records per second, and held is the source's backpressure.
	rate, held float64
	incomplete bool
	vertices   []*fakeVertex
	// answers are by path below the job's; old are those of before the last advance.
	answers, old map[string][]byte
	// like is a job whose answers stand for this one's, so that a fleet takes little memory.
	like *fakeJob
}

type fakeVertex struct {
	id, name    string
	parallelism int
	started     time.Time
	// cost is busy milliseconds per record.
	cost   float64
	legacy bool

	records, busy, idle, held float64
}

type object = map[string]any

// recorded has the lab's healthy job, by path below the job's.
var recorded = sync.OnceValue(func() map[string][]byte {
	recording, err := flinktest.Load("2.2.0/healthy")
	if err != nil {
		panic(err)
	}
	answers := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(recording.Answers)) {
		all := recording.Answers[path]
		below, body := strings.TrimPrefix(path, "/jobs/"+recording.JobID), all[len(all)-1].Body
		if strings.HasSuffix(path, "/subtasks/metrics") && bytes.Contains(body, []byte("Source__orders")) {
			below = "source metrics"
		}
		answers[regexp.MustCompile(`/details/\d+$`).ReplaceAllString(below, "/details")] = body
	}
	return answers
})

func decoded(data []byte) (o object) {
	if err := json.Unmarshal(data, &o); err != nil {
		panic(err)
	}
	return o
}

func encoded(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// submit starts a job of a source and then the named vertices, in a line.
func (f *fakeFlink) submit(name string, vertices ...string) *fakeJob {
	f.mu.Lock()
	defer f.mu.Unlock()
	job := &fakeJob{id: fmt.Sprintf("%032x", len(f.jobs)+1), name: name, state: "RUNNING", started: f.now, rate: 1000}
	for i, name := range append([]string{"Source: orders"}, vertices...) {
		job.vertices = append(job.vertices, &fakeVertex{
			id: fmt.Sprintf("%032x", i+1), name: name, parallelism: 2, started: f.now, cost: 0.5,
		})
	}
	f.jobs = append(f.jobs, job)
	job.publish(f.now)
	return job
}

func (j *fakeJob) restart(now time.Time) {
	j.restarts++
	for _, v := range j.vertices {
		v.started, v.records, v.busy, v.idle, v.held = now, 0, 0, 0, 0
	}
}

func (f *fakeFlink) advance(d time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.now, f.woken = f.now.Add(d), time.Time{}
	for _, job := range f.jobs {
		if job.like != nil {
			continue
		}
		for i, v := range job.vertices {
			records, clock := job.rate*d.Seconds(), float64(d.Milliseconds())*float64(v.parallelism)
			busy, held := min(records*v.cost, clock), 0.0
			if i == 0 {
				held = min(job.held*clock, clock-busy)
			}
			v.records, v.busy, v.held, v.idle = v.records+records, v.busy+busy, v.held+held, v.idle+clock-busy-held
		}
		job.publish(f.now)
	}
}

func (v *fakeVertex) busyTotal() any {
	if v.legacy {
		return "NaN"
	}
	return v.busy
}

var recordedJob = sync.OnceValue(func() object { return decoded(recorded()[""]) })

func (j *fakeJob) publish(now time.Time) {
	j.old, j.answers = j.answers, map[string][]byte{}
	var vertices, nodes []object
	for i, v := range j.vertices {
		vertex := maps.Clone(recordedJob()["vertices"].([]any)[0].(object))
		counters := maps.Clone(vertex["metrics"].(object))
		maps.Copy(counters, object{
			"read-records": v.records * float64(min(i, 1)), "write-records": v.records * float64(min(len(j.vertices)-1-i, 1)),
			"read-records-complete": !j.incomplete,
			"accumulated-busy-time": v.busyTotal(), "accumulated-idle-time": v.idle, "accumulated-backpressured-time": v.held,
		})
		maps.Copy(vertex, object{
			"id": v.id, "name": v.name, "parallelism": v.parallelism, "status": j.state, "metrics": counters,
			"start-time": v.started.UnixMilli(), "duration": now.Sub(v.started).Milliseconds(),
		})
		node := object{"id": v.id, "parallelism": v.parallelism, "description": v.name}
		gauges := []object{{"id": "numRecordsInPerSecond", "max": 0.6 * j.rate, "avg": 0.5 * j.rate}}
		if i > 0 {
			node["inputs"] = []object{{"id": j.vertices[i-1].id, "ship_strategy": "HASH"}}
		} else {
			gauges = []object{{"id": "Source__orders.numRecordsOut", "sum": v.records}, {"id": "Source__orders.pendingRecords", "sum": 0}}
			if j.delay != 0 {
				gauges[1] = object{"id": "Source__orders.currentEmitEventTimeLag", "max": j.delay}
			}
		}
		j.answers["/vertices/"+v.id+"/subtasks/metrics?get"] = encoded(gauges)
		vertices, nodes = append(vertices, vertex), append(nodes, node)
	}
	detail := maps.Clone(recordedJob())
	maps.Copy(detail, object{
		"jid": j.id, "name": j.name, "state": j.state, "start-time": j.started.UnixMilli(), "now": now.UnixMilli(), "vertices": vertices,
		"plan": object{"nodes": nodes},
	})
	j.answers[""] = encoded(detail)
	failures := []object{}
	for i := j.restarts; i > 0; i-- {
		failures = append(failures, object{"timestamp": j.started.UnixMilli() + int64(i), "stacktrace": "java.io.IOException"})
	}
	j.answers["/exceptions"] = encoded(object{"exceptionHistory": object{"entries": failures}})
	j.answers["/metrics?get"] = encoded([]object{{"id": "numRestarts", "value": fmt.Sprint(j.restarts + j.rescales)},
		{"id": "runningTime", "value": fmt.Sprint(now.Sub(j.started).Milliseconds())}})
}

// stale returns the job's details as they are now, but with the old counters.
func (j *fakeJob) stale() []byte {
	detail, old := decoded(j.answers[""]), decoded(j.old[""])
	for i, v := range detail["vertices"].([]any) {
		v.(object)["metrics"] = old["vertices"].([]any)[i].(object)["metrics"]
	}
	return encoded(detail)
}

func (f *fakeFlink) answer(r *http.Request) []byte {
	if r.URL.Path == "/jobs/overview" {
		jobs := []object{}
		for _, job := range f.jobs {
			if job.state != "" {
				jobs = append(jobs, object{"jid": job.id, "name": job.name, "state": job.state, "start-time": job.started.UnixMilli()})
			}
		}
		return encoded(object{"jobs": jobs})
	}
	i := slices.IndexFunc(f.jobs, func(job *fakeJob) bool { return strings.HasPrefix(r.URL.Path, "/jobs/"+job.id) })
	if i < 0 {
		return nil
	}
	if f.woken.IsZero() {
		f.woken = time.Now()
	}
	job, path := f.jobs[i], strings.TrimPrefix(r.URL.Path, "/jobs/"+f.jobs[i].id)
	id := job.id
	job = cmp.Or(job.like, job)
	refreshing := f.cold && time.Since(f.woken) < 500*time.Millisecond && job.old != nil
	switch {
	case r.URL.Query().Has("get") && refreshing:
		return job.old[path+"?get"]
	case r.URL.Query().Has("get"):
		return job.answers[path+"?get"]
	case path == "/exceptions":
		return job.answers[path]
	case path == "" && refreshing:
		return job.stale()
	case path == "":
		return bytes.Replace(job.answers[path], []byte(`"jid":"`+job.id), []byte(`"jid":"`+id), 1)
	case strings.HasSuffix(path, "/backpressure"):
		return encoded(object{"end-timestamp": f.now.Add(-time.Since(f.woken)).UnixMilli()})
	case strings.HasSuffix(path, "/subtasks/metrics") && job.delay != 0:
		var names []object
		for _, name := range []string{"numRecordsIn", "numRecordsOut", "currentFetchEventTimeLag", "currentEmitEventTimeLag"} {
			names = append(names, object{"id": "Source__orders." + name})
		}
		return encoded(names)
	case strings.HasSuffix(path, "/subtasks/metrics"):
		return recorded()["source metrics"]
	case strings.HasSuffix(path, "/flamegraph") && f.flameGraphs:
		return encoded(object{"endTimestamp": f.now.UnixMilli(),
			"data": object{"value": 50, "children": []object{{"name": "com.acme.Job.map:7", "value": 50}}}})
	case strings.HasSuffix(path, "/flamegraph"):
		return encoded(object{"endTimestamp": -2})
	case strings.HasPrefix(path, "/checkpoints/details/"):
		return recorded()["/checkpoints/details"]
	}
	return recorded()[path]
}

func (f *fakeFlink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	f.requests, f.inFlight = append(f.requests, r.URL.RequestURI()), f.inFlight+1
	f.mostInFlight = max(f.mostInFlight, f.inFlight)
	body := f.answer(r)
	f.mu.Unlock()
	time.Sleep(f.latency)
	f.mu.Lock()
	f.inFlight--
	f.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if body == nil {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = w.Write(body)
}

func (f *fakeFlink) asked(text string) (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, request := range f.requests {
		if strings.Contains(request, text) {
			n++
		}
	}
	return n
}

// network leads to each cluster by its host name, without sockets.
type network map[string]*fakeFlink

func (n network) RoundTrip(r *http.Request) (*http.Response, error) {
	f := n[r.URL.Hostname()]
	if f.down {
		return nil, errors.New("connection refused")
	}
	if f.hang != nil {
		select {
		case <-f.hang:
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	}
	answer := httptest.NewRecorder()
	f.ServeHTTP(answer, r)
	return answer.Result(), nil
}
