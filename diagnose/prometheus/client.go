// Package prometheus reads what Flink's Prometheus reporter has left in Prometheus,
// or in a server with the same query API, and fills light Snapshots like a sweep's.
package prometheus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/remote"
)

const (
	maxInFlight  = 4
	queryTimeout = 30 * time.Second
	maxAnswer    = 64 << 20
)

// Options says how to reach Prometheus.
type Options struct {
	// URL may have a path prefix, and a user name and password.
	URL string
	// Header, if set, gives the headers of each request. They never appear in an error.
	Header func() http.Header
	// TLS, if set, has a private CA or a client certificate.
	TLS *tls.Config
	// Labels must be on every series that is read.
	Labels map[string]string
	// ClusterLabel is the label that has a cluster's name; may be empty.
	ClusterLabel string
	// Transport replaces the HTTP transport, for tests.
	Transport http.RoundTripper
}

// Client sends only queries, four at a time at most. It is safe for concurrent use.
type Client struct {
	options Options
	address remote.Address
	api     v1.API
	slots   chan struct{}
}

// New returns a client. It sends nothing yet.
func New(o Options) (*Client, error) {
	address, err := remote.Parse(o.URL, "http://prometheus.example.com:9090")
	if err != nil {
		return nil, err
	}
	for name := range o.Labels {
		if !model.LegacyValidation.IsValidLabelName(name) {
			return nil, fmt.Errorf("%q is not a label's name; use letters, digits and _", name)
		}
	}
	if o.Transport == nil {
		o.Transport = &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: o.TLS,
			MaxIdleConnsPerHost: maxInFlight, IdleConnTimeout: 30 * time.Second,
		}
	}
	c := &Client{options: o, address: address, slots: make(chan struct{}, maxInFlight)}
	client, err := api.NewClient(api.Config{
		Address: address.URL(""), Client: &http.Client{Transport: transport{c}, CheckRedirect: remote.StayOnOrigin},
	})
	c.api = v1.NewAPI(client)
	return c, err
}

// URL returns the address, without credentials.
func (c *Client) URL() string { return c.address.Base }

func (c *Client) header() http.Header {
	header := c.address.Header()
	if c.options.Header != nil {
		maps.Copy(header, c.options.Header())
	}
	return header
}

// transport adds the credentials to a request, and bounds its answer.
type transport struct{ *Client }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	maps.Copy(r.Header, t.header())
	answer, err := t.options.Transport.RoundTrip(r)
	if err == nil {
		answer.Body = http.MaxBytesReader(nil, answer.Body, maxAnswer)
	}
	return answer, err
}

// queryRange also returns the server's warnings, with which Thanos and Mimir say that an answer is partial.
func (c *Client) queryRange(ctx context.Context, query string, r v1.Range) (model.Matrix, []diagnose.Note, error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, nil, c.failure(ctx.Err())
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	value, warnings, _, err := c.api.QueryRange(ctx, query, r)
	if err != nil {
		return nil, nil, c.failure(err)
	}
	matrix, ok := value.(model.Matrix)
	if !ok {
		return nil, nil, c.newError("prometheus.not-prometheus")
	}
	var partial []diagnose.Note
	if len(warnings) > 0 {
		partial = append(partial, c.note("prometheus.partial", c.detail(warnings[0])))
	}
	return matrix, partial, nil
}

// failure words the error of a query.
func (c *Client) failure(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // A url.Error would repeat the query, which may hold a token.
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, redirected := errors.AsType[*remote.RedirectError](err)
	answer, answered := errors.AsType[*v1.Error](err)
	switch {
	case tooLarge:
		return c.newError("prometheus.too-large", diagnose.Bytes("limit", int64(maxAnswer)))
	case redirected:
		return c.newError("prometheus.redirected", c.detail(err.Error()))
	case errors.Is(err, context.DeadlineExceeded):
		return c.newError("prometheus.timeout")
	case !answered:
		return c.newError("prometheus.unreachable", c.detail(err.Error()))
	case answer.Type == v1.ErrBadResponse, answer.Msg == clientError(http.StatusNotFound):
		return c.newError("prometheus.not-prometheus")
	case answer.Msg == clientError(http.StatusUnauthorized), answer.Msg == clientError(http.StatusForbidden):
		return c.newError("prometheus.unauthorized")
	}
	return c.newError("prometheus.failed", c.detail(answer.Msg))
}

// clientError is how the library reports a status, of which it keeps no other trace.
func clientError(status int) string { return fmt.Sprint("client error: ", status) }
