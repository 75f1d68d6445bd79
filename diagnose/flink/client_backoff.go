package flink

import (
	"strings"
	"sync"
	"time"
)

const (
	// failuresUntilPause in a row begin a pause. One or two are noise.
	failuresUntilPause = 3
	firstPause         = time.Second
	// longestPause is short, since people ask again as soon as Flink is back.
	longestPause = 16 * time.Second
)

// backoff spares a JobManager that times out or says that it is overloaded.
// An endpoint that keeps failing is paused alone; the whole cluster is paused
// once different endpoints fail with no success in between.
type backoff struct {
	mu        sync.Mutex
	cluster   streak
	endpoints map[string]*streak
}

type streak struct {
	failures int
	pause    time.Duration
	until    time.Time
	last     *Error
}

func (s *streak) paused() bool { return s != nil && time.Now().Before(s.until) }

func (s *streak) fail(err *Error) {
	s.failures++
	s.last = err
	// Requests that were in flight together lengthen the pause once.
	if s.failures >= failuresUntilPause && !s.paused() {
		s.pause = min(max(2*s.pause, firstPause), longestPause)
		s.until = time.Now().Add(s.pause)
	}
}

// admit returns the failure that began the pause, if the request must not go.
func (b *backoff) admit(path string) *Error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range []*streak{&b.cluster, b.endpoints[endpoint(path)]} {
		if s.paused() {
			err := *s.last
			err.path, err.unsent = path, true
			return &err
		}
	}
	return nil
}

// record takes the outcome of a request; err is nil for a success.
func (b *backoff) record(path string, err *Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	name := endpoint(path)
	switch {
	case err == nil || err.Status != 0 && !err.struggling():
		b.cluster = streak{}
		delete(b.endpoints, name)
	// A request about a TaskManager waits for it, and it may be gone.
	case err.struggling() && !strings.HasPrefix(path, "/taskmanagers/"):
		if b.endpoints == nil {
			b.endpoints = map[string]*streak{}
		}
		if b.endpoints[name] == nil {
			b.endpoints[name] = &streak{}
		}
		b.endpoints[name].fail(err)
		if b.cluster.last == nil || b.cluster.failures >= failuresUntilPause || endpoint(b.cluster.last.path) != name {
			b.cluster.fail(err)
		}
	}
}

// endpoint reduces a path to its kind, by leaving out ids and the query.
func endpoint(path string) string {
	path, _, _ = strings.Cut(path, "?")
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if strings.ContainsAny(part, "0123456789") || len(part) >= 32 {
			parts[i] = "*"
		}
	}
	return strings.Join(parts, "/")
}
