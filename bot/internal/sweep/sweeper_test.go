package sweep

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

// rig is a Sweeper on the clusters prod and spare, on a fake clock.
type rig struct {
	*Sweeper
	t           *testing.T
	prod, spare *fakeFlink
	cfg         atomic.Pointer[config.Config]

	mu    sync.Mutex
	swept map[string][]Cluster
}

const twoClusters = "clusters: [{name: prod, url: 'http://prod.invalid'}, {name: spare, url: 'http://spare.invalid'}]\n"

func withRig(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, prod: &fakeFlink{now: time.Now()}, spare: &fakeFlink{now: time.Now()}, swept: map[string][]Cluster{}}
		r.configure(twoClusters + "baseline: {min_samples: 5}")
		clusters, err := fleet.New(r.cfg.Load(), fleet.Options{Transport: network{"prod.invalid": r.prod, "spare.invalid": r.spare}})
		require.NoError(t, err)
		db, err := store.Open(filepath.Join(t.TempDir(), "db"))
		require.NoError(t, err)
		defer db.Close()
		r.Sweeper = newSweeper(t, Options{DB: db, Fleet: clusters, Config: r.cfg.Load, Listener: r})
		test(t, r)
		r.background.Wait()
	})
}

func (r *rig) configure(yaml string) {
	cfg, err := config.Parse("test.yaml", []byte(yaml))
	require.NoError(r.t, err)
	r.cfg.Store(cfg)
}

func newSweeper(t testing.TB, o Options) *Sweeper {
	var err error
	o.Log = slog.New(slog.DiscardHandler)
	o.Lineage, err = lineage.New(o.DB, o.Fleet, o.Log)
	require.NoError(t, err)
	s, err := New(o)
	require.NoError(t, err)
	return s
}

func (r *rig) restartBot() {
	require.NoError(r.t, r.Lineage.Save())
	r.Sweeper = newSweeper(r.t, r.Options)
}

func (r *rig) Swept(_ context.Context, result Cluster) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.swept[result.Name] = append(r.swept[result.Name], result)
}

func (r *rig) InIncident(diagnose.Job) bool { return false }

func (r *rig) sweepsOf(cluster string) int {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.swept[cluster])
}

// sweeps lets five minutes pass before each of n sweeps, and returns the statuses of prod's first job.
func (r *rig) sweeps(n int) (statuses []Status) {
	for range n {
		time.Sleep(sweepEvery)
		r.prod.advance(sweepEvery)
		r.Sweep(context.Background())
		r.background.Wait()
		statuses = append(statuses, r.job().Status)
	}
	return statuses
}

func (r *rig) cluster() Cluster { return r.swept["prod"][len(r.swept["prod"])-1] }
func (r *rig) job() Job         { return r.cluster().Jobs[0] }

func (r *rig) history() *diagnose.History {
	h, err := r.History(&diagnose.Snapshot{Job: r.job().Job})
	require.NoError(r.t, err)
	return h
}

// learned returns a job that has a baseline.
func (r *rig) learned(name string) *fakeJob {
	job := r.prod.submit(name, "enrich", "sink")
	r.sweeps(7)
	require.False(r.t, r.job().Learning)
	return job
}

func said(t *testing.T, n diagnose.Note) string {
	for _, lang := range []render.Lang{render.English, render.Chinese} {
		assert.NoError(t, render.In(lang).Check(n))
	}
	return render.In(render.English).Say(n)
}

func TestRatesComeFromFreshCounters(t *testing.T) {
	for name, shape := range map[string]func(*fakeFlink, *fakeJob){
		"as it is":      func(*fakeFlink, *fakeJob) {},
		"cold metrics":  func(f *fakeFlink, _ *fakeJob) { f.cold = true },
		"fully chained": func(_ *fakeFlink, j *fakeJob) { j.vertices = j.vertices[:1] },
		"legacy source": func(f *fakeFlink, j *fakeJob) { f.cold, j.vertices[0].legacy = true, true },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				job := r.prod.submit("orders", "enrich")
				shape(r.prod, job)
				assert.Equal(t, []Status{Pending, Clear}, r.sweeps(2))
				job.rate = 2000
				r.sweeps(1)
				assert.InDelta(t, 2000, r.job().Figures.Throughput.Value, 1)
				assert.InDelta(t, 0.5, r.job().Figures.Busy.Value, 0.001)
				assert.Len(t, r.history().Find(diagnose.MeasureCheckpoint, "").Points, 1, "each checkpoint counts once")
				assert.Zero(t, r.prod.asked("flamegraph")+r.prod.asked("thread-dump"))
			})
		})
	}
}

func TestBadSamplesAreNeitherHealthyNorLearned(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := r.learned("orders")
		learned := r.history().Samples

		job.incomplete = true
		assert.Equal(t, []Status{Unchecked, Unchecked}, r.sweeps(2))
		assert.Equal(t, "gap.metrics-incomplete", r.job().Reason.ID)

		job.incomplete = false
		job.restart(r.prod.now.Add(time.Minute))
		assert.Equal(t, []Status{Pending}, r.sweeps(1), "reset counters give no rates")
		assert.Equal(t, learned, r.history().Samples)
		assert.Equal(t, diagnose.ChangeRestart, r.history().Changes[0].Kind)
		assert.Equal(t, []Status{Clear}, r.sweeps(1))

		job.vertices[0].busy, job.vertices[0].idle = job.vertices[0].busy-150_000, job.vertices[0].idle-450_000
		job.vertices[0].records -= 300_000
		assert.Equal(t, []Status{Unchecked}, r.sweeps(1), "a TaskManager's metrics stood still")
		assert.Equal(t, "gap.metrics-stale", r.job().Reason.ID)
	})
}

func TestRedeployWithASlowerVertex(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.prod.flameGraphs = true
		old := r.learned("orders-v1")
		key := r.job().Key
		old.state = "CANCELED"
		job := r.prod.submit("orders-v2", "filter", "enrich", "sink")
		job.vertices[2].cost, job.vertices[2].parallelism = 0.7, 3

		assert.Equal(t, []Status{Pending, Clear, Clear, Troubled}, r.sweeps(4))
		require.Len(t, r.cluster().Jobs, 1)
		require.Len(t, r.job().Troubles, 1)
		trouble := r.job().Troubles[0]
		assert.Equal(t, key, r.job().Key)
		assert.Equal(t, "enrich got slower after the redeploy at 2000-01-01 00:35 UTC: 0.5 ms → 0.7 ms per record",
			said(t, trouble.Summary))
		assert.Equal(t, []string{job.vertices[2].id}, r.Suspects(r.job().Job))
		var changes []string
		for _, c := range r.history().Changes[1:] {
			changes = append(changes, said(t, c.Note()))
		}
		assert.Equal(t, []string{
			"The parallelism of enrich went from 2 to 3 at 2000-01-01 00:35 UTC.", "The plan changed at 2000-01-01 00:35 UTC. New: filter.",
		}, changes)

		r.restartBot()
		assert.NotContains(t, r.sweeps(45), Clear, "the slow samples must not become the baseline")
		assert.Equal(t, trouble.Since, r.job().Troubles[0].Since)
		assert.Equal(t, old.id, r.history().Reference(job.vertices[2].id).JobID, "the healthy deployment's profile is kept")

		accepted, left, err := r.Accept(r.job().Job)
		require.NoError(t, err)
		assert.Len(t, accepted, 1)
		assert.Empty(t, left)
		assert.NotContains(t, r.sweeps(30), Troubled)
		assert.Equal(t, job.id, r.history().Reference(job.vertices[2].id).JobID)
		assert.Equal(t, 2*(3+4), r.prod.asked("flamegraph"), "each deployment's vertices are profiled once")

		job.vertices[2].cost = 1.3
		assert.Equal(t, Troubled, r.sweeps(3)[2], "worse than the new normal")
		require.NoError(t, r.Reset(r.job().Job))
		assert.NotContains(t, r.sweeps(12), Troubled)
		assert.InDelta(t, 1.3, r.history().Find(diagnose.MeasureCost, job.vertices[2].id).Points[0].Baseline.Usual, 0.01)
	})
}

func TestTrafficAloneIsNoRegression(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := r.learned("orders")
		for _, job.rate = range []float64{2000, 300} {
			assert.Equal(t, []Status{Clear, Clear, Clear, Clear}, r.sweeps(4))
		}
	})
}

func TestPlainTrouble(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := r.prod.submit("orders", "enrich")
		job.held = 0.7
		assert.Equal(t, []Status{Pending, Pending, Pending, Troubled}, r.sweeps(4))
		assert.Equal(t, "backpressured 70% of the time", said(t, r.job().Troubles[0].Summary))
		assert.Zero(t, r.history().Samples)

		job.held = 0
		assert.Equal(t, []Status{Clear}, r.sweeps(1))
		assert.Equal(t, backpressured, r.job().Recovered.Rule)

		job.state, job.restarts = "RESTARTING", 4
		r.sweeps(3)
		require.Len(t, r.job().Troubles, 2)
		assert.Equal(t, "restarted 4 times in the last half hour", said(t, r.job().Troubles[0].Summary))
		assert.Equal(t, "not running: Flink says RESTARTING", said(t, r.job().Troubles[1].Summary))
		_, left, err := r.Accept(r.job().Job)
		require.NoError(t, err)
		assert.Len(t, left, 2)
	})
}

func TestAnAcceptThatEndsNothingMovesNoBaseline(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := r.learned("orders")
		usual := func() float64 {
			points := r.history().Find(diagnose.MeasureThroughput, "").Points
			return points[len(points)-1].Baseline.Usual
		}
		before := usual()
		job.rate *= 1.8
		require.NotContains(t, r.sweeps(3), Troubled)
		accepted, _, err := r.Accept(r.job().Job)
		require.NoError(t, err)
		require.Empty(t, accepted)
		r.sweeps(1)
		assert.InEpsilon(t, before, usual(), 0.05)
	})
}

func TestVanishedJobAndUnreachableCluster(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := r.learned("orders")
		r.prod.down = true
		assert.Equal(t, []Status{Unchecked, Unchecked, Unchecked}, r.sweeps(3), "unknown is not gone")
		assert.NotEmpty(t, said(t, r.cluster().Unreachable))
		assert.Equal(t, 2*sweepEvery, r.cluster().At.Sub(r.cluster().Since))

		r.prod.down, job.state = false, "FAILED"
		assert.Equal(t, []Status{Pending, Vanished}, r.sweeps(2))
		assert.Contains(t, said(t, r.job().Reason), "failed")
		assert.True(t, r.cluster().Unreachable.IsZero())

		again := r.prod.submit("orders", "enrich", "sink")
		assert.Equal(t, []Status{Pending, Clear}, r.sweeps(2))
		assert.False(t, r.job().Learning)

		again.state = "FINISHED"
		assert.Equal(t, []Status{Finished}, r.sweeps(1))
		time.Sleep(36 * 24 * time.Hour)
		r.Sweep(t.Context())
		assert.Empty(t, r.cluster().Jobs)
		keys, err := store.Table[[]byte]("history.tracks").Keys(r.DB, "")
		require.NoError(t, err)
		assert.Empty(t, keys)
	})
}

func TestScheduleAndAStuckCluster(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.configure(twoClusters + "sweep: {schedule: '@every 2s'}")
		r.spare.hang = make(chan struct{})
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { r.Run(ctx) })

		time.Sleep(9 * time.Second)
		assert.Equal(t, 5, r.sweepsOf("prod"), "the stuck cluster delays no other")
		close(r.spare.hang)
		assert.Equal(t, 1, r.sweepsOf("spare"), "sweeps of one cluster never overlap")

		r.configure(twoClusters + "sweep: {schedule: 'off'}")
		r.Reload()
		time.Sleep(time.Hour)
		assert.Equal(t, 5, r.sweepsOf("prod"))
		stop()
		running.Wait()
	})
}

func TestEveryJobOfALargeClusterIsStored(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for n := range 2*tracksPerWrite(2) + 3 {
			r.prod.submit(fmt.Sprint("shard-", n), "enrich")
		}
		r.sweeps(3)
		for _, job := range r.cluster().Jobs {
			h, err := r.History(&diagnose.Snapshot{Job: job.Job})
			require.NoError(t, err)
			assert.Equal(t, 2, h.Samples, job.Key)
		}
		assert.LessOrEqual(t, r.prod.mostInFlight, 4)
	})
}

func TestASweepThatCannotBeStoredIsNotCalledHealthy(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.learned("orders")
		require.NoError(t, r.DB.Close())
		assert.Equal(t, []Status{Unchecked}, r.sweeps(1))
	})
}

func TestJobsOfADiscoveredClusterVanishWithIt(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		job := Job{
			Key: "app/orders", Job: diagnose.Job{ID: "1", Name: "orders", Cluster: "app", State: "RUNNING"}, Status: Clear,
			Counters: counters{Last: now()},
		}
		require.NoError(t, results.Put(r.DB, "app", Cluster{Name: "app", At: now(), Discovered: true, Jobs: []Job{job}}))
		r.restartBot()
		r.prod.submit("other")
		r.sweeps(2)
		assert.Equal(t, Vanished, r.swept["app"][1].Jobs[0].Status)
		assert.Equal(t, "the job's cluster is no longer there", said(t, r.swept["app"][1].Jobs[0].Reason))
	})
}

func TestDamagedHistoryStartsAfresh(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.learned("orders")
		require.NoError(t, store.Table[[]byte]("history.tracks").Put(r.DB, r.job().Key, []byte("{}\nxx")))
		assert.Equal(t, []Status{Clear}, r.sweeps(1))
		assert.Equal(t, 1, r.history().Samples)
	})
}
