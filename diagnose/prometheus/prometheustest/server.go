// Package prometheustest is a stand-in for Prometheus. It evaluates no PromQL: it holds the
// aggregates that package prometheus asks for, and knows that package's two queries.
package prometheustest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/common/model"
)

const runningTime = "max:flink_jobmanager_job_runningTime"

// Server is an http.Handler, and an http.RoundTripper that needs no socket.
type Server struct {
	Series   model.Matrix
	Warnings []string
	Queries  atomic.Int64
}

// RoundTrip implements http.RoundTripper.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w.Result(), nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Queries.Add(1)
	millis := func(name string) model.Time {
		seconds, _ := strconv.ParseFloat(r.FormValue(name), 64)
		return model.Time(seconds * 1000)
	}
	query, start, end, step := r.FormValue("query"), millis("start"), millis("end"), millis("step")
	listsRuns, lookback := strings.HasPrefix(query, "count by"), model.Time(time.Minute.Milliseconds())
	if listsRuns {
		lookback = step
	}
	result := model.Matrix{}
	for _, series := range s.Series {
		if !matches(query, series.Metric) || listsRuns && series.Metric["measure"] != runningTime {
			continue
		}
		answer := &model.SampleStream{Metric: series.Metric}
		for at := start; at <= end; at += step {
			i := sort.Search(len(series.Values), func(i int) bool { return series.Values[i].Timestamp > at }) - 1
			if i >= 0 && at-series.Values[i].Timestamp < lookback {
				answer.Values = append(answer.Values, model.SamplePair{Timestamp: at, Value: series.Values[i].Value})
			}
		}
		if len(answer.Values) > 0 {
			result = append(result, answer)
		}
	}
	type data struct {
		Type   model.ValueType `json:"resultType"`
		Result model.Matrix    `json:"result"`
	}
	_ = json.NewEncoder(w).Encode(struct {
		Status   string   `json:"status"`
		Warnings []string `json:"warnings,omitempty"`
		Data     data     `json:"data"`
	}{"success", s.Warnings, data{model.ValMatrix, result}})
}

var matcher = regexp.MustCompile(`[{,](\w+)(=~?)("(?:[^"\\]|\\.)*")`)

func matches(query string, labels model.Metric) bool {
	firstSelector, _, _ := strings.Cut(query, `"measure"`)
	return !slices.ContainsFunc(matcher.FindAllStringSubmatch(firstSelector, -1), func(m []string) bool {
		want, _ := strconv.Unquote(m[3])
		if m[2] == "=" {
			want = regexp.QuoteMeta(want)
		}
		return !regexp.MustCompile("^(?:" + want + ")$").MatchString(string(labels[model.LabelName(m[1])]))
	})
}

// Run is a synthetic deployment of a job whose vertices form a line, the source first.
type Run struct {
	// Labels has job_id, job_name and any others.
	Labels   model.Metric
	From, To time.Time
	// Scrape is the time between two values.
	Scrape   time.Duration
	Vertices []Vertex
	// Rate is in records per second. Lag may be nil.
	Rate, Lag func(time.Time) float64
}

// Vertex is one of a Run.
type Vertex struct {
	ID, Name string
	// Subtasks is how many are scraped, and Cost the busy milliseconds per record.
	Subtasks, Cost func(time.Time) float64
}

// Always is a value that does not change.
func Always(value float64) func(time.Time) float64 { return func(time.Time) float64 { return value } }

// Add makes the run's series.
func (s *Server) Add(r Run) {
	const job, task = "max:flink_jobmanager_job_", "flink_taskmanager_job_task_"
	add := func(measure string, v Vertex, value func(time.Time) float64) {
		series := &model.SampleStream{Metric: maps.Clone(r.Labels)}
		series.Metric["measure"] = model.LabelValue(measure)
		series.Metric["task_id"], series.Metric["task_name"] = model.LabelValue(v.ID), model.LabelValue(v.Name)
		for at := r.From.Add(r.Scrape); !at.After(r.To); at = at.Add(r.Scrape) {
			series.Values = append(series.Values,
				model.SamplePair{Timestamp: model.Time(at.UnixMilli()), Value: model.SampleValue(value(at))})
		}
		s.Series = append(s.Series, series)
	}
	total := func(perSecond func(time.Time) float64) func(time.Time) float64 {
		var sum float64
		return func(at time.Time) float64 {
			sum += perSecond(at) * r.Scrape.Seconds()
			return sum
		}
	}
	add(runningTime, Vertex{}, total(Always(1000)))
	add(job+"numRestarts", Vertex{}, Always(0))
	for i, v := range r.Vertices {
		busy := func(at time.Time) float64 { return min(r.Rate(at)*v.Cost(at), 1000*v.Subtasks(at)) }
		add("count:"+task+"accumulateIdleTimeMs", v, v.Subtasks)
		add("avg:"+task+"accumulateIdleTimeMs", v, func(at time.Time) float64 { return float64(at.UnixMilli()) / 1000 })
		add("sum:"+task+"accumulateBusyTimeMs", v, total(busy))
		add("sum:"+task+"accumulateIdleTimeMs", v, total(func(at time.Time) float64 { return 1000*v.Subtasks(at) - busy(at) }))
		add("sum:"+task+"accumulateBackPressuredTimeMs", v, Always(0))
		add("max:"+task+"busyTimeMsPerSecond", v, func(at time.Time) float64 { return busy(at) / v.Subtasks(at) })
		add("max:"+task+"backPressuredTimeMsPerSecond", v, Always(0))
		add("sum:"+task+"numRecordsIn", v, total(r.Rate))
		add("sum:"+task+"numRecordsOut", v, total(r.Rate))
		if i == 0 {
			add("sum:"+task+"operator_numRecordsOut", v, total(r.Rate))
		}
		if i == 0 && r.Lag != nil {
			add("sum:"+task+"operator_pendingRecords", v, r.Lag)
		}
	}
}
