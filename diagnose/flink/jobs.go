package flink

import (
	"context"
	"errors"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Jobs lists the cluster's jobs, including recently ended ones.
func (c *Client) Jobs(ctx context.Context) ([]diagnose.Job, error) {
	const path = "/jobs/overview"
	var overview struct {
		Jobs []struct {
			ID      string `json:"jid"`
			Name    string `json:"name"`
			State   string `json:"state"`
			Started int64  `json:"start-time"`
		} `json:"jobs"`
	}
	if err := c.get(ctx, path, &overview); err != nil {
		// Every Flink has this endpoint.
		if e, ok := errors.AsType[*Error](err); ok && e.cause == notFound {
			e.cause = notFlink
		}
		return nil, err
	}
	// Some other service's JSON must not read as a cluster with no jobs.
	if overview.Jobs == nil {
		return nil, c.unusable(path, notFlink, nil)
	}
	jobs := make([]diagnose.Job, len(overview.Jobs))
	for i, j := range overview.Jobs {
		if j.ID == "" || j.State == "" {
			return nil, c.unusable(path, unexpected, nil)
		}
		jobs[i] = diagnose.Job{ID: j.ID, Name: redact.Secrets(j.Name), Cluster: c.name, State: j.State}
		if j.Started > 0 {
			jobs[i].Started = time.UnixMilli(j.Started).UTC()
		}
	}
	return jobs, nil
}
