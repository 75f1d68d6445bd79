package flink

import (
	"context"
	"strings"
	"time"
)

// About is what a cluster can offer a diagnosis.
type About struct {
	Version     string
	FlameGraphs bool
	// MetricRefresh is how often the JobManager renews its metrics; 0 if never.
	MetricRefresh time.Duration
}

// About reads the cluster's version and settings.
func (c *Client) About(ctx context.Context) (About, error) {
	var overview struct {
		Version string `json:"flink-version"`
	}
	if err := c.get(ctx, "/overview", &overview); err != nil {
		return About{}, err
	}
	var listed []struct{ Key, Value string }
	if err := c.get(ctx, "/jobmanager/config", &listed); err != nil {
		return About{}, err
	}
	settings := map[string]string{}
	for _, s := range listed {
		settings[s.Key] = s.Value
	}
	return About{
		Version:       overview.Version,
		FlameGraphs:   strings.EqualFold(settings["rest.flamegraph.enabled"], "true"),
		MetricRefresh: refreshInterval(settings),
	}, nil
}
