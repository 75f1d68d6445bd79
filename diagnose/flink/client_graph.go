package flink

import (
	"context"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Graph returns a job's vertices and their operators, without measurements. A
// job that is still initializing has none.
func (c *Client) Graph(ctx context.Context, jobID string) ([]diagnose.Vertex, error) {
	job := new(jobDetail)
	if err := c.get(ctx, jobPath(jobID), job); err != nil {
		return nil, err
	}
	var vertices []diagnose.Vertex
	for _, v := range newSampledRun(job, c.exceptionText).vertices {
		vertices = append(vertices, v.described)
	}
	return vertices, nil
}
