package flink

import (
	"context"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Jobs lists the cluster's jobs, including recently ended ones.
func (c *Client) Jobs(ctx context.Context) ([]diagnose.Job, error) {
	var overview struct {
		Jobs []struct {
			ID      string `json:"jid"`
			Name    string `json:"name"`
			State   string `json:"state"`
			Started int64  `json:"start-time"`
		} `json:"jobs"`
	}
	if err := c.get(ctx, "/jobs/overview", &overview); err != nil {
		return nil, err
	}
	jobs := make([]diagnose.Job, len(overview.Jobs))
	for i, j := range overview.Jobs {
		jobs[i] = diagnose.Job{ID: j.ID, Name: j.Name, Cluster: c.name, State: j.State, Started: time.UnixMilli(j.Started).UTC()}
	}
	return jobs, nil
}
