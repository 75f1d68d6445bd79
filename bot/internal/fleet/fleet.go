// Package fleet keeps the current set of Flink clusters, configured and
// discovered, and finds jobs across them.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/discovery"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Options has what the configuration file does not say. The zero value works.
type Options struct {
	Log *slog.Logger
	// Observe is told of every request to Flink; see flink.Options.Observe.
	Observe func(cluster, outcome string, took time.Duration)
	// ExceptionText, if set, overrides that of every cluster.
	ExceptionText redact.Level
	// Transport replaces the HTTP transport to every cluster and to Prometheus, for tests.
	Transport http.RoundTripper
}

// Fleet is the clusters that the bot may call. It is safe for concurrent use.
type Fleet struct {
	options Options
	// reloaded wakes Run.
	reloaded chan struct{}
	listed   func(context.Context, *Cluster, []diagnose.Job)

	mu       sync.RWMutex
	config   *config.Config
	sources  []*source
	clusters map[string]*Cluster
	// prometheus is nil if none is configured.
	prometheus *prometheus.Client
}

// Cluster is one Flink cluster and its client.
type Cluster struct {
	Name   string
	Origin discovery.Origin
	Client *flink.Client

	fleet *Fleet
	// config changes when only its credentials or public URL do, so that the
	// client keeps its connections and what it knows of the cluster.
	config atomic.Pointer[config.Cluster]

	mu sync.Mutex
	// listing is nil unless one is under way.
	listing *listRequest
}

// New returns the fleet of the configured clusters. It sends nothing yet.
func New(c *config.Config, o Options) (*Fleet, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	f := &Fleet{options: o, reloaded: make(chan struct{}, 1)}
	if err := f.configure(c); err != nil {
		return nil, err
	}
	return f, nil
}

// Reload switches to another configuration, or on error changes nothing. Work
// under way keeps the client that it has.
func (f *Fleet) Reload(c *config.Config) error {
	if err := f.configure(c); err != nil {
		return err
	}
	select {
	case f.reloaded <- struct{}{}:
	default:
	}
	return nil
}

func (f *Fleet) configure(c *config.Config) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	sources, err := newSources(c.Discovery, f.sources)
	if err != nil {
		return err
	}
	metrics, err := c.PrometheusClient(f.options.Transport)
	if err != nil {
		return err
	}
	// A reload reads CA files again, which takes a new client.
	reusable := maps.Clone(f.clusters)
	maps.DeleteFunc(reusable, func(_ string, c *Cluster) bool { return c.config.Load().TLS.CA != "" })
	if err := f.assemble(c, sources, reusable); err != nil {
		return err
	}
	f.prometheus = metrics
	return nil
}

// Prometheus returns the client of the configured one, or nil.
func (f *Fleet) Prometheus() *prometheus.Client {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.prometheus
}

// assemble replaces the clusters. Of two with one name, the configured one or
// that of the earlier source is kept. The caller holds the lock.
func (f *Fleet) assemble(c *config.Config, sources []*source, reusable map[string]*Cluster) error {
	var wanted []discovery.Cluster
	for _, configured := range c.Clusters {
		wanted = append(wanted, discovery.Cluster{Cluster: configured})
	}
	for _, s := range sources {
		wanted = append(wanted, s.found...)
	}
	clusters, settings := map[string]*Cluster{}, map[string]*config.Cluster{}
	for _, w := range wanted {
		if clusters[w.Name] != nil {
			continue
		}
		cluster, err := f.connect(w, reusable[w.Name])
		if err != nil {
			return err
		}
		clusters[w.Name], settings[w.Name] = cluster, &w.Cluster
	}
	for name, cluster := range clusters {
		cluster.config.Store(settings[name])
	}
	f.config, f.sources, f.clusters = c, sources, clusters
	return nil
}

// connect returns old if that still leads to the same place.
func (f *Fleet) connect(c discovery.Cluster, old *Cluster) (*Cluster, error) {
	if old != nil {
		was := old.config.Load()
		samePlace := slices.Equal(was.URLs, c.URLs) && was.TLS == c.TLS && old.Origin == c.Origin
		if samePlace && was.ExceptionText == c.ExceptionText && was.ForbidsDumps() == c.ForbidsDumps() {
			return old, nil
		}
	}
	tls, err := c.TLS.Load()
	if err != nil {
		return nil, fmt.Errorf("cluster %s: tls: %w", c.Name, err)
	}
	cluster := &Cluster{Name: c.Name, Origin: c.Origin, fleet: f}
	o := flink.Options{
		Name: c.Name, URLs: c.URLs, TLS: tls, Transport: f.options.Transport,
		ForbidDumps:   c.ForbidsDumps(),
		ExceptionText: cmp.Or(f.options.ExceptionText, c.ExceptionText),
		Header:        func() http.Header { return withCookie(cluster.config.Load().Header(), c.Cookie) },
	}
	if replaced := f.clusters[c.Name]; replaced != nil {
		o.Replaces = replaced.Client
	}
	if observe := f.options.Observe; observe != nil {
		o.Observe = func(outcome string, took time.Duration) { observe(c.Name, outcome, took) }
	}
	cluster.Client, err = flink.New(o)
	if err != nil {
		return nil, fmt.Errorf("cluster %s: %w", c.Name, err)
	}
	return cluster, nil
}

func withCookie(header http.Header, cookie string) http.Header {
	if cookie != "" {
		header.Set("Cookie", strings.Join(append(header.Values("Cookie"), cookie), "; "))
	}
	return header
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
	base, _, _ := strings.Cut(cmp.Or(c.config.Load().PublicURL, c.Client.URL()), "#")
	page := "running"
	if job.Ended() {
		page = "completed"
	}
	return fmt.Sprintf("%s/#/job/%s/%s/overview", strings.TrimRight(base, "/"), page, url.PathEscape(job.ID))
}
