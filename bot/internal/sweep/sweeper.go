package sweep

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/robfig/cron/v3"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/store"
)

// results holds the latest sweep of each cluster, under its name.
const results = store.Table[Cluster]("history.clusters")

// Options has what a Sweeper works with. Listener and Metrics may be nil.
type Options struct {
	DB      *store.DB
	Fleet   *fleet.Fleet
	Lineage *lineage.Registry
	// Config returns the configuration in force.
	Config   func() *config.Config
	Listener Listener
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

// Sweeper runs the sweeps and answers questions about them. It is safe for concurrent use.
type Sweeper struct {
	Options
	metrics  metrics
	writer   groupWriter
	reloaded chan struct{}
	filler   filler
	// background has the profiling and filling that outlast a sweep.
	background sync.WaitGroup

	mu      sync.Mutex
	workers map[string]*worker
}

// New returns a Sweeper that carries on from the results in the store.
func New(o Options) (*Sweeper, error) {
	stored, err := results.List(o.DB, "")
	if err != nil {
		return nil, err
	}
	s := &Sweeper{Options: o, reloaded: make(chan struct{}, 1), workers: map[string]*worker{}}
	s.filler.tried = map[string]time.Time{}
	for _, r := range stored {
		s.workers[r.Key] = &worker{Sweeper: s, result: r.Value}
		for _, job := range r.Value.Jobs {
			o.Lineage.Add(job.Job, job.Counters.Last, job.Gone() || job.Job.Ended())
		}
	}
	s.metrics = newMetrics(s)
	return s, nil
}

// Run sweeps at once and then on schedule, until ctx ends and the sweeps have stopped.
func (s *Sweeper) Run(ctx context.Context) {
	defer s.background.Wait()
	timetable := cron.New()
	timetable.Start()
	defer func() { <-timetable.Stop().Done() }()

	var entry cron.EntryID
	for current := ""; ; {
		cfg := s.Config()
		if schedule := cfg.Sweep.Schedule; schedule.String() != current {
			timetable.Remove(entry)
			if !schedule.Off() {
				sweep := cron.FuncJob(func() { s.Sweep(ctx) })
				entry = timetable.Schedule(schedule.In(cfg.Digest.Timezone.Location), sweep)
				s.background.Go(sweep)
			}
			current = schedule.String()
		}
		select {
		case <-s.reloaded:
		case <-ctx.Done():
			return
		}
	}
}

// Reload makes Run read the schedule again. Everything else is read in each sweep.
func (s *Sweeper) Reload() {
	select {
	case s.reloaded <- struct{}{}:
	default:
	}
}

// Sweep samples all clusters side by side, and waits for them. Where an earlier sweep is
// still busy, that one stores what it has and starts again with the jobs that it has not reached.
func (s *Sweeper) Sweep(ctx context.Context) {
	var wg sync.WaitGroup
	for name, w := range s.currentWorkers() {
		if !w.sweeping.TryLock() {
			s.metrics.skipped.Inc()
			w.overdue.Store(true)
			s.Log.Warn("the previous sweep is still running; jobs will be sampled less often", "cluster", name)
			continue
		}
		wg.Go(func() {
			defer w.sweeping.Unlock()
			for again := true; again; {
				again = w.sweep(ctx, name)
			}
		})
	}
	wg.Wait()
}

// currentWorkers has one for each cluster, and for each that has left jobs behind.
func (s *Sweeper) currentWorkers() map[string]*worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.Fleet.Clusters() {
		if s.workers[c.Name] == nil {
			s.workers[c.Name] = &worker{Sweeper: s, result: Cluster{Name: c.Name}}
		}
	}
	return maps.Clone(s.workers)
}

func (s *Sweeper) worker(cluster string) *worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workers[cluster]
}

// recordsOf returns the jobs in a cluster's latest sweep, which the caller must not change.
func (s *Sweeper) recordsOf(cluster string) []Job {
	if w := s.worker(cluster); w != nil {
		return w.latest().Jobs
	}
	return nil
}

// Results returns the latest sweep of each cluster, sorted by name. A cluster
// that has not been swept yet has a zero At.
func (s *Sweeper) Results() []Cluster {
	workers := s.currentWorkers()
	var all []Cluster
	for _, name := range slices.Sorted(maps.Keys(workers)) {
		if result := workers[name].latest().news(); len(result.Jobs) > 0 || s.Fleet.Cluster(name) != nil {
			all = append(all, result)
		}
	}
	return all
}

func baselineOptions(cfg *config.Config) baseline.Options {
	return baseline.Options{MinSamples: cfg.Baseline.MinSamples, Warmup: cfg.Baseline.Warmup}
}

// now has no monotonic reading, so that it equals itself after being stored.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
