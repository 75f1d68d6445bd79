// Package chat sends the bot's messages. It keeps text from being read as
// markup, keeps messages within Slack's limits, paces and retries requests, and
// sorts failures into the few kinds that a caller can act on.
package chat

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/slack-go/slack"

	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// The Web API methods that the bot calls.
const (
	methodAuth           = "auth.test"
	methodPost           = "chat.postMessage"
	methodEphemeral      = "chat.postEphemeral"
	methodUpdate         = "chat.update"
	methodReserveUpload  = "files.getUploadURLExternal"
	methodCompleteUpload = "files.completeUploadExternal"
)

// Scope is a bot scope that the app's manifest asks for.
type Scope struct {
	Name string
	// Without says what is lost without an optional scope. It is empty for a required one.
	Without string
}

// Scopes returns the app's scopes in alphabetical order.
func Scopes() []Scope {
	return []Scope{
		{Name: "app_mentions:read"},
		{Name: "channels:read", Without: "doctor cannot check public channels"},
		{Name: "chat:write"},
		{Name: "commands"},
		{Name: "files:write"},
		{Name: "groups:read", Without: "doctor cannot check private channels"},
		{Name: "im:history", Without: "direct messages to the bot get no answer"},
	}
}

// GrantedScopes returns the scopes that an answer from Slack lists. It returns
// nil if there is no list, as when a proxy drops the header.
func GrantedScopes(header http.Header) []string {
	if list := header.Get("X-OAuth-Scopes"); list != "" {
		return strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	}
	return nil
}

const (
	requestTimeout = 20 * time.Second
	// Six tries, with waits that double from the first, span about 15 s.
	maxTries  = 6
	firstWait = 500 * time.Millisecond
	// An unknown error code gets fewer, since it may be permanent.
	maxUnknownTries = 3
	// A 429 is no failure, so it is waited out for much longer.
	maxRateLimitWait = 10 * time.Minute
)

// Options says how to reach Slack. Only Token is required.
type Options struct {
	Token  string
	APIURL string
	Log    *slog.Logger
	// Metrics gets flink_bp_slack_requests_total.
	Metrics prometheus.Registerer
	// Transport replaces the network, and Unpaced removes all waiting except for
	// Retry-After. Both are for tests.
	Transport http.RoundTripper
	Unpaced   bool
}

// Client sends messages. It is safe for concurrent use.
type Client struct {
	*connection
	background bool
}

// connection is what a Client and its Background share.
type connection struct {
	api      *slack.Client
	http     *http.Client
	pacer    *pacer
	log      *slog.Logger
	requests *prometheus.CounterVec

	mu      sync.Mutex
	trouble error
	// teams has the ids of the app's workspace and organization, once Check has learnt them.
	teams []string
	// workspace is its address, with a slash at the end.
	workspace string
}

// New returns a client whose requests have a person waiting for them.
func New(o Options) *Client {
	if o.Transport == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.MaxIdleConnsPerHost = 16
		o.Transport = transport
	}
	httpClient := &http.Client{
		Transport: o.Transport, Timeout: requestTimeout,
		// The token travels in the body, which a redirect would send on.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Client{connection: &connection{
		api:     slack.New(o.Token, slack.OptionAPIURL(APIURL(o.APIURL)), slack.OptionHTTPClient(httpClient)),
		http:    httpClient,
		pacer:   &pacer{unpaced: o.Unpaced, gates: map[string]*gate{}, held: map[request]time.Time{}},
		log:     cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		trouble: errors.New("the bot token has not been checked yet"),
		requests: promauto.With(o.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "flink_bp_slack_requests_total",
			Help: "Requests to Slack, by method and by result: ok or the error code.",
		}, []string{"method", "result"}),
	}}
}

// APIURL returns the configured address of the Web API, or Slack's own, in the
// form that slack-go needs.
func APIURL(configured string) string {
	return strings.TrimRight(cmp.Or(configured, slack.APIURL), "/") + "/"
}

// Background returns a client whose requests give way to those of c.
func (c *Client) Background() *Client { return &Client{connection: c.connection, background: true} }

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Check asks Slack, once, whether the token works and may post.
func (c *Client) Check(ctx context.Context) error {
	identity, err := c.api.AuthTestContext(ctx)
	if err == nil {
		c.mu.Lock()
		c.teams, c.workspace = []string{identity.TeamID, identity.EnterpriseID}, identity.URL
		c.mu.Unlock()
		if scopes := GrantedScopes(identity.Header); scopes != nil && !slices.Contains(scopes, "chat:write") {
			err = &Error{
				Method: methodAuth, Code: "missing_scope", detail: "add chat:write to the app and reinstall it",
			}
		}
	}
	if failure := c.record(methodAuth, err); failure != nil {
		c.setTrouble(failure)
		return failure
	}
	return nil
}

// IsOwnTeam reports whether team is empty, or is the workspace or organization
// that the app is installed in.
func (c *Client) IsOwnTeam(ctx context.Context, team string) (bool, error) {
	if team == "" {
		return true, nil
	}
	if c.ownTeams() == nil {
		if err := c.Check(ctx); err != nil {
			return false, err
		}
	}
	return slices.Contains(c.ownTeams(), team), nil
}

// URL returns the address of a message, in the form of Slack's "Copy link".
func (c *Client) URL(message Ref) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(c.workspace, "https://slack.com/") + "archives/" + message.Channel + "/p" + strings.Replace(message.TS, ".", "", 1)
}

func (c *Client) ownTeams() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.teams
}

// Ready returns why messages cannot be sent at present, or nil.
func (c *Client) Ready() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.trouble
}

func (c *Client) setTrouble(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trouble = err
}

// record counts the outcome of one try, and notes what it shows about the token.
func (c *Client) record(method string, err error) *Error {
	usesToken := method != methodRespond && method != methodSendBytes
	if err == nil {
		c.requests.WithLabelValues(method, "ok").Inc()
		if usesToken {
			c.setTrouble(nil)
		}
		return nil
	}
	failure := classify(method, err)
	c.requests.WithLabelValues(method, failure.Code).Inc()
	if usesToken && errors.Is(failure, ErrToken) {
		c.setTrouble(failure)
	}
	return failure
}

// do makes a request in its turn, and again while the failure may pass.
func (c *Client) do(ctx context.Context, r request, try func() error) error {
	wait, limited := firstWait, time.Duration(0)
	if c.pacer.unpaced {
		wait = time.Millisecond
	}
	for tries := 1; ; {
		if err := c.pacer.wait(ctx, r, c.background); err != nil {
			return err
		}
		err := try()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		failure := c.record(r.method, err)
		if failure == nil {
			return nil
		}
		c.log.Warn("Slack request failed", "method", r.method, "channel", r.channel, "error", failure)
		switch {
		case failure.retryAfter > 0 && limited+failure.retryAfter <= maxRateLimitWait:
			limited += failure.retryAfter
			c.pacer.hold(r, failure.retryAfter)
		case !errors.Is(failure, ErrUnavailable) && (!errors.Is(failure, errUnknown) || tries >= maxUnknownTries):
			return failure
		case tries == maxTries || failure.retryAfter > 0:
			c.setTrouble(failure)
			return failure
		default:
			if err := ctxtime.Sleep(ctx, wait); err != nil {
				return err
			}
			tries, wait = tries+1, 2*wait
		}
	}
}
