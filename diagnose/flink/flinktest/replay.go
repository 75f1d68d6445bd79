package flinktest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Cluster plays recordings back as one Flink cluster. It is an http.Handler for a
// test server, and an http.RoundTripper for use without a network.
//
// Each path gives its answers in order and then repeats the last. A job whose
// details have been played to their end is rewound when they are next asked for,
// so it can be collected again and again, though not twice at once.
type Cluster struct {
	mu      sync.Mutex
	players []*player
	// last is whose job was asked about last; it answers for the TaskManagers.
	last *player
}

type player struct {
	*Recording
	next map[string]int
}

// refreshInterval is the metric refresh interval that a Cluster claims to have.
// A collector waits that long between readings, so a replay takes a moment.
const refreshInterval = "20 ms"

const notFound = `{"errors":["org.apache.flink.runtime.rest.NotFoundException: Not found."]}`

// Replay returns a cluster that runs the recordings' jobs.
func Replay(recordings ...*Recording) *Cluster {
	c := new(Cluster)
	c.Set(recordings...)
	return c
}

// Set replaces the cluster's jobs, as a redeploy does, and rewinds them.
func (c *Cluster) Set(recordings ...*Recording) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.players, c.last = nil, nil
	for _, r := range recordings {
		c.players = append(c.players, &player{r, map[string]int{}})
	}
}

// RoundTrip implements http.RoundTripper.
func (c *Cluster) RoundTrip(req *http.Request) (*http.Response, error) { return roundTrip(c, req) }

func roundTrip(h http.Handler, req *http.Request) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	w := httptest.NewRecorder()
	// A ServeMux writes to the request, which a transport must not.
	h.ServeHTTP(w, req.Clone(req.Context()))
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

// ServeHTTP implements http.Handler.
func (c *Cluster) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	answer := c.answer(keyOf(req))
	if req.Method != http.MethodGet {
		answer = Answer{http.StatusMethodNotAllowed, []byte(`{"errors":["A replay answers only GET."]}`)}
	}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body)
}

func (c *Cluster) answer(uri string) Answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if uri == "/jobs/overview" {
		return c.overview()
	}
	for _, p := range c.players {
		if uri == "/jobs/"+p.JobID && p.next[uri] >= len(p.Answers[uri]) {
			clear(p.next)
		}
		if strings.HasPrefix(uri, "/jobs/"+p.JobID) {
			c.last = p
		}
	}
	for _, p := range slices.Insert(slices.Clone(c.players), 0, c.last) {
		if p == nil || len(p.Answers[uri]) == 0 {
			continue
		}
		answer := p.Answers[uri][min(p.next[uri], len(p.Answers[uri])-1)]
		p.next[uri]++
		if uri == "/jobmanager/config" {
			answer.Body = edit(answer.Body, func(settings *[]setting) {
				*settings = append(*settings, setting{"metrics.fetcher.update-interval", refreshInterval})
			})
		}
		return answer
	}
	return Answer{http.StatusNotFound, []byte(notFound)}
}

// overview lists the recorded jobs, without others that ran beside them.
func (c *Cluster) overview() Answer {
	jobs := []json.RawMessage{}
	for _, p := range c.players {
		for _, answer := range p.Answers["/jobs/overview"][:min(len(p.Answers["/jobs/overview"]), 1)] {
			var listed struct{ Jobs []json.RawMessage }
			_ = json.Unmarshal(answer.Body, &listed)
			another := func(job json.RawMessage) bool { return !strings.Contains(string(job), p.JobID) }
			jobs = append(jobs, slices.DeleteFunc(listed.Jobs, another)...)
		}
	}
	body, _ := json.Marshal(map[string][]json.RawMessage{"jobs": jobs})
	return Answer{http.StatusOK, body}
}
