package flink

import (
	"context"
	"net/url"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Flink answers 404 to a request line over 4096 bytes. The rest is left for the
// path, a proxy's prefix and the other parameters.
const maxQueryBytes = 3500

func jobPath(jobID string) string { return "/jobs/" + url.PathEscape(jobID) }

func vertexPath(jobID, vertexID string) string {
	return jobPath(jobID) + "/vertices/" + url.PathEscape(vertexID)
}

func taskManagerPath(id string) string { return "/taskmanagers/" + url.PathEscape(id) }

// metricNames lists the metrics that the endpoint at path has.
func (c *Client) metricNames(ctx context.Context, path string) (map[string]bool, error) {
	var listed []metric
	if err := c.get(ctx, path, &listed); err != nil {
		return nil, err
	}
	names := make(map[string]bool, len(listed))
	for _, m := range listed {
		names[m.ID] = true
	}
	return names, nil
}

// metricValues reads the named metrics, in as many requests as their length
// needs. An aggregating endpoint answers nothing if one name is unknown to it.
func (c *Client) metricValues(ctx context.Context, path string, names []string) (map[string]metric, error) {
	queries := batchNames(names)
	answers := make([][]metric, len(queries))
	var round errgroup.Group
	round.SetLimit(maxInFlight)
	for i, query := range queries {
		round.Go(func() error { return c.get(ctx, path+"?get="+query, &answers[i]) })
	}
	if err := round.Wait(); err != nil {
		return nil, err
	}
	values := make(map[string]metric, len(names))
	for _, answer := range answers {
		for _, m := range answer {
			values[m.ID] = m
		}
	}
	return values, nil
}

func batchNames(names []string) (queries []string) {
	var query strings.Builder
	for _, name := range names {
		escaped := url.QueryEscape(name)
		if query.Len() > 0 && query.Len()+len(escaped) >= maxQueryBytes {
			queries = append(queries, query.String())
			query.Reset()
		}
		if query.Len() > 0 {
			query.WriteByte(',')
		}
		query.WriteString(escaped)
	}
	if query.Len() > 0 {
		queries = append(queries, query.String())
	}
	return queries
}

var metricNameFilter = strings.NewReplacer(" ", "_", ",", "_", ".", "_", ":", "_")

// operatorScope returns the prefix of an operator's metrics among the listed
// names, or "" if it has none. Flink cuts operator names to 80 characters, and
// from 2.2 on keeps a sink's suffix when it does.
func operatorScope(operator string, listed map[string]bool) string {
	const longest = 80
	candidates := []string{operator}
	if runes := []rune(operator); len(runes) > longest {
		candidates = append(candidates, string(runes[:longest]))
		for _, suffix := range []string{": Writer", ": Committer"} {
			candidates = append(candidates, string(runes[:longest-len(suffix)])+suffix)
		}
	}
	for _, name := range candidates {
		if scope := metricNameFilter.Replace(name) + "."; listed[scope+"numRecordsIn"] {
			return scope
		}
	}
	return ""
}
