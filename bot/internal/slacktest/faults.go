package slacktest

import (
	"net/http"
	"slices"
	"strconv"

	"golang.org/x/time/rate"
)

// Names for Inject and Calls of the two requests that are not API methods.
const (
	UploadBytes = "upload"
	ResponseURL = "response_url"
)

// Fault is a way for requests to fail.
type Fault struct {
	// Code is the API's error, such as "token_revoked".
	Code string
	// Status is the HTTP status; 200 if zero.
	Status int
	// RetryAfter is in seconds.
	RetryAfter int
	// Applied carries the request out although its answer reports the failure.
	Applied bool
	// Times is how many requests fail; zero means all until Heal.
	Times int
}

// Inject makes the next requests for a method fail, after any earlier faults
// are used up. The method "*" stands for all.
func (s *Server) Inject(method string, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = append(s.faults[method], f)
}

// Heal removes all injected faults.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.faults)
}

// Observe calls f before each request is carried out, and again with done set
// before it is answered. The request waits for f.
func (s *Server) Observe(f func(method string, done bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observer = f
}

// Archive makes a channel refuse posts.
func (s *Server) Archive(channel string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.archived[channel] = true
}

// Refuse makes every post and edit in a channel fail with this code. An empty code ends that.
func (s *Server) Refuse(channel, code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused[channel] = code
}

// Delete removes a message, as an administrator can.
func (s *Server) Delete(m Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = slices.DeleteFunc(s.messages, func(other *Message) bool { return other.TS == m.TS })
}

// LimitPosts answers 429 to more than one post a second in a channel, beyond a
// burst. Slack does not publish the size of its burst.
func (s *Server) LimitPosts(burst int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limits = &postLimit{burst: burst, channels: map[string]*rate.Limiter{}}
}

type postLimit struct {
	burst    int
	channels map[string]*rate.Limiter
}

func (l *postLimit) allow(channel string) bool {
	if l == nil {
		return true
	}
	if l.channels[channel] == nil {
		l.channels[channel] = rate.NewLimiter(1, l.burst)
	}
	return l.channels[channel].Allow()
}

// serve runs handle under the lock, unless a fault takes its place.
func (s *Server) serve(w http.ResponseWriter, method string, handle func() (int, reply)) {
	s.observe(method, false)
	s.mu.Lock()
	s.calls[method]++
	fault, faulty := s.takeFault(method)
	var status int
	var body reply
	if !faulty || fault.Applied {
		status, body = handle()
	}
	s.announce()
	s.mu.Unlock()
	s.observe(method, true)

	if faulty {
		status, body = max(fault.Status, http.StatusOK), failure(fault.Code)
		if fault.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(fault.RetryAfter))
		}
	}
	writeJSON(w, status, body)
}

func (s *Server) observe(method string, done bool) {
	s.mu.Lock()
	observer := s.observer
	s.mu.Unlock()
	if observer != nil {
		observer(method, done)
	}
}

func (s *Server) takeFault(method string) (Fault, bool) {
	for _, key := range []string{method, "*"} {
		queue := s.faults[key]
		if len(queue) == 0 {
			continue
		}
		if queue[0].Times == 1 {
			s.faults[key] = queue[1:]
		} else if queue[0].Times > 1 {
			queue[0].Times--
		}
		return queue[0], true
	}
	return Fault{}, false
}
