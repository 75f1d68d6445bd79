package prometheus

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/flink-bp/flink-bp/diagnose"
)

// A measure is one aggregate of one of Flink's metrics.
type measure int

// Counters are read as they stand, and not through rate(), which would need the scrape interval.
const (
	running measure = iota
	restarts
	completed
	failed
	checkpointMillis
	checkpointBytes
	inFlightBytes

	subtasks
	// scraped is when the subtasks were, in epoch seconds.
	scraped
	busyTotal
	idleTotal
	backpressuredTotal
	recordsIn
	recordsOut
	peakBusy
	peakBackpressured
	peakRate
	meanRate

	sourceRecords
	sourcePeakRate
	sourceMeanRate
	pending

	measures
)

// The scopes of Flink's metrics, as its reporter spells them.
const (
	ofJob      = "flink_jobmanager_job_"
	ofTask     = "flink_taskmanager_job_task_"
	ofOperator = "flink_taskmanager_job_task_operator_"
)

type metric struct{ aggregate, scope, name string }

func (m metric) label() string { return m.aggregate + ":" + m.scope + m.name }

var metrics = [measures]metric{
	running:          {"max", ofJob, "runningTime"},
	restarts:         {"max", ofJob, "numRestarts"},
	completed:        {"max", ofJob, "numberOfCompletedCheckpoints"},
	failed:           {"max", ofJob, "numberOfFailedCheckpoints"},
	checkpointMillis: {"max", ofJob, "lastCheckpointDuration"},
	checkpointBytes:  {"max", ofJob, "lastCheckpointFullSize"},
	inFlightBytes:    {"max", ofJob, "lastCheckpointPersistedData"},

	subtasks:           {"count", ofTask, "accumulateIdleTimeMs"},
	scraped:            {"avg", ofTask, "accumulateIdleTimeMs"},
	busyTotal:          {"sum", ofTask, "accumulateBusyTimeMs"},
	idleTotal:          {"sum", ofTask, "accumulateIdleTimeMs"},
	backpressuredTotal: {"sum", ofTask, "accumulateBackPressuredTimeMs"},
	recordsIn:          {"sum", ofTask, "numRecordsIn"},
	recordsOut:         {"sum", ofTask, "numRecordsOut"},
	peakBusy:           {"max", ofTask, "busyTimeMsPerSecond"},
	peakBackpressured:  {"max", ofTask, "backPressuredTimeMsPerSecond"},
	peakRate:           {"max", ofTask, "numRecordsInPerSecond"},
	meanRate:           {"avg", ofTask, "numRecordsInPerSecond"},

	sourceRecords:  {"sum", ofOperator, "numRecordsOut"},
	sourcePeakRate: {"max", ofOperator, "numRecordsOutPerSecond"},
	sourceMeanRate: {"avg", ofOperator, "numRecordsOutPerSecond"},
	pending:        {"sum", ofOperator, "pendingRecords"},
}

// values has a Reading for each measure of a job, or of a vertex.
type values [measures]diagnose.Reading

// reading is what Prometheus held of one run at one time.
type reading struct {
	job      values
	vertices map[task]*values
}

// scrapedAt is when the values of a step were read from Flink, which is up to a scrape interval before it.
func (r *reading) scrapedAt(step time.Time) time.Time {
	var latest float64
	for _, v := range r.vertices {
		latest = max(latest, v[scraped].Value)
	}
	if latest == 0 {
		return step
	}
	return time.UnixMilli(min(int64(latest*1000), step.UnixMilli())).UTC()
}

type task struct{ id, name string }

// query asks for every measure at once, each with a label that says which it is.
func (c *Client) query(matchers []string) string {
	var parts []string
	for i, m := range metrics {
		own := matchers
		if m.scope == ofOperator {
			own = append([]string{`operator_name=~"Source:.*"`}, matchers...)
		}
		series := c.selector(m.scope+m.name, own...)
		if measure(i) == scraped {
			series = "timestamp(" + series + ")"
		}
		// The inner max counts a subtask once, however many servers have scraped it.
		parts = append(parts, fmt.Sprintf(`label_replace(%s by (job_id, task_id, task_name) `+
			`(max by (job_id, task_id, task_name, subtask_index, operator_id) (%s)), "measure", %q, "", "")`,
			m.aggregate, series, m.label()))
	}
	return strings.Join(parts, " or ")
}

// readings are by time, and then by job id.
type readings map[model.Time]map[string]*reading

func (c *Client) read(ctx context.Context, query string, r v1.Range) (readings, []diagnose.Note, error) {
	matrix, partial, err := c.queryRange(ctx, query, r)
	all := readings{}
	for _, series := range matrix {
		m := measure(slices.IndexFunc(metrics[:], func(m metric) bool { return m.label() == string(series.Metric["measure"]) }))
		if m < 0 {
			continue
		}
		id, t := string(series.Metric["job_id"]), task{string(series.Metric["task_id"]), string(series.Metric["task_name"])}
		for _, point := range series.Values {
			all.of(point.Timestamp, id).set(m, t, diagnose.Measured(float64(point.Value)))
		}
	}
	return all, partial, err
}

func (all readings) of(at model.Time, id string) *reading {
	if all[at] == nil {
		all[at] = map[string]*reading{}
	}
	if all[at][id] == nil {
		all[at][id] = &reading{vertices: map[task]*values{}}
	}
	return all[at][id]
}

func (r *reading) set(m measure, t task, value diagnose.Reading) {
	if metrics[m].scope == ofJob {
		r.job[m] = value
		return
	}
	if r.vertices[t] == nil {
		r.vertices[t] = new(values)
	}
	r.vertices[t][m] = value
}
