// Package fleet keeps the current set of Flink clusters, configured and
// discovered, and finds jobs across them.
package fleet

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// Options has what the configuration file does not say. The zero value works.
type Options struct {
	Log *slog.Logger
	// Observe is told of every request to Flink; see flink.Options.Observe.
	Observe func(cluster, outcome string, took time.Duration)
	// Transport replaces the HTTP transport to every cluster, for tests.
	Transport http.RoundTripper
}

// Fleet is the clusters that the bot may call. It is safe for concurrent use.
type Fleet struct {
	options Options

	mu       sync.RWMutex
	clusters map[string]*Cluster
}

// Cluster is one Flink cluster and its client.
type Cluster struct {
	Name   string
	Client *flink.Client

	config  config.Cluster
	listing singleflight.Group
}

// New returns the fleet of the configured clusters. It sends nothing yet.
func New(c *config.Config, o Options) (*Fleet, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	f := &Fleet{options: o}
	if err := f.Reload(c); err != nil {
		return nil, err
	}
	return f, nil
}

// Reload switches to another configuration, or on error changes nothing. Work
// under way keeps the client that it has.
func (f *Fleet) Reload(c *config.Config) error {
	clusters := map[string]*Cluster{}
	for _, cc := range c.Clusters {
		cluster, err := f.connect(cc)
		if err != nil {
			return err
		}
		clusters[cc.Name] = cluster
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clusters = clusters
	return nil
}

func (f *Fleet) connect(c config.Cluster) (*Cluster, error) {
	tls, err := c.TLS.Load()
	if err != nil {
		return nil, fmt.Errorf("cluster %s: tls: %w", c.Name, err)
	}
	o := flink.Options{Name: c.Name, URLs: c.URLs, Header: c.Header, TLS: tls, Transport: f.options.Transport}
	if observe := f.options.Observe; observe != nil {
		o.Observe = func(outcome string, took time.Duration) { observe(c.Name, outcome, took) }
	}
	client, err := flink.New(o)
	if err != nil {
		return nil, fmt.Errorf("cluster %s: %w", c.Name, err)
	}
	return &Cluster{Name: c.Name, Client: client, config: c}, nil
}

// Clusters returns the current clusters, sorted by name.
func (f *Fleet) Clusters() []*Cluster {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.SortedFunc(maps.Values(f.clusters), func(a, b *Cluster) int { return cmp.Compare(a.Name, b.Name) })
}

// Cluster returns the cluster of that name, or nil if there is none any more.
func (f *Fleet) Cluster(name string) *Cluster {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.clusters[name]
}

// JobURL returns the job's page in Flink's web UI, without credentials. It is
// empty if the job's cluster is gone.
func (f *Fleet) JobURL(job diagnose.Job) string {
	c := f.Cluster(job.Cluster)
	if c == nil {
		return ""
	}
	base, _, _ := strings.Cut(cmp.Or(c.config.PublicURL, c.Client.URL()), "#")
	page := "running"
	if job.Ended() {
		page = "completed"
	}
	return fmt.Sprintf("%s/#/job/%s/%s/overview", strings.TrimRight(base, "/"), page, url.PathEscape(job.ID))
}
