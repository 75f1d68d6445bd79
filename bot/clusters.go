package bot

import (
	"context"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Target is a job together with what it takes to diagnose it.
type Target struct {
	Job      diagnose.Job
	Client   *flink.Client
	Settings diagnose.Settings
	// Prometheus is nil if none is configured.
	Prometheus *prometheus.Client
}

// Collect reads the job from Flink, and the trend of its lag from Prometheus.
func (t *Target) Collect(ctx context.Context, o flink.CollectOptions) (*diagnose.Snapshot, error) {
	s, err := t.Client.Collect(ctx, t.Job.ID, o)
	if err == nil {
		t.Prometheus.AddLagTrends(ctx, s)
	}
	return s, err
}

// Clusters says where to look for a job.
type Clusters struct {
	// ConfigPath is a configuration file, and FlinkURL one more cluster. Either may be empty.
	ConfigPath, FlinkURL string
	// ExceptionText, if set, overrides that of the configuration.
	ExceptionText redact.Level
}

// Fleet is the clusters of one command.
type Fleet struct {
	config   *config.Config
	clusters *fleet.Fleet
}

// Listing is the jobs of the clusters that answered, and why the others did not.
type Listing = fleet.Listing

// Open reads the configuration. It asks no cluster yet.
func Open(in Clusters) (*Fleet, error) {
	cfg, err := config.Load(in.ConfigPath, in.FlinkURL)
	if err != nil {
		return nil, err
	}
	clusters, err := fleet.New(cfg, fleet.Options{ExceptionText: in.ExceptionText})
	return &Fleet{cfg, clusters}, err
}

// Language is the configuration's.
func (f *Fleet) Language() string { return f.config.Language }

// Font is the configuration's.
func (f *Fleet) Font() string { return f.config.Font }

// Settings returns the rule settings for a job.
func (f *Fleet) Settings(job diagnose.Job) diagnose.Settings { return f.config.SettingsFor(job) }

// Jobs lists the jobs of every cluster.
func (f *Fleet) Jobs(ctx context.Context) Listing {
	_ = f.clusters.Discover(ctx) // the listing names a failed source
	return f.clusters.Jobs(ctx, nil)
}

// Find resolves query, as flink.Resolve does, among the clusters. The error
// wraps a *flink.ResolveError if any cluster answered, and a *flink.Error for
// each that did not.
func (f *Fleet) Find(ctx context.Context, query string) (*Target, error) {
	_ = f.clusters.Discover(ctx) // Resolve names a failed source if the job is not found without it
	job, err := f.clusters.Resolve(ctx, query, nil)
	if err != nil {
		return nil, err
	}
	return f.Target(job), nil
}

// Target is for a job that Jobs has just listed.
func (f *Fleet) Target(job diagnose.Job) *Target {
	return &Target{
		Job: job, Client: f.clusters.Cluster(job.Cluster).Client, Settings: f.Settings(job),
		Prometheus: f.clusters.Prometheus(),
	}
}

// FindJob opens the clusters and finds one job in them.
func FindJob(ctx context.Context, in Clusters, query string) (*Target, error) {
	clusters, err := Open(in)
	if err != nil {
		return nil, err
	}
	return clusters.Find(ctx, query)
}
