// Package slacktest is a strict stand-in for a Slack workspace. It follows
// Slack's published contract, rejects what Slack would reject, and shares no
// code with the client library, so that it can catch that library's mistakes.
package slacktest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The credentials and identities of the workspace.
const (
	BotToken      = "xoxb-stand-in"
	AppToken      = "xapp-stand-in"
	SigningSecret = "stand-in-signing-secret"
	BotUser       = "U0BOT"
	User          = "U0ONCALL"
	Team          = "T0TEAM"
	// Outsider is a member of another workspace, in a channel shared through Slack Connect.
	Outsider = "U0OUTSIDER"
)

// Channels with a fixed role. The bot is a member of every other id that starts
// with "C".
const (
	Channel        = "C0OPS"
	PublicWithout  = "C0ABSENT"
	PrivateWithout = "G0PRIVATE"
	PeopleDM       = "D0PEOPLE"
	Shared         = "C0SHARED"
)

// MethodScopes is the bot scope that each method of the stand-in needs.
var MethodScopes = map[string]string{
	"auth.test":                    "",
	"chat.postMessage":             "chat:write",
	"chat.postEphemeral":           "chat:write",
	"chat.update":                  "chat:write",
	"conversations.info":           "channels:read",
	"files.getUploadURLExternal":   "files:write",
	"files.completeUploadExternal": "files:write",
}

// FirstScopes returns the scopes of an app that was installed from the first manifest.
func FirstScopes() []string {
	return []string{"app_mentions:read", "chat:write", "commands", "files:write"}
}

// Server is the workspace. Its methods are safe for concurrent use.
type Server struct {
	t    testing.TB
	base string
	mux  *http.ServeMux

	mu        sync.Mutex
	changed   chan struct{}
	serial    int
	scopes    []string
	messages  []*Message
	files     map[string]*upload
	responses map[string]*responseURL
	archived  map[string]bool
	refused   map[string]string
	faults    map[string][]Fault
	calls     map[string]int
	rejected  []string
	limits    *postLimit
	observer  func(method string, done bool)

	botURL  string
	sockets []*socket
	acks    map[string]chan struct{}
}

// New starts a workspace on loopback. The test fails at its end if the bot sent
// anything malformed.
func New(t testing.TB) *Server {
	s := NewInMemory(t)
	server := httptest.NewServer(s.mux)
	s.base = server.URL
	t.Cleanup(func() {
		s.DropSockets()
		server.Close()
	})
	return s
}

// NewInMemory returns a workspace that is reached only as an http.RoundTripper,
// for tests on a fake clock.
func NewInMemory(t testing.TB) *Server {
	s := &Server{
		t: t, base: "http://slack.invalid", mux: http.NewServeMux(), changed: make(chan struct{}),
		scopes: append(FirstScopes(), "channels:read", "groups:read", "im:history"),
		files:  map[string]*upload{}, responses: map[string]*responseURL{}, archived: map[string]bool{},
		faults: map[string][]Fault{}, calls: map[string]int{}, acks: map[string]chan struct{}{},
		refused: map[string]string{},
	}
	s.mux.HandleFunc("POST /api/{method}", s.serveAPI)
	s.mux.HandleFunc("POST /upload/{file}", s.serveUpload)
	s.mux.HandleFunc("POST /respond/{id}", s.serveResponse)
	s.mux.HandleFunc("GET /socket", s.serveSocket)
	t.Cleanup(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, reason := range s.rejected {
			t.Errorf("Slack rejected a request: %s", reason)
		}
	})
	return s
}

// APIURL is the value for SLACK_API_URL.
func (s *Server) APIURL() string { return s.base + "/api/" }

// RoundTrip serves a request without a network.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.mux.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// Grant replaces the scopes of the bot token.
func (s *Server) Grant(scopes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scopes = scopes
}

// Calls counts the requests for a method, whether or not they succeeded.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

// reply is the body of an answer from the Web API.
type reply map[string]any

func failure(code string) reply { return reply{"ok": false, "error": code} }

func writeJSON(w http.ResponseWriter, status int, body reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	method := r.PathValue("method")
	if err := r.ParseForm(); err != nil {
		return // The client died in mid-request.
	}
	s.serve(w, method, func() (int, reply) {
		w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
		if code := s.authorize(method, r); code != "" {
			return http.StatusOK, failure(code)
		}
		if method == "chat.postMessage" && !s.limits.allow(r.Form.Get("channel")) {
			w.Header().Set("Retry-After", "1")
			return http.StatusTooManyRequests, failure("ratelimited")
		}
		return http.StatusOK, s.call(method, r)
	})
}

func (s *Server) authorize(method string, r *http.Request) string {
	token, want := r.Form.Get("token"), BotToken
	if token == "" {
		token = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	}
	if method == "apps.connections.open" {
		want = AppToken
	}
	switch scope := MethodScopes[method]; {
	case token == "":
		return "not_authed"
	case token != BotToken && token != AppToken:
		return "invalid_auth"
	case token != want:
		return "not_allowed_token_type"
	case scope != "" && !slices.Contains(s.scopes, scope):
		return "missing_scope"
	}
	return ""
}

func (s *Server) call(method string, r *http.Request) reply {
	if method != "chat.postMessage" && (r.Form.Has("unfurl_links") || r.Form.Has("unfurl_media")) {
		return s.reject("invalid_arguments", method+" has no unfurl arguments")
	}
	switch method {
	case "auth.test":
		return reply{"ok": true, "user_id": BotUser, "user": "flink-bp", "team_id": Team, "team": "stand-in",
			"url": "https://stand-in.slack.invalid/"}
	case "apps.connections.open":
		return reply{"ok": true, "url": "ws" + strings.TrimPrefix(s.base, "http") + "/socket"}
	case "chat.postMessage":
		return s.post(r.Form, "")
	case "chat.postEphemeral":
		return s.post(r.Form, r.Form.Get("user"))
	case "chat.update":
		return s.update(r.Form)
	case "conversations.info":
		return s.channelInfo(r.Form.Get("channel"))
	case "files.getUploadURLExternal":
		return s.reserveUpload(r.Form)
	case "files.completeUploadExternal":
		return s.completeUpload(r.Form)
	}
	return s.reject("unknown_method", method)
}

// reject answers with an error that is the bot's fault, and fails the test.
func (s *Server) reject(code, detail string) reply {
	s.rejected = append(s.rejected, code+": "+detail)
	return reply{"ok": false, "error": code, "response_metadata": reply{"messages": []string{detail}}}
}

// next returns a number that no message, file or envelope has had.
func (s *Server) next() int {
	s.serial++
	return s.serial
}

// epoch is the second in which every message is written.
const epoch = 1700000000

func (s *Server) nextTS() string { return fmt.Sprintf("%d.%06d", epoch, s.next()) }

// announce wakes those who wait for the workspace to change.
func (s *Server) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// patience is generous because tests also run on loaded machines.
const patience = 90 * time.Second

// Until waits for done, which is asked again after every change, and fails the
// test with a transcript if that takes too long.
func (s *Server) Until(what string, done func() bool) {
	s.t.Helper()
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if done() {
			return
		}
		select {
		case <-changed:
		case <-timeout.C:
			s.t.Fatalf("gave up waiting for %s; Slack has:\n%s", what, s.Transcript())
		}
	}
}
