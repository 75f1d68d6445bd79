package flinktest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Recorder is a transport that keeps what passes through it. Use one for one
// call of Client.Jobs and one of Client.Collect.
type Recorder struct {
	mu      sync.Mutex
	answers map[string][]Answer
}

// RoundTrip implements http.RoundTripper.
func (r *Recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers == nil {
		r.answers = map[string][]Answer{}
	}
	uri := keyOf(req)
	earlier := r.answers[uri]
	// A replay need not wait as long for a flame graph as Flink took.
	stillSampling := strings.HasSuffix(req.URL.Path, "/flamegraph") &&
		len(earlier) > 0 && bytes.Equal(earlier[len(earlier)-1].Body, body)
	if !stillSampling && json.Valid(body) {
		r.answers[uri] = append(earlier, Answer{resp.StatusCode, trim(req.URL.Path, body)})
	}
	return resp, nil
}

// keyOf is a request's key in Recording.Answers. A thread dump's mode changes only its cost.
func keyOf(req *http.Request) string {
	if strings.HasSuffix(req.URL.Path, "/thread-dump") {
		return req.URL.EscapedPath()
	}
	return req.URL.RequestURI()
}

// Recording returns what has been recorded about the job.
func (r *Recorder) Recording(jobID, jobName string) *Recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Recording{JobID: jobID, JobName: jobName, Answers: r.answers}
}

type setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type dumpedThread struct {
	Name  string `json:"threadName"`
	Stack string `json:"stringifiedThreadInfo"`
}

// trim keeps recordings small, and free of the recording machine's paths.
func trim(path string, body []byte) []byte {
	switch {
	case path == "/jobmanager/config":
		return edit(body, func(settings *[]setting) {
			*settings = slices.DeleteFunc(*settings, func(s setting) bool { return strings.ContainsAny(s.Value, `/\`) })
		})
	case strings.HasSuffix(path, "/thread-dump"):
		return edit(body, func(dump *struct {
			Threads []dumpedThread `json:"threadInfos"`
		}) {
			dump.Threads = slices.DeleteFunc(dump.Threads, func(t dumpedThread) bool {
				return !strings.Contains(t.Name, ")#")
			})
		})
	}
	return body
}

// edit changes a JSON body of the shape T, and leaves any other as it is.
func edit[T any](body []byte, change func(*T)) []byte {
	var value T
	if json.Unmarshal(body, &value) != nil {
		return body
	}
	change(&value)
	edited, _ := json.Marshal(value) // it was JSON a moment ago
	return edited
}
