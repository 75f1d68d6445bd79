package bot

import (
	"context"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Target is a job together with what it takes to diagnose it.
type Target struct {
	Job      diagnose.Job
	Client   *flink.Client
	Settings diagnose.Settings
	// Language and Font are the configuration's.
	Language, Font string
}

// Clusters says where to look for a job.
type Clusters struct {
	// ConfigPath is a configuration file, and FlinkURL one more cluster. Either may be empty.
	ConfigPath, FlinkURL string
	// ExceptionText, if set, overrides that of the configuration.
	ExceptionText redact.Level
}

// FindJob resolves query, as flink.Resolve does, among the clusters. The error
// wraps a *flink.ResolveError if any cluster answered, and a *flink.Error for
// each that did not.
func FindJob(ctx context.Context, in Clusters, query string) (*Target, error) {
	cfg, err := config.Load(in.ConfigPath, in.FlinkURL)
	if err != nil {
		return nil, err
	}
	clusters, err := fleet.New(cfg, fleet.Options{ExceptionText: in.ExceptionText})
	if err != nil {
		return nil, err
	}
	_ = clusters.Discover(ctx) // Resolve names a failed source if the job is not found without it
	job, err := clusters.Resolve(ctx, query, nil)
	if err != nil {
		return nil, err
	}
	return &Target{
		Job: job, Client: clusters.Cluster(job.Cluster).Client, Settings: cfg.SettingsFor(job),
		Language: cfg.Language, Font: cfg.Font,
	}, nil
}
