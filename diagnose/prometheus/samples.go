package prometheus

import (
	"context"
	"maps"
	"slices"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// FinestStep is as close as samples come. A longer scrape interval spaces them out.
	FinestStep = 15 * time.Second
	// stepsPerQuery keeps a job of 10,000 subtasks within Prometheus' default limit on samples.
	stepsPerQuery = 300
)

// Query says which samples to read.
type Query struct {
	// Job needs its Name, and its ID or Cluster.
	Job diagnose.Job
	// Live, if set, is the job as Flink shows it now. It gives what the reporter leaves out:
	// edges, whole names, checkpoint settings, and how many subtasks there should be.
	Live *diagnose.Snapshot
	diagnose.Period
	Step time.Duration
}

// Samples passes each sample of the job and of its other deployments to each, oldest first. It returns
// what makes the answer partial, in sentences. Prometheus' own failures, and having no samples, are an *Error.
func (c *Client) Samples(ctx context.Context, q Query, each func(*diagnose.Snapshot) error) ([]diagnose.Note, error) {
	runs, partial, err := c.lineage(ctx, q.Job, q.Period)
	if err != nil {
		return partial, err
	}
	ids, end := make([]string, len(runs)), runs[0].seen.To
	for i, r := range runs {
		ids[i] = r.id
		end = slices.MaxFunc([]time.Time{end, r.seen.To}, time.Time.Compare)
	}
	query := c.query(append(equals(runs[0].place), named(q.Job.Name), oneOf("job_id", ids...)))
	step := max(q.Step, FinestStep).Truncate(time.Second)
	// Steps at round times give the same answer whenever it is asked, and suit the caches of Thanos and Mimir.
	from := slices.MaxFunc([]time.Time{q.From, runs[len(runs)-1].seen.From}, time.Time.Compare).Truncate(step)
	end = slices.MinFunc([]time.Time{end, q.To}, time.Time.Compare)

	cur := cursor{Query: q}
	for ; !from.After(end); from = from.Add(stepsPerQuery * step) {
		to := slices.MinFunc([]time.Time{from.Add((stepsPerQuery - 1) * step), end}, time.Time.Compare)
		all, warned, err := c.read(ctx, query, v1.Range{Start: from, End: to, Step: step})
		if err != nil {
			return partial, err
		}
		if len(partial) == 0 {
			partial = warned
		}
		for _, at := range slices.Sorted(maps.Keys(all)) {
			// While two deployments run, the newer one counts.
			i := slices.IndexFunc(ids, func(id string) bool { return all[at][id] != nil && all[at][id].job[running].Known })
			if i < 0 {
				continue
			}
			if s := cur.advance(at.Time().UTC(), ids[i], all[at][ids[i]]); s != nil {
				if err := each(s); err != nil {
					return partial, err
				}
			}
		}
	}
	switch {
	case cur.samples == 0:
		return partial, c.empty(q.Job.Name, q.Period, "")
	case cur.incomplete == cur.samples:
		return partial, c.newError("prometheus.no-tasks", diagnose.Text("job", q.Job.Name))
	case cur.incomplete > 0:
		partial = append(partial, c.note("prometheus.incomplete",
			diagnose.Exact("incomplete", cur.incomplete), diagnose.Exact("samples", cur.samples)))
	}
	return partial, nil
}
