package sweep

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/store"
)

// jobsAtOnce keeps a sweep's four requests to a cluster busy.
const jobsAtOnce = 3

// tracksPerWrite bounds what a sweep holds in memory, however many jobs there are.
// Clusters share their writes to disk, so the more there are, the fewer each need gather.
func tracksPerWrite(clusters int) int { return min(max(64/clusters, 1), 8) }

// worker sweeps one cluster.
type worker struct {
	*Sweeper
	// sweeping is held for a whole sweep. It guards cursors, which are by job id.
	sweeping sync.Mutex
	cursors  map[string]*flink.Cursor
	// overdue is set when the next sweep falls due during this one.
	overdue  atomic.Bool
	profiler profiler
	// unfilled has the new jobs of the sweep under way. The filler's lock guards it.
	unfilled []*diagnose.Snapshot
	// wasInFleet is set once the fleet has had the cluster since the bot started.
	wasInFleet bool

	// storing is held while result and the cluster's histories change. edited
	// has the keys that a user has changed since this sweep read them.
	storing sync.Mutex
	result  Cluster
	edited  map[string]bool
}

// sampled is what a sweep has to store about one job.
type sampled struct {
	key   string
	track baseline.Packed
	// damaged is set if the old history was unreadable and has to go.
	damaged bool
}

func (w *worker) latest() Cluster {
	w.storing.Lock()
	defer w.storing.Unlock()
	return w.result
}

// sweep reports whether it stopped early, with jobs still waiting for their turn.
func (w *worker) sweep(ctx context.Context, name string) (stoppedEarly bool) {
	w.overdue.Store(false)
	ctx, _ = flink.WithPriority(ctx, flink.ForSweep)
	cfg, cluster, began := w.Config(), w.Fleet.Cluster(name), time.Now()
	w.storing.Lock()
	result := w.result
	result.Jobs, w.edited = slices.Clone(result.Jobs), map[string]bool{}
	w.storing.Unlock()
	for i := range result.Jobs {
		result.Jobs[i].Failures, result.Jobs[i].Waiting = nil, false
	}
	if at := now(); at.After(result.At) {
		result.At = at
	} else {
		result.At = result.At.Add(time.Millisecond)
	}

	var samples []*sampled
	var forget []string
	var healthy []candidate
	grace := cfg.Baseline.Warmup / 2
	switch {
	case cluster != nil:
		w.wasInFleet = true
		result.Discovered = !slices.ContainsFunc(cfg.Clusters, func(c config.Cluster) bool { return c.Name == name })
		listed, err := cluster.Jobs(ctx)
		if result.reached(err) {
			var live []int
			live, forget = w.matchJobs(&result, listed, "history.gone.unlisted", grace)
			samples, healthy = w.sampleAll(ctx, cfg, cluster, &result, live)
		}
	case !result.Discovered:
		// Taken out of the configuration, which is no news.
		result.reached(nil)
		_, forget = w.matchJobs(&result, nil, "", grace)
	default:
		if result.reached(w.discoveryError(result)) {
			_, forget = w.matchJobs(&result, nil, "history.gone.cluster", grace)
		}
	}
	if ctx.Err() != nil {
		return false
	}
	result = w.commit(result, samples, forget, cluster == nil && len(result.Jobs) == 0)
	w.metrics.duration.Observe(time.Since(began).Seconds())
	if w.Listener != nil {
		w.Listener.Swept(ctx, result.news())
	}
	w.startFills(ctx)
	if len(healthy) > 0 {
		w.background.Go(func() { w.keepReferences(ctx, cluster.Client, healthy) })
	}
	return slices.ContainsFunc(result.Jobs, func(job Job) bool { return job.Waiting })
}

// discoveryError is set while a cluster may be missing only because its source is down.
// A source that fails later keeps its clusters, so that is only after a start.
func (w *worker) discoveryError(result Cluster) error {
	expected := !w.wasInFleet && slices.ContainsFunc(result.Jobs, func(job Job) bool { return !job.Gone() })
	if failing := w.Fleet.Undiscovered(); expected && len(failing) > 0 {
		return failing[0].Err
	}
	return nil
}

// reached records how listing the cluster's jobs went, and reports whether it worked.
func (c *Cluster) reached(err error) bool {
	if err == nil {
		c.Unreachable, c.Since = diagnose.Note{}, time.Time{}
		return true
	}
	c.Unreachable = flink.Explain(err)
	if c.Since.IsZero() {
		c.Since = c.At
	}
	for i := range c.Jobs {
		if !c.Jobs[i].Gone() {
			c.Jobs[i].become(Unchecked, c.Unreachable, c.At)
		}
	}
	return false
}

func (w *worker) sampleAll(
	ctx context.Context, cfg *config.Config, cluster *fleet.Cluster, result *Cluster, live []int,
) (samples []*sampled, healthy []candidate) {
	cursors := make(map[string]*flink.Cursor, len(live))
	// Sampling goes on while the disk is written. What fails to be written is left
	// for the cluster's last write, which reports it.
	batch := tracksPerWrite(max(len(w.Fleet.Clusters()), 1))
	judged := make(chan *sampled, batch)
	var writing sync.WaitGroup
	writing.Go(func() {
		for sample := range judged {
			samples = append(samples, sample)
			if len(samples)%batch == 0 && w.flush(samples) == nil {
				samples = nil
			}
		}
	})
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(jobsAtOnce)
	wasUnreachable := !w.latest().Unreachable.IsZero()
	// Those that have waited longest go first, so that a slow cluster's sweeps get round to all.
	slices.SortStableFunc(live, func(a, b int) int {
		return result.Jobs[a].Counters.Sampled.Compare(result.Jobs[b].Counters.Sampled)
	})
	for n, i := range live {
		job := &result.Jobs[i]
		cursor := w.cursors[job.Job.ID]
		if cursor == nil {
			cursor = new(flink.Cursor)
		}
		cursors[job.Job.ID] = cursor
		group.Go(func() error {
			if n >= jobsAtOnce && w.overdue.Load() {
				job.Waiting = true
				if wasUnreachable && job.Status == Unchecked {
					job.become(Pending, diagnose.Note{}, result.At)
				}
				return nil
			}
			job.Counters.Sampled = result.At
			s, sample, err := w.sampleOne(ctx, cfg, cluster.Client, job, cursor)
			if err != nil {
				job.become(Unchecked, flink.Explain(err), result.At)
				return nil
			}
			judged <- sample
			mu.Lock()
			defer mu.Unlock()
			if len(healthy) < profiledPerSweep && w.profiler.wants(job, cfg) {
				healthy = append(healthy, newCandidate(job, s))
			}
			return nil
		})
	}
	_ = group.Wait() // each job keeps its own error
	close(judged)
	writing.Wait()
	w.cursors = cursors
	return samples, healthy
}

func (w *worker) sampleOne(
	ctx context.Context, cfg *config.Config, client *flink.Client, job *Job, cursor *flink.Cursor,
) (s *diagnose.Snapshot, out *sampled, err error) {
	defer func() {
		// One job's odd data must not stop the sweep of the others.
		if r := recover(); r != nil {
			w.Log.Error("sampling a job panicked", "job", job.Key, "panic", r, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	s, err = client.Sample(ctx, job.Job.ID, cursor)
	if err != nil {
		return nil, nil, err
	}
	w.Lineage.SetGraph(job.Job, s.Vertices)
	// Clusters' clocks differ, and a job's history may span several.
	s.Taken = now()
	inIncident := w.Listener != nil && w.Listener.InIncident(job.Job)
	g := judge{options: baselineOptions(cfg), settings: cfg.SettingsFor(job.Job), inIncident: inIncident}
	out = &sampled{key: job.Key}
	track, err := baseline.Load(w.DB, job.Key)
	if err == nil {
		err = g.assess(job, track, s)
	}
	out.damaged = errors.Is(err, baseline.ErrDamaged)
	if out.damaged {
		w.Log.Error("starting a job's history afresh", "job", job.Key, "error", err)
		track = new(baseline.Track)
		err = g.assess(job, track, s)
	}
	if err == nil {
		w.considerFill(job.Key, track.Fillable(), s)
		out.track, err = track.Pack()
	}
	return s, out, err
}

func (w *worker) flush(samples []*sampled) error {
	w.storing.Lock()
	defer w.storing.Unlock()
	return w.writer.update(w.DB, func(tx *store.Tx) error { return w.save(tx, samples) })
}

func (w *worker) save(tx *store.Tx, samples []*sampled) (err error) {
	for _, s := range samples {
		if s.damaged {
			err = errors.Join(err, baseline.Forget(tx, s.key))
		}
		if !w.edited[s.key] {
			err = errors.Join(err, s.track.Save(tx, s.key))
		}
	}
	return err
}

// commit stores the cluster's result, with the samples that are not stored yet.
func (w *worker) commit(result Cluster, samples []*sampled, forget []string, last bool) Cluster {
	w.storing.Lock()
	defer w.storing.Unlock()
	// An accept or reset during the sweep is kept, and that job's sample is dropped.
	for _, job := range w.result.Jobs {
		if !w.edited[job.Key] {
			continue
		}
		if i := slices.IndexFunc(result.Jobs, func(j Job) bool { return j.Key == job.Key }); i >= 0 {
			result.Jobs[i] = job
		}
	}
	err := w.writer.update(w.DB, func(tx *store.Tx) (err error) {
		for _, key := range forget {
			err = errors.Join(err, baseline.Forget(tx, key))
		}
		err = errors.Join(err, w.save(tx, samples))
		if last {
			return errors.Join(err, results.Delete(tx, result.Name))
		}
		return errors.Join(err, results.Put(tx, result.Name, result))
	})
	if err != nil {
		w.metrics.unsaved.Inc()
		w.Log.Error("a sweep could not be stored; check the disk that data_dir is on",
			"cluster", result.Name, "error", err)
		reason := diagnose.NewNote("history.unsaved", diagnose.Text("error", err.Error()))
		for i := range result.Jobs {
			if job := &result.Jobs[i]; job.Status == Clear || job.Status == Pending {
				job.become(Unchecked, reason, result.At)
			}
		}
	}
	w.result = result
	if last && err == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.workers, result.Name)
	}
	return result
}
