package evidence

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// A job gets perHour snapshots. Once it has had perDay, it gets one an hour.
	perHour, perDay = 6, 24
	// A diagnosis that finds what the last snapshot had is stored again only after this long.
	repeatAfter = time.Hour
	// Trouble that goes on gets another snapshot after this long, so that one is near to any time in it.
	refreshAfter = 6 * time.Hour
	// A failure after this long without one begins a new run of restarts.
	calmBetweenRuns = 30 * time.Minute
	// A vertex this busy may be falling behind, even where nothing shows backpressure or lag.
	// It must fall below relaxed before that is news again.
	saturated, relaxed = 0.9, 0.75
	saturatedSign      = " saturated"
)

// Options is what a Keeper needs.
type Options struct {
	DB  *store.DB
	Log *slog.Logger
	// Collect diagnoses a job when its turn comes in the queue, or joins a diagnosis that is under way.
	// Whoever runs it must pass the result to Collected.
	Collect func(context.Context, diagnose.Job) error
	// Key returns the key of a job's history.
	Key func(diagnose.Job) (string, error)
}

// Keeper stores a snapshot when a job's trouble starts and when it changes, whether or not
// anyone is told of it. It is safe for concurrent use.
type Keeper struct {
	Options
	wake chan struct{}

	mu   sync.Mutex
	jobs map[string]*watched
}

// watched is a job that has been in trouble within the last day.
type watched struct {
	job diagnose.Job
	// signs are those that sweeps have seen since the trouble started, last at seen.
	signs []string
	seen  time.Time
	// read is the job's throughput when the last snapshot fell due.
	read float64
	// wanted is since when a snapshot is due; zero if none is.
	wanted time.Time
	// taken has the times of the last day's snapshots and failed attempts.
	taken []time.Time
	// found is what the last snapshot showed.
	found string
	// failed is when sweeps last saw a new failure.
	failed time.Time
	// cancel is set while the Keeper waits for a collection.
	cancel context.CancelFunc
}

// New returns a Keeper that collects nothing until Run.
func New(o Options) *Keeper {
	return &Keeper{Options: o, wake: make(chan struct{}, 1), jobs: map[string]*watched{}}
}

// Swept notes which jobs need a snapshot, and stores the first failures of a run of restarts.
func (k *Keeper) Swept(c sweep.Cluster) {
	now := time.Now()
	var failing []sweep.Job
	k.mu.Lock()
	for _, job := range c.Jobs {
		signs := signsOf(job)
		if job.Waiting || k.jobs[job.Key] == nil && len(signs) == 0 && len(job.Failures) == 0 {
			continue
		}
		w := k.watch(job.Key, job.Job)
		if len(job.Failures) > 0 {
			if now.Sub(w.failed) > calmBetweenRuns {
				failing = append(failing, job)
			}
			w.failed, w.seen = now, now
		}
		if len(signs) > 0 {
			w.troubled(job, signs, now)
		} else if job.Status == sweep.Clear || job.Gone() {
			w.wanted = time.Time{}
			if w.cancel != nil {
				w.cancel()
			}
			w.signs = slices.DeleteFunc(w.signs, func(sign string) bool {
				return !strings.HasSuffix(sign, saturatedSign) || !job.Figures.Busy.AtLeast(relaxed)
			})
		}
	}
	maps.DeleteFunc(k.jobs, func(_ string, w *watched) bool { return now.Sub(w.seen) > 24*time.Hour })
	k.mu.Unlock()
	k.saveFailures(failing)
	k.signal()
}

// troubled makes a snapshot due if the trouble is new, has changed, or has gone on for long.
func (w *watched) troubled(job sweep.Job, signs []string, now time.Time) {
	known := len(w.signs)
	for _, sign := range signs {
		if !slices.Contains(w.signs, sign) {
			w.signs = append(w.signs, sign)
		}
	}
	// A second fault on top of the first may bring no new sign.
	worse := job.Figures.Busy.AtLeast(saturated) && job.Figures.Throughput.Below(w.read/2)
	stale := job.Status == sweep.Troubled && len(w.taken) > 0 && now.Sub(w.taken[len(w.taken)-1]) >= refreshAfter
	if len(w.signs) > known || worse || stale && w.wanted.IsZero() {
		w.wanted, w.read = now, job.Figures.Throughput.Value
	}
	w.seen = now
}

// signsOf names what a sweep finds wrong with a job, however briefly.
func signsOf(job sweep.Job) (signs []string) {
	switch {
	case job.Status == sweep.Vanished && job.Job.State == "FAILED":
		return []string{job.Job.ID}
	case job.Gone() || job.Status == sweep.Unchecked:
		return nil
	case job.Figures.Busy.AtLeast(saturated):
		signs = append(signs, job.Job.ID+saturatedSign)
	}
	for _, t := range slices.Concat(job.Troubles, job.Notices) {
		if t.Severity != diagnose.Info || !t.HeldUntil.IsZero() {
			signs = append(signs, fmt.Sprint(job.Job.ID, " ", t.Rule, " ", t.VertexID))
		}
	}
	return signs
}

// watch returns the job's entry. A new one starts from the store, so that a restart of the bot lifts no limit.
func (k *Keeper) watch(key string, job diagnose.Job) *watched {
	w := k.jobs[key]
	if w == nil {
		w = &watched{seen: time.Now()}
		stored, _ := snapshots.Keys(k.DB, key+"\x00") // A store that cannot be read takes no snapshots either.
		for _, name := range stored {
			if !strings.HasSuffix(name, failuresOnly) {
				w.taken = append(w.taken, timeOf(name))
			}
		}
		k.jobs[key] = w
	}
	w.job = job
	return w
}

func (w *watched) hasRoom(now time.Time) bool {
	w.taken = slices.DeleteFunc(w.taken, func(at time.Time) bool { return now.Sub(at) > 24*time.Hour })
	nth := perHour
	if len(w.taken) >= perDay {
		nth = 1
	}
	return len(w.taken) < nth || now.Sub(w.taken[len(w.taken)-nth]) >= time.Hour
}

func (k *Keeper) saveFailures(jobs []sweep.Job) {
	if len(jobs) == 0 {
		return
	}
	err := k.DB.Update(func(tx *store.Tx) error {
		for _, job := range jobs {
			first := job.Failures[len(job.Failures)-1].At
			s := &diagnose.Snapshot{Format: diagnose.SnapshotFormat, Failures: &diagnose.Failures{Recent: job.Failures}}
			if err := save(tx, store.TimeKey(job.Key, first)+failuresOnly, s); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		k.Log.Error("could not store the first failures of restarting jobs", "error", err)
	}
}

// Collected takes every diagnosis, whoever asked for it, and stores those that add something.
func (k *Keeper) Collected(s *diagnose.Snapshot, report *diagnose.Report) {
	key, err := k.Key(s.Job)
	if err != nil {
		return
	}
	var causes []string
	for _, f := range report.Findings {
		if f.Severity != diagnose.Info && f.CausedBy == "" {
			causes = append(causes, fmt.Sprint(f.Rule, f.VertexID))
		}
	}
	now, found := time.Now(), fmt.Sprint(s.Job.ID, causes, report.Brief.Changed.Kind, len(s.Profiles) > 0)

	k.mu.Lock()
	w := k.watch(key, s.Job)
	room := w.hasRoom(now)
	repeated := found == w.found && len(w.taken) > 0 && now.Sub(w.taken[len(w.taken)-1]) < repeatAfter
	keep := room && (!w.wanted.IsZero() || len(causes) > 0 && !repeated)
	if keep {
		w.wanted, w.taken, w.found, w.seen = time.Time{}, append(w.taken, now), found, now
	}
	k.mu.Unlock()
	if !keep {
		return
	}
	if err := Save(k.DB, key, now, s); err != nil {
		k.Log.Error("could not store a snapshot", "job", key, "error", err)
	}
}

// Run collects the snapshots that are due, until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.wake:
		}
		k.startDue(ctx, &running)
	}
}

func (k *Keeper) startDue(ctx context.Context, running *sync.WaitGroup) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, w := range k.jobs {
		if !w.wanted.IsZero() && w.cancel == nil && w.hasRoom(time.Now()) {
			ctx, cancel := context.WithCancel(ctx)
			job := w.job
			w.cancel = cancel
			running.Go(func() { k.collect(ctx, w, job) })
		}
	}
}

func (k *Keeper) collect(ctx context.Context, w *watched, job diagnose.Job) {
	began := time.Now()
	if err := k.Collect(ctx, job); err != nil && ctx.Err() == nil {
		k.Log.Warn("no snapshot of a job in trouble", "cluster", job.Cluster, "job", job.Name, "error", err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	// An attempt that stored nothing counts against the job's limit, and the next sweep asks for another.
	if !w.wanted.IsZero() && !w.wanted.After(began) {
		w.signs, w.wanted, w.taken = nil, time.Time{}, append(w.taken, time.Now())
	}
	w.cancel()
	w.cancel = nil
	k.signal()
}

func (k *Keeper) signal() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}
