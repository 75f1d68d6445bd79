package bot

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose/flink/flinktest"
	"github.com/flink-bp/flink-bp/diagnose/prometheus/prometheustest"
)

// The recordings have one window of metrics.
func (r *rig) planningAtOnce() *rig {
	r.options.tuning.planWindow = time.Millisecond
	return r
}

func TestCapacityOfAJob(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1), recorded(t, "healthy", "capacity 2x", 1)).planningAtOnce().start()

	answer := r.command(ops, "capacity orders 5x")
	assert.Regexp(t, `(?s)orders \(prod\): can take .*First limit.*For 5x.*Parallelism +Planned`, shown(announced(answer, ops)[:1]))
	assert.Regexp(t, `(?s)Slots: 2 → 3.*What to change`, shown(answer))
	assert.Contains(t, shown(answer), "This assumes")
	assert.Equal(t, []string{"capacity.png"}, fileNames(answer))

	assert.Contains(t, shown(r.command(ops, "capacity orders")), "No cut is advised: that takes the peak of a week")
	assert.Contains(t, shown(r.command(ops, "容量 orders 3倍")), "按 3 倍")
	assert.Contains(t, shown(r.command(ops, "capacity orders 3")), "Write the traffic as 3x")
	assert.Contains(t, shown(r.command(ops, "capacity 1000x")), "Write the traffic as 3x")
	assert.Contains(t, shown(r.command(ops, "capacity 2x")), "capacity 2x (prod): healthy", "a job's name comes first")
}

func TestCapacityNamesAPrometheusThatHasNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1)).planningAtOnce().configure("prometheus: {url: 'http://prometheus.invalid'}")
	r.withPrometheus(new(prometheustest.Server)).start()
	assert.Contains(t, shown(r.command(ops, "capacity orders")), "has no metrics of orders")
}

func (r *rig) withPrometheus(server http.RoundTripper) *rig {
	r.onFlink(func(req *http.Request) (*http.Response, error) {
		if req.URL.Hostname() == "prometheus.invalid" {
			return server.RoundTrip(req)
		}
		return nil, nil
	})
	return r
}

func TestCapacityRanksWhatTheChannelSees(t *testing.T) {
	t.Parallel()
	r := newRig(t, recorded(t, "healthy", "orders", 1), recorded(t, "station", "station", 1)).planningAtOnce()
	r.configure("sweep: {schedule: '@every 1h'}\nchannels: [{id: C0ORDERS, jobs: [orders]}]").start()
	r.eventually("the first sweep", func() bool { return strings.Contains(shown(r.command(ops, "digest")), "2 jobs") })

	ranking := announced(r.command(ops, "capacity"), ops)
	assert.Regexp(t, `(?s)Least room.*station.*orders.*To free.*No cut is advised`, shown(ranking))

	own := announced(r.command("C0ORDERS", "capacity 5x"), "C0ORDERS")
	assert.Regexp(t, `(?s)for 5x the traffic.*orders.*slots \d+ → \d+`, shown(own))
	assert.NotContains(t, shown(own), "station")
	assert.Contains(t, shown(r.click(own[0], "Capacity")), "For 5x")
}

func TestARankingLeavesRoomForAnotherPlan(t *testing.T) {
	t.Parallel()
	jobs := []*flinktest.Recording{recorded(t, "healthy", "orders", 1)}
	for i := range 8 {
		jobs = append(jobs, recorded(t, "healthy", fmt.Sprint("job-", i), 1))
	}
	r := newRig(t, jobs...).planningAtOnce()
	var hold atomic.Bool
	var held atomic.Int32
	released := make(chan struct{})
	r.onFlink(func(req *http.Request) (*http.Response, error) {
		if hold.Load() && req.URL.Path != "/jobs/overview" && !strings.Contains(req.URL.Path, jobs[0].JobID) &&
			strings.HasPrefix(req.URL.Path, "/jobs/") {
			held.Add(1)
			<-released
		}
		return nil, nil
	})
	r.configure("sweep: {schedule: '@every 1h'}\nchannels: [{id: C0OTHERS, jobs: ['job-*']}]").start()
	defer close(released)
	r.eventually("the first sweep", func() bool { return strings.Contains(shown(r.command(ops, "digest")), "9 jobs") })

	hold.Store(true)
	r.slack.Command("C0OTHERS", "capacity")
	r.eventually("the ranking to begin", func() bool { return held.Load() >= 4 })
	r.slack.Command(ops, "capacity orders")
	r.slack.WaitText("can take")
	assert.Zero(t, r.count(" in the queue"))
}
