// Package flink reads Flink's REST API, with GET requests only, and fills a
// diagnose.Snapshot.
package flink

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"
)

// Options says how to reach one cluster.
type Options struct {
	// Name is what reports call the cluster.
	Name string
	// URLs are the JobManager's addresses; several for high availability.
	URLs    []string
	Header  func() http.Header
	TLS     *tls.Config
	Observe func(outcome string, took time.Duration)
	// Transport replaces the HTTP transport, for recording and tests.
	Transport http.RoundTripper
}

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	name string
	base string
	http *resty.Client
}

// New returns a client for the cluster. It sends nothing yet.
func New(o Options) (*Client, error) {
	c := &Client{name: o.Name, base: strings.TrimRight(o.URLs[0], "/"), http: resty.New()}
	if o.Transport != nil {
		c.http.SetTransport(o.Transport)
	}
	return c, nil
}

// get decodes the JSON at path, which is already escaped and may have a query.
func (c *Client) get(ctx context.Context, path string, out any) error {
	resp, err := c.http.R().SetContext(ctx).Get(c.base + path)
	if err != nil {
		return err
	}
	if resp.IsError() {
		return &Error{Status: resp.StatusCode(), err: fmt.Errorf("GET %s: %s", path, resp.Status())}
	}
	return json.Unmarshal(resp.Body(), out)
}

// URL returns the address in use.
func (c *Client) URL() string { return c.base }
