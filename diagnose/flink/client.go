// Package flink reads Flink's REST API, with GET requests only, and fills a
// diagnose.Snapshot.
package flink

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/go-resty/resty/v2"

	"github.com/flink-bp/flink-bp/diagnose/internal/remote"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

const (
	// requestTimeout is Flink's own for the internal calls behind a request.
	requestTimeout = 10 * time.Second
	// tooSlow is how long a request must have gone unanswered for that to count against Flink.
	// Any sooner, and it is the caller who ran out of time.
	tooSlow = requestTimeout / 2
	// connectTimeout is short, to leave time for the next JobManager.
	connectTimeout = 3 * time.Second
	// maxBody is over twice a flame graph of 50,000 frames, the largest answer.
	maxBody      = 32 << 20
	maxErrorBody = 64 << 10

	exampleURL = "http://flink.example.com:8081"
)

// Options says how to reach one cluster.
type Options struct {
	// Name is what reports call the cluster.
	Name string
	// URLs are the JobManager's addresses; several for high availability. Each
	// may have a path prefix, and a user name and password.
	URLs []string
	// Header, if set, gives the headers of each request, such as credentials.
	// They go to URLs alone and never appear in an error.
	Header func() http.Header
	// TLS, if set, has a private CA or a client certificate.
	TLS *tls.Config
	// ExceptionText says how much is kept of exceptions and of Flink's error replies.
	ExceptionText redact.Level
	// ForbidDumps keeps the client from ever asking for a thread dump.
	ForbidDumps bool
	// Observe, if set, is told of each request as it ends. The outcome is "ok",
	// or one of a fixed set of causes such as "timeout".
	Observe func(outcome string, took time.Duration)
	// Transport replaces the HTTP transport, for recording and tests.
	Transport http.RoundTripper
	// Replaces, if set, is the cluster's client from before its settings changed.
	// The two share one limit on requests.
	Replaces *Client
}

// Client talks to one cluster, with at most eight requests in flight, and backs
// off when it struggles. It is safe for concurrent use.
type Client struct {
	name      string
	addresses []remote.Address
	// current indexes the address that last answered. Each JobManager has its own
	// copy of the metrics, so two readings compare only if they come from one.
	current atomic.Int64
	// routing is what is known of the JobManagers behind one address.
	routing   atomic.Int32
	header    func() http.Header
	observe   func(string, time.Duration)
	http      *resty.Client
	scheduler *scheduler
	backoff   backoff
	dumps     dumpGate
	swept     sweptJobs

	exceptionText redact.Level
	forbidDumps   bool
}

// New returns a client for the cluster. It sends nothing yet.
func New(o Options) (*Client, error) {
	if len(o.URLs) == 0 {
		return nil, errors.New("no address is given; write one like " + exampleURL)
	}
	c := &Client{
		name: o.Name, header: o.Header, observe: o.Observe, exceptionText: o.ExceptionText,
		forbidDumps: o.ForbidDumps, scheduler: new(scheduler),
	}
	if o.Replaces != nil {
		c.scheduler = o.Replaces.scheduler
	}
	for _, raw := range o.URLs {
		a, err := remote.Parse(raw, exampleURL)
		if err != nil {
			return nil, err
		}
		c.addresses = append(c.addresses, a)
	}
	if o.Transport == nil {
		o.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:     o.TLS,
			MaxIdleConnsPerHost: maxInFlight,
			IdleConnTimeout:     30 * time.Second,
		}
	}
	c.http = resty.New().
		SetTransport(o.Transport).
		SetDoNotParseResponse(true).
		SetDisableWarn(true).
		SetRedirectPolicy(resty.RedirectPolicyFunc(remote.StayOnOrigin)).
		SetHeaders(map[string]string{"Accept": "application/json", "User-Agent": "flink-bp"})
	return c, nil
}

// URL returns the address in use, without credentials.
func (c *Client) URL() string { return c.addresses[c.current.Load()].Base }

// get decodes the JSON at path, which is already escaped and may have a query.
// The error is an *Error.
func (c *Client) get(ctx context.Context, path string, out any) error {
	body, err := c.fetch(ctx, path)
	if err != nil {
		return err
	}
	return c.decode(path, body, out)
}

// getOnce is get for a thread dump, which costs the cluster too much to repeat at another
// address. It also returns how long the request took, without the wait for its turn.
func (c *Client) getOnce(ctx context.Context, path string, patience time.Duration, out any) (time.Duration, error) {
	sl, err := c.takeSlot(ctx, path, true)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	body, err := c.request(ctx, c.addresses[c.current.Load()], path, patience)
	took := time.Since(began)
	c.backoff.record(path, err)
	c.scheduler.release(sl)
	if err != nil {
		return took, err
	}
	return took, c.decode(path, body, out)
}

func (c *Client) decode(path string, body []byte, out any) error {
	if past := answerLimits.Check(body); past != nil {
		return c.unusable(path, tooMany, past)
	}
	if err := json.Unmarshal(body, out); err != nil {
		return c.unusable(path, decodeCause(err, body), err)
	}
	if job, ok := out.(*jobDetail); ok {
		if past := job.checkOperators(); past != nil {
			return c.unusable(path, tooMany, past)
		}
	}
	return nil
}

// unusable is the error for an answer that arrived whole and makes no sense.
func (c *Client) unusable(path string, why cause, err error) *Error {
	return &Error{Status: http.StatusOK, cluster: c.name, address: c.URL(), path: path, cause: why, err: err}
}

// takeSlot waits for a request's turn. Unless it fails, the slot must be released.
func (c *Client) takeSlot(ctx context.Context, path string, dump bool) (*slot, *Error) {
	sl, ok := c.scheduler.acquire(ctx, c, dump)
	if !ok {
		err := &Error{cluster: c.name, address: c.URL(), path: path, cause: canceled, err: whyEnded(ctx)}
		if err.Is(context.DeadlineExceeded) {
			err.cause = noTimeLeft
		}
		return nil, err
	}
	if err := c.backoff.admit(path); err != nil {
		c.scheduler.release(sl)
		return nil, err
	}
	return sl, nil
}

// width is how many requests this client may have in flight.
func (c *Client) width() int {
	if routing := c.routing.Load(); routing == narrowing || routing == byConnection {
		return 1
	}
	return maxInFlight
}

// fetch waits its turn, then tries each address until one answers.
func (c *Client) fetch(ctx context.Context, path string) ([]byte, *Error) {
	sl, err := c.takeSlot(ctx, path, false)
	if err != nil {
		return nil, err
	}
	defer c.scheduler.release(sl)
	// However many addresses hang, the caller hears within two timeouts.
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	first, n := c.current.Load(), int64(len(c.addresses))
	var failure *Error
	for try := range n {
		i := (first + try) % n
		body, err := c.request(ctx, c.addresses[i], path, requestTimeout)
		if err == nil || !err.serverIsAway() {
			c.current.CompareAndSwap(first, i)
			c.backoff.record(path, err)
			return body, err
		}
		// "Electing a leader" from one says more than "refused" from another.
		if failure == nil || failure.Status == 0 {
			failure = err
		}
		if ctx.Err() != nil {
			if err.cause == timeout {
				c.current.CompareAndSwap(first, (i+1)%n)
			}
			break
		}
	}
	c.backoff.record(path, failure)
	return nil, failure
}

func (c *Client) request(ctx context.Context, a remote.Address, path string, patience time.Duration) ([]byte, *Error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	header := a.Header()
	if c.header != nil {
		maps.Copy(header, c.header())
	}
	began := time.Now()
	body, err := c.exchange(ctx, a.URL(path), header)
	took, outcome := time.Since(began), "ok"
	if err != nil {
		err.cluster, err.address, err.path = c.name, a.Base, path
		if err.cause == timeout && took < tooSlow {
			err.cause = noTimeLeft
		}
		err.redact(a.Secrets(header), c.exceptionText)
		outcome = string(err.cause)
	}
	if c.observe != nil {
		c.observe(outcome, took)
	}
	return body, err
}

func (c *Client) exchange(ctx context.Context, target string, header http.Header) ([]byte, *Error) {
	resp, err := c.http.R().SetContext(ctx).SetHeaderMultiValues(header).Get(target)
	if err != nil {
		// A url.Error would repeat the query, which may hold a token.
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		if errors.Is(err, context.Canceled) && ctx.Err() != nil {
			err = whyEnded(ctx)
		}
		return nil, transportError(err)
	}
	defer resp.RawBody().Close()
	if !resp.IsSuccess() {
		body, _ := io.ReadAll(io.LimitReader(resp.RawBody(), maxErrorBody)) // the status says enough without it
		return nil, statusError(resp.StatusCode(), body)
	}
	if resp.RawResponse.ContentLength > maxBody {
		return nil, &Error{Status: resp.StatusCode(), cause: tooLarge}
	}
	body, err := io.ReadAll(io.LimitReader(resp.RawBody(), maxBody+1))
	why := bodyCause(body)
	switch {
	case ctx.Err() != nil && err != nil:
		return nil, transportError(whyEnded(ctx))
	case err != nil:
		return nil, &Error{Status: resp.StatusCode(), cause: cutShort, err: err}
	case why != "":
		return nil, &Error{Status: resp.StatusCode(), cause: why}
	}
	return body, nil
}
