package flink

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// A standby JobManager serves the REST API too, from a metric cache of its own, and
// a Kubernetes Service or an ingress puts all of them behind one address. Counters
// compare only if they come from one cache, or from caches that refreshed together.
// No answer says which JobManager gave it, but the time of its last refresh does.

// How an address spreads requests over JobManagers.
const (
	// oneJobManager is assumed until the answers show otherwise.
	oneJobManager int32 = iota
	// narrowing is the wait for the requests in flight to end.
	narrowing
	// byConnection is a Service. The client then keeps to one connection.
	byConnection
	// byRequest is an ingress. A collection then refreshes all caches together.
	byRequest
)

// fromOneCache returns r, or a better first reading if several JobManagers have
// answered. routing is what was known when r was begun.
func (col *collection) fromOneCache(ctx context.Context, r *reading, routing int32) (*reading, error) {
	if !r.job.measurable() {
		return r, nil
	}
	switch {
	case routing == oneJobManager && col.mayHaveStandby(r):
		if col.severalCaches(append(r.refreshTimes(), col.surveyCaches(ctx, r.refresh)...)) {
			col.keepToOneConnection()
		}
	case routing == byConnection && col.severalCaches(col.surveyCaches(ctx, r.refresh)):
		col.useAllConnections()
	}
	// Another collection may have found out meanwhile.
	if routing == col.routing.Load() && (routing == oneJobManager || routing == byConnection) {
		return r, nil
	}
	// A cache that was empty listed no metrics to choose from.
	col.chains, col.taskManagerMetrics = nil, nil
	if col.routing.Load() == byRequest {
		return col.readAllCaches(ctx, r.refresh)
	}
	return col.firstReading(ctx)
}

func (col *collection) mayHaveStandby(r *reading) bool {
	// Without high availability there is no standby.
	mode := knowledge.OptionOf("high-availability.type").ValueIn(col.cluster)
	highlyAvailable := mode != "" && !strings.EqualFold(mode, "none")
	emptyCache := false
	for _, v := range r.vertices {
		incomplete := slices.ContainsFunc(v.subtasks, func(row subtaskDetail) bool { return !row.Counters.complete() })
		emptyCache = emptyCache || incomplete && v.detail.Counters.complete()
	}
	return highlyAvailable || emptyCache || col.severalCaches(r.refreshTimes())
}

// refreshTimes returns when the refreshes began that a reading's answers came from.
func (r *reading) refreshTimes() []int64 {
	times := append([]int64{r.began}, r.surveyed...)
	for _, v := range r.vertices {
		times = append(times, v.gauges.RefreshBegan)
	}
	return slices.DeleteFunc(times, func(began int64) bool { return began == 0 })
}

// severalCaches reports whether two refreshes began closer together than one JobManager allows.
func (col *collection) severalCaches(times []int64) bool {
	times = slices.Compact(slices.Sorted(slices.Values(times)))
	for i := 1; i < len(times); i++ {
		if times[i]-times[i-1] < col.interval.Milliseconds() {
			return true
		}
	}
	return false
}

// surveyCaches asks often enough to reach every JobManager, which refreshes each
// cache that is due. It returns when their refreshes began.
func (col *collection) surveyCaches(ctx context.Context, known refresh) []int64 {
	times := make([]int64, maxInFlight)
	var round []func(context.Context)
	for i := range times {
		round = append(round, func(ctx context.Context) { times[i] = col.refreshBegan(ctx, known.job) })
	}
	inParallel(ctx, round...)
	// A cache that was empty tells its time only once the metrics have arrived.
	if slices.Contains(times, 0) && ctxtime.Sleep(ctx, col.settleTime()) == nil {
		inParallel(ctx, round...)
	}
	return slices.DeleteFunc(times, func(began int64) bool { return began == 0 })
}

func (col *collection) settleTime() time.Duration {
	return min(col.interval/10, settledMillis*time.Millisecond)
}

// readAllCaches reads the job once every cache that was due has refreshed.
func (col *collection) readAllCaches(ctx context.Context, known refresh) (*reading, error) {
	col.surveyCaches(ctx, known)
	_ = ctxtime.Sleep(ctx, col.settleTime()) // a cancelled context fails the next request too
	fresh, err := col.probe(ctx, col.jobID)
	if err != nil {
		return nil, err
	}
	r := col.read(ctx, fresh)
	r.surveyed = col.surveyCaches(ctx, fresh)
	return r, nil
}

// inStep reports whether all of a reading's caches refreshed at nearly the same time.
func (col *collection) inStep(r *reading) bool {
	times := r.refreshTimes()
	return len(times) > 0 && slices.Max(times)-slices.Min(times) <= col.interval.Milliseconds()/20
}

// untilAllDue is how long it is until every cache that a reading came from would refresh.
func (col *collection) untilAllDue(last *reading) time.Duration {
	newest := refresh{last.job, slices.Max(append(last.refreshTimes(), 0))}
	return newest.untilNext(col.interval) - time.Since(last.seen) + col.interval/100
}

// confirmAllCaches is confirm for an address that spreads each request. Caches that
// are out of step get into step by waiting until all are due, unless someone else
// keeps asking. It returns nil and the reason if no two readings compare.
func (col *collection) confirmAllCaches(ctx context.Context, last *reading) (*diagnose.Snapshot, diagnose.Note) {
	for range 2 {
		wait := col.untilAllDue(last)
		if wait > longestWindow || wait+stepDeadline > timeLeft(ctx) {
			break
		}
		_ = ctxtime.Sleep(ctx, wait) // a cancelled context fails the next request too
		next, err := col.readAllCaches(ctx, last.refresh)
		if err != nil {
			return nil, Explain(err)
		}
		if !col.inStep(next) {
			break
		}
		if col.inStep(last) {
			return col.snapshot(last, next), diagnose.Note{}
		}
		last = next
	}
	return nil, diagnose.NewNote("gap.several-jobmanagers")
}

// keepToOneConnection leaves the client one request at a time, and so one connection.
func (c *Client) keepToOneConnection() {
	if !c.routing.CompareAndSwap(oneJobManager, narrowing) {
		return
	}
	// The only slot is free once the requests in flight have ended.
	only, _ := c.scheduler.acquire(context.Background(), c, false)
	defer c.scheduler.release(only)
	c.http.GetClient().CloseIdleConnections()
	c.routing.Store(byConnection)
}

// useAllConnections undoes keepToOneConnection, which has not helped.
func (c *Client) useAllConnections() {
	c.scheduler.change(func() { c.routing.CompareAndSwap(byConnection, byRequest) })
}

// mixesCaches reports whether some of a sample's answers may have come from a cache
// that is empty or old. Asking has started its refresh, so a second try does better.
func (cur *Cursor) mixesCaches(job *jobDetail, now *sampleReading) bool {
	if !job.measurable() || !job.complete() {
		return false
	}
	before := cur.previous
	if before != nil && now.restarts != cur.restarts {
		before = nil
	}
	// behind reports whether the clock of n tasks has moved much less than the time.
	behind := func(was, is diagnose.Reading, n int) bool {
		return was.Known && is.Known && float64(now.at-before.at)-(is.Value-was.Value)/float64(n) > freshMillis
	}
	youngest := job.Now
	for i, v := range job.Vertices {
		sampled := now.vertices[i]
		if sampled.unlisted {
			return true
		}
		youngest = min(youngest, v.Duration)
		if v.Status != "RUNNING" || v.Counters.Busy.Value <= 0 {
			continue
		}
		apart := math.Abs(v.Counters.clock().Value-sampled.counters.clock().Value) / float64(v.Parallelism)
		if apart > freshMillis || before == nil && !job.provablyFresh() ||
			before != nil && behind(before.vertices[i].counters.clock(), v.Counters.clock(), v.Parallelism) {
			return true
		}
	}
	if before != nil {
		return behind(before.running, now.running, 1)
	}
	return now.running.Known && now.restarts.Value == 0 && float64(youngest)-now.running.Value > freshMillis
}
