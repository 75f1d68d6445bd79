package flink

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
)

// The JobManager pulls metrics only when asked, at most once an interval, and
// answers from its old copy meanwhile. So a fresh reading means: ask, wait for
// the TaskManagers' answers to arrive, ask again.
const (
	defaultRefreshInterval = 10 * time.Second
	refreshIntervalKey     = "metrics.fetcher.update-interval"

	longestPoll = 100 * time.Millisecond
	// maxPolls gives the TaskManagers about four seconds to answer.
	maxPolls = 40
	// A refresh this old has arrived, whether or not we saw the values change.
	settledMillis = 1000
)

// refresh is the job's details as of one refresh of the metrics.
type refresh struct {
	job *jobDetail
	// began is on the JobManager's clock; 0 if it has no metrics for the job.
	began int64
}

// probe asks for the job's details, which also starts a refresh if one is due.
func (c *Client) probe(ctx context.Context, jobID string) (refresh, error) {
	job, err := c.details(ctx, jobID)
	if err != nil {
		return refresh{job: job}, err
	}
	return refresh{job, c.refreshBegan(ctx, job)}, nil
}

// probeAgain is probe in one round, for a job whose vertices are known.
func (c *Client) probeAgain(ctx context.Context, known *jobDetail) (r refresh, err error) {
	var beside sync.WaitGroup
	beside.Go(func() { r.began = c.refreshBegan(ctx, known) })
	r.job, err = c.details(ctx, known.ID)
	beside.Wait()
	return r, err
}

func (c *Client) details(ctx context.Context, jobID string) (*jobDetail, error) {
	job := new(jobDetail)
	if err := c.get(ctx, jobPath(jobID), job); err != nil {
		return job, err
	}
	job.came = time.Now()
	if job.ID == "" || job.State == "" {
		return job, c.unusable(jobPath(jobID), unexpected, nil)
	}
	return job, nil
}

// refreshBegan returns when the last refresh of the job's metrics began, or 0. Only
// the backpressure endpoint tells, and the smallest vertex has the shortest answer.
func (c *Client) refreshBegan(ctx context.Context, job *jobDetail) int64 {
	var smallest *vertexDetail
	for i, v := range job.Vertices {
		if v.Status == "RUNNING" && (smallest == nil || v.Parallelism < smallest.Parallelism) {
			smallest = &job.Vertices[i]
		}
	}
	var answer backpressureDetail
	if smallest == nil || c.get(ctx, vertexPath(job.ID, smallest.ID)+"/backpressure", &answer) != nil {
		return 0
	}
	return answer.RefreshBegan
}

// awaitRefresh polls until metrics newer than those of old have all arrived, or
// it is clear that they will not. With reuse, a settled refresh that someone
// else started will do.
func (c *Client) awaitRefresh(ctx context.Context, old refresh, interval time.Duration, reuse bool) (refresh, error) {
	last, asked := old, time.Now()
	for range maxPolls {
		if !last.job.measurable() {
			break
		}
		settled := last.began > 0 && last.job.Now-last.began >= settledMillis
		if last.job.complete() && settled && (reuse || last.began > old.began && !last.job.hasClocks()) {
			break
		}
		if err := ctxtime.Sleep(ctx, min(interval/100, longestPoll)-time.Since(asked)); err != nil {
			return last, err
		}
		asked = time.Now()
		next, err := c.probeAgain(ctx, last.job)
		if err != nil {
			return last, err
		}
		// TaskManagers answer one by one: wait until the values stop changing.
		arrived := next.job.complete() && next.job.advancedSince(old.job) && next.job.sameCounters(last.job)
		last = next
		if arrived {
			break
		}
	}
	return last, nil
}

// untilNext is how long it is until a request would start another refresh.
func (r refresh) untilNext(interval time.Duration) time.Duration {
	if r.began == 0 {
		return interval
	}
	return interval - time.Duration(r.job.Now-r.began)*time.Millisecond
}

// measurable reports whether the job has tasks that could report metrics.
func (j *jobDetail) measurable() bool {
	return j.State == "RUNNING" && slices.ContainsFunc(j.Vertices, func(v vertexDetail) bool {
		return v.Status == "RUNNING"
	})
}

func (j *jobDetail) complete() bool {
	return !slices.ContainsFunc(j.Vertices, func(v vertexDetail) bool {
		return v.Status == "RUNNING" && !v.Counters.complete()
	})
}

func (j *jobDetail) hasClocks() bool {
	return slices.ContainsFunc(j.Vertices, func(v vertexDetail) bool {
		return v.Status == "RUNNING" && v.Counters.clock().Known
	})
}

func (j *jobDetail) sameCounters(other *jobDetail) bool {
	return slices.EqualFunc(j.Vertices, other.Vertices, func(a, b vertexDetail) bool {
		return a.Counters == b.Counters
	})
}

// advancedSince reports whether every task clock has moved. A job of legacy
// sources alone has none, so there any change counts.
func (j *jobDetail) advancedSince(old *jobDetail) bool {
	for i, v := range j.Vertices[:min(len(j.Vertices), len(old.Vertices))] {
		clock := v.Counters.clock()
		if v.Status == "RUNNING" && clock.Known && clock == old.Vertices[i].Counters.clock() {
			return false
		}
	}
	return !j.sameCounters(old)
}

var flinkDuration = regexp.MustCompile(`^(\d+)\s*([a-z]*)$`)

// refreshInterval reads the cluster's setting, such as "10000" or "30 s".
func refreshInterval(config map[string]string) time.Duration {
	parts := flinkDuration.FindStringSubmatch(strings.ToLower(strings.TrimSpace(config[refreshIntervalKey])))
	if parts == nil {
		return defaultRefreshInterval
	}
	unit := time.Millisecond
	switch name := parts[2]; {
	case strings.HasPrefix(name, "s"):
		unit = time.Second
	case name == "m" || strings.HasPrefix(name, "min"):
		unit = time.Minute
	case strings.HasPrefix(name, "h"):
		unit = time.Hour
	}
	n, _ := strconv.Atoi(parts[1])
	return time.Duration(n) * unit
}
