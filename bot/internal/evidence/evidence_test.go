package evidence

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/queue"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/ctxtime"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/store"
)

const (
	day            = 24 * time.Hour
	collectingTime = 12 * time.Second
)

func openStore(t *testing.T) *store.DB {
	db, err := store.Open(filepath.Join(t.TempDir(), "db"))
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// rig is a Keeper on a fake clock. A job's key is its name.
type rig struct {
	*Keeper
	t    *testing.T
	stop func()

	mu                           sync.Mutex
	failure                      error
	collections, running, atOnce int
	// finished leaves out the collections that failed or were cancelled.
	finished int
}

func withRig(t *testing.T, test func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		r.start(openStore(t))
		test(r)
		r.stop()
	})
}

func (r *rig) start(db *store.DB) {
	collections := queue.New[any](queue.Default)
	r.Keeper = New(Options{
		DB: db, Log: slog.New(slog.DiscardHandler),
		Collect: func(ctx context.Context, job diagnose.Job) error {
			ticket, _ := collections.Join(queue.Work[any]{
				Key: job.Name, Cluster: job.Cluster, Priority: flink.ForSweep,
				Do: func(ctx context.Context, _ func(any)) (any, error) { return nil, r.diagnose(ctx, job) },
			})
			defer ticket.Leave()
			_, err := ticket.Result(ctx)
			return err
		},
		Key: func(job diagnose.Job) (string, error) { return job.Name, nil },
	})
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
}

func (r *rig) diagnose(ctx context.Context, job diagnose.Job) error {
	r.mu.Lock()
	r.collections, r.running = r.collections+1, r.running+1
	r.atOnce = max(r.atOnce, r.running)
	failure := r.failure
	r.mu.Unlock()
	err := errors.Join(failure, ctxtime.Sleep(ctx, collectingTime))
	if err == nil {
		r.Collected(&diagnose.Snapshot{Job: job}, report("code/cpu"))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running--
	if err == nil {
		r.finished++
	}
	return err
}

func report(rule diagnose.RuleID) *diagnose.Report {
	return &diagnose.Report{Findings: []diagnose.Finding{{Rule: rule, Severity: diagnose.Warning}}}
}

// sweeps passes the same jobs once a minute.
func (r *rig) sweeps(d time.Duration, jobs ...sweep.Job) {
	for range d / time.Minute {
		r.Swept(sweep.Cluster{Jobs: jobs})
		time.Sleep(time.Minute)
	}
	synctest.Wait()
}

func (r *rig) stored(failures bool) []diagnose.StoredSnapshot {
	all, err := load(r.DB, "orders", diagnose.Period{To: time.Now()}, failures)
	require.NoError(r.t, err)
	return all
}

// job is called orders, and is in trouble if a rule is given.
func job(rules ...diagnose.RuleID) sweep.Job {
	j := sweep.Job{Key: "orders", Job: diagnose.Job{ID: "1", Name: "orders", Cluster: "prod"}, Status: sweep.Clear}
	for _, rule := range rules {
		j.Status, j.Troubles = sweep.Troubled, append(j.Troubles, sweep.Trouble{Rule: rule, Severity: diagnose.Warning})
	}
	return j
}

func busy(j sweep.Job, share, read float64) sweep.Job {
	j.Figures = sweep.Figures{Busy: diagnose.Measured(share), Throughput: diagnose.Measured(read)}
	return j
}

func TestASnapshotIsTakenWhenTroubleStartsAndWhenItChanges(t *testing.T) {
	withRig(t, func(r *rig) {
		brief := job()
		brief.Status, brief.Notices = sweep.Pending, job("backpressure/bottleneck").Troubles
		for i, step := range []struct {
			what  string
			job   sweep.Job
			lasts time.Duration
			want  int
		}{
			{"health", job(), time.Hour, 0},
			{"one sample of overload, which opens no thread", busy(brief, 1, 100), time.Minute, 1},
			{"the same trouble", busy(job("backpressure/bottleneck"), 1, 90), time.Hour, 1},
			{"half the throughput", busy(job("backpressure/bottleneck"), 1, 40), time.Hour, 2},
			{"another sign", job("backpressure/bottleneck", "checkpoint/failing"), time.Hour, 3},
			{"a long time", job("backpressure/bottleneck", "checkpoint/failing"), refreshAfter, 4},
			{"the recovery", job(), 10 * time.Minute, 4},
			{"its return", job("backpressure/bottleneck"), time.Minute, 5},
		} {
			r.sweeps(step.lasts, step.job)
			assert.Len(t, r.stored(false), step.want, "step %d: %s", i, step.what)
		}
	})
}

func TestAJobThatHoversAtItsLimitIsDiagnosedOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		for range 100 {
			r.sweeps(time.Minute, busy(job(), 0.92, 100))
			r.sweeps(time.Minute, busy(job(), 0.85, 100))
		}
		assert.Equal(t, 1, r.collections)
	})
}

func TestAFlappingJobKeepsToItsLimitsThroughARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		flap := func(d time.Duration) {
			for range d / (2 * time.Minute) {
				r.sweeps(time.Minute, job("backpressure/bottleneck"))
				r.sweeps(time.Minute, job())
			}
		}
		flap(30 * time.Minute)
		r.stop()
		r.start(r.DB)
		flap(30 * time.Minute)
		assert.Equal(t, perHour, r.collections)
		flap(11 * time.Hour)
		assert.InDelta(t, perDay+8, r.collections, 1)
	})
}

func TestAFailedCollectionIsTriedAgainWithinTheLimits(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failure = errors.New("no answer")
		r.sweeps(50*time.Minute, job("backpressure/bottleneck"))
		assert.Equal(t, perHour, r.collections)
		r.failure = nil
		r.sweeps(time.Hour, job("backpressure/bottleneck"))
		assert.Len(t, r.stored(false), 1)
	})
}

func TestAStormIsWorkedOffSlowlyAndNewTroubleGoesFirst(t *testing.T) {
	for clusters, want := range map[int]int{1: 1, 50: 2} {
		t.Run(fmt.Sprint(clusters, " clusters"), func(t *testing.T) {
			withRig(t, func(r *rig) {
				var storm []sweep.Job
				for n := range 200 {
					j := job("backpressure/bottleneck")
					j.Key = fmt.Sprint("job-", n)
					j.Job.Name, j.Job.Cluster = j.Key, fmt.Sprint("c", n%clusters)
					storm = append(storm, j)
				}
				r.sweeps(2*time.Minute, storm...)
				late := job("checkpoint/failing")
				late.Job.Cluster = "c0"
				storm = append(storm, late)
				r.sweeps(time.Minute, storm...)
				assert.Len(t, r.stored(false), 1)
				r.sweeps(time.Hour, storm...)
				assert.Equal(t, len(storm), r.collections)
				assert.Equal(t, want, r.atOnce)
			})
		})
	}
}

func TestAJobThatRecoversBeforeItsTurnLeavesTheQueue(t *testing.T) {
	withRig(t, func(r *rig) {
		var troubled, recovered []sweep.Job
		for n := range 20 {
			j := job("backpressure/bottleneck")
			j.Key, j.Job.Name = fmt.Sprint("job-", n), fmt.Sprint("job-", n)
			troubled = append(troubled, j)
			j.Status, j.Troubles = sweep.Clear, nil
			recovered = append(recovered, j)
		}
		r.sweeps(time.Minute, troubled...)
		r.sweeps(time.Hour, recovered...)
		assert.InDelta(t, float64(time.Minute/collectingTime), r.finished, 1)
	})
}

func TestOtherDiagnosesAreKeptIfTheyAddSomething(t *testing.T) {
	withRig(t, func(r *rig) {
		for _, found := range []*diagnose.Report{{}, report("watermark/stalled"), report("watermark/stalled"), report("code/cpu")} {
			r.Collected(&diagnose.Snapshot{Job: job().Job}, found)
			time.Sleep(time.Minute)
		}
		assert.Len(t, r.stored(false), 2)
		assert.Zero(t, r.collections)
	})
}

func TestOnlyTheFirstFailuresOfALoopAreKept(t *testing.T) {
	withRig(t, func(r *rig) {
		fail := func(cause string) {
			j := job()
			j.Failures = []diagnose.Failure{{At: time.Now(), Cause: cause}}
			r.sweeps(time.Minute, j)
		}
		fail("first")
		for range 100 {
			fail("later")
		}
		r.sweeps(time.Hour, job())
		fail("another run")
		var causes []string
		for _, s := range r.stored(true) {
			causes = append(causes, s.Failures.Recent[0].Cause)
		}
		assert.Equal(t, []string{"first", "another run"}, causes)
	})
}

func TestPruneGoesByAgeAndThenByTheBudget(t *testing.T) {
	db, now := openStore(t), time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)
	require.NoError(t, db.Update(func(tx *store.Tx) (err error) {
		for days := range 40 {
			for job, size := range map[string]int{"large": 100_000, "small": 1000} {
				key := store.TimeKey(job, now.AddDate(0, 0, -days))
				err = errors.Join(err, baseline.Samples.Put(tx, key, make([]byte, size)), snapshots.Put(tx, key, make([]byte, size)))
			}
		}
		return err
	}))
	left := func(job string) [2]int {
		samples, err := baseline.Samples.Keys(db, job)
		require.NoError(t, err)
		stored, err := snapshots.Keys(db, job)
		require.NoError(t, err)
		return [2]int{len(samples), len(stored)}
	}
	limits := config.Default().Evidence
	require.NoError(t, Prune(db, limits, now))
	assert.Equal(t, [2]int{9, 36}, left("large"))

	limits.MaxSize.Bytes = 1_100_000
	require.NoError(t, Prune(db, limits, now))
	assert.Equal(t, [2]int{5, 5}, left("large"))
	assert.Equal(t, [2]int{9, 36}, left("small"), "it has less than its share")
	gone, _, err := removals.Get(db, "large")
	require.NoError(t, err)
	assert.Equal(t, removal{now.Add(-5 * day), now.Add(-5 * day)}, gone)

	for range 2 {
		require.NoError(t, Prune(db, limits, now.Add(80*day)))
	}
	remembered, err := removals.Keys(db, "")
	require.NoError(t, err)
	assert.Empty(t, remembered)
}

func TestARecordOfTheSameNameAnswersForItsOwnTime(t *testing.T) {
	at := func(days int) time.Time { return time.Date(2027, time.March, days, 0, 0, 0, 0, time.UTC) }
	seen := func(key string, first, last int) sweep.Job {
		j := job()
		j.Key, j.Counters.First, j.Counters.Last = key, at(first), at(last)
		return j
	}
	own := seen("own", 10, 20)
	all := []sweep.Job{seen("beside", 6, 20), seen("earlier", 1, 9), own}
	for days, want := range map[int]string{7: "earlier", 15: "own"} {
		got, _ := RecordAt(diagnose.Period{From: at(days), To: at(days)}, own.Job, own, all)
		assert.Equal(t, want, got.Key)
	}
}
