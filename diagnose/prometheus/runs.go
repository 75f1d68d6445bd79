package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
	"github.com/flink-bp/flink-bp/diagnose/spelling"
)

const (
	// runSteps is how finely the start and end of a run are looked for.
	runSteps = 1000
	// handover is how long two deployments of one job may run side by side.
	handover = 15 * time.Minute
)

// run is one job id in one place, and roughly when Prometheus saw it.
type run struct {
	id, name string
	// place has the labels that tell clusters apart. Ids repeat across clusters with high availability.
	place map[string]string
	seen  diagnose.Period
}

// runs lists those that fit the matchers, with the step to which their times are good.
func (c *Client) runs(ctx context.Context, in diagnose.Period, matchers ...string) ([]run, time.Duration, []diagnose.Note, error) {
	step := max(in.To.Sub(in.From)/runSteps, time.Minute).Truncate(time.Second)
	places := []string{"namespace"}
	if label := c.options.ClusterLabel; model.LegacyValidation.IsValidLabelName(label) {
		places = append(places, label)
	}
	query := fmt.Sprintf("count by (job_id, job_name, %s) (count_over_time(%s[%ds]))",
		strings.Join(places, ", "), c.selector(ofJob+metrics[running].name, matchers...), int(step.Seconds()))
	matrix, partial, err := c.queryRange(ctx, query, v1.Range{Start: in.From, End: in.To.Add(step), Step: step})
	var runs []run
	for _, series := range matrix {
		if len(series.Values) == 0 {
			continue
		}
		r := run{id: string(series.Metric["job_id"]), name: string(series.Metric["job_name"]), place: map[string]string{}}
		for _, label := range places {
			r.place[label] = string(series.Metric[model.LabelName(label)])
		}
		r.seen = diagnose.Period{
			From: series.Values[0].Timestamp.Time().Add(-step), To: series.Values[len(series.Values)-1].Timestamp.Time(),
		}
		runs = append(runs, r)
	}
	slices.SortFunc(runs, func(a, b run) int {
		return cmp.Or(b.seen.To.Compare(a.seen.To), b.seen.From.Compare(a.seen.From), cmp.Compare(a.id, b.id))
	})
	return runs, step, partial, err
}

func named(name string) string { return oneOf("job_name", name, Filtered(name)) }

// onCluster keeps the runs whose label names the cluster, if any does. It need not: the label may be Kubernetes'.
func (c *Client) onCluster(runs []run, cluster string) []run {
	own := list.Filter(runs, func(r run) bool { return r.place[c.options.ClusterLabel] == cluster })
	if cluster == "" || len(own) == 0 {
		return runs
	}
	return own
}

// rivals reports whether two runs are different jobs: in two places, or side by side for long.
func rivals(a, b run, step time.Duration) bool {
	earlierEnd, laterStart := min(a.seen.To.UnixMilli(), b.seen.To.UnixMilli()), max(a.seen.From.UnixMilli(), b.seen.From.UnixMilli())
	together := time.Duration(earlierEnd-laterStart) * time.Millisecond
	// Of two that end together, neither has replaced the other.
	endTogether := a.seen.To.Equal(b.seen.To) && together > 2*step
	return !maps.Equal(a.place, b.place) || together > handover+2*step || endTogether
}

var jobID = regexp.MustCompile(`^[0-9a-f]{6,32}$`)

// Find returns the job that ran in a period under a name, cluster/name, an id or the start of one.
// Its Name is as it was asked for, or else as the label has it.
func (c *Client) Find(ctx context.Context, query string, in diagnose.Period) (diagnose.Job, error) {
	query = strings.TrimSpace(query)
	all, step, _, err := c.runs(ctx, in)
	if err != nil {
		return diagnose.Job{}, err
	}
	name := query
	hasName := func(r run) bool { return strings.EqualFold(r.name, name) || strings.EqualFold(r.name, Filtered(name)) }
	found := list.Filter(all, hasName)
	if cluster, rest, ok := strings.Cut(query, "/"); ok && len(found) == 0 {
		name = rest
		found = list.Filter(all, func(r run) bool {
			labelled := r.place[c.options.ClusterLabel]
			return hasName(r) && (labelled == cluster || labelled == "")
		})
	}
	if id := strings.ToLower(name); len(found) == 0 && jobID.MatchString(id) {
		found = list.Filter(all, func(r run) bool { return strings.HasPrefix(r.id, id) })
	}
	if len(found) == 0 {
		var names []string
		for _, r := range all {
			names = append(names, r.name)
		}
		nearest := spelling.Nearest(names, 1, 0.5, func(label string) float64 { return spelling.Difference(Filtered(name), label) })
		return diagnose.Job{}, c.empty(query, in, strings.Join(nearest, ""))
	}
	latest := found[0]
	if slices.ContainsFunc(found[1:], func(r run) bool { return rivals(latest, r, step) }) {
		return diagnose.Job{}, c.ambiguous(query, found)
	}
	if latest.name != Filtered(name) {
		name = latest.name
	}
	return diagnose.Job{ID: latest.id, Name: name, Cluster: latest.place[c.options.ClusterLabel]}, nil
}

// lineage returns the job's run and the others that it replaced or was replaced by, newest first. A run that
// could be another job's is left out: the reporter's filter gives one label to many names.
func (c *Client) lineage(ctx context.Context, job diagnose.Job, in diagnose.Period) ([]run, []diagnose.Note, error) {
	// The job's own run shows where to look, and may be later than the period.
	search := in
	if job.Started.After(in.To) {
		search.To = job.Started.Add(handover)
	}
	all, step, partial, err := c.runs(ctx, search, named(job.Name))
	if err != nil {
		return nil, nil, err
	}
	own := c.onCluster(list.Filter(all, func(r run) bool { return r.id == job.ID }), job.Cluster)
	if len(own) == 0 {
		// Only the cluster's label can tell that a run under another id is this job's.
		own = list.Filter(all, func(r run) bool { return job.Cluster != "" && r.place[c.options.ClusterLabel] == job.Cluster })
		own = list.Filter(own, func(r run) bool { return r.id == own[0].id || rivals(own[0], r, step) })
	}
	switch {
	case len(own) == 0:
		return nil, partial, c.empty(job.Name, in, "")
	case len(own) > 1:
		return nil, partial, c.ambiguous(job.Name, own)
	}
	others := list.Filter(all, func(r run) bool { return r.id != own[0].id && !rivals(own[0], r, step) })
	runs := list.Filter(all, func(r run) bool {
		clear := !slices.ContainsFunc(others, func(o run) bool { return o.id != r.id && rivals(r, o, step) })
		return maps.Equal(r.place, own[0].place) && r.seen.Distance(in) == 0 &&
			(r.id == own[0].id || clear && !rivals(own[0], r, step))
	})
	if len(runs) == 0 {
		return nil, partial, c.empty(job.Name, in, "")
	}
	slices.SortStableFunc(runs, func(a, b run) int { return b.seen.From.Compare(a.seen.From) })
	return runs, partial, nil
}

func (c *Client) empty(job string, in diagnose.Period, nearest string) *Error {
	return c.newError("prometheus.empty", diagnose.Text("job", job), diagnose.Time("from", in.From), diagnose.Time("to", in.To),
		diagnose.Text("nearest", nearest))
}

func (c *Client) ambiguous(job string, runs []run) *Error {
	const most = 5
	var each []string
	for _, r := range runs[:min(len(runs), most)] {
		set := maps.Clone(r.place)
		maps.DeleteFunc(set, func(_, value string) bool { return value == "" })
		each = append(each, strings.Join(append([]string{r.id}, equals(set)...), " "))
	}
	return c.newError("prometheus.ambiguous", diagnose.Text("job", job), diagnose.Text("runs", strings.Join(each, "; ")))
}

// CountJobs returns how many jobs Prometheus has seen in the last minutes.
func (c *Client) CountJobs(ctx context.Context, now time.Time) (int, []diagnose.Note, error) {
	runs, _, partial, err := c.runs(ctx, diagnose.Period{From: now.Add(-5 * time.Minute), To: now})
	return len(runs), partial, err
}
