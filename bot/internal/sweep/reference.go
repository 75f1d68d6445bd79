package sweep

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// Sampling stacks pauses a JVM briefly, so healthy jobs get little of it.
const (
	profiledPerSweep = 2
	profiledVertices = 10
	profiledAtOnce   = 3
	// A vertex less busy than this would show in hardly a sample.
	leastProfiledBusy = 0.01
	// profileRecheck is when a deployment that got no profile is tried again.
	profileRecheck = 24 * time.Hour
	// A regression shows within three samples; one more makes sure that there is none.
	fewestHealthySamples = 4
)

// profiler takes one healthy profile of each deployment on a cluster.
type profiler struct {
	running sync.Mutex

	mu    sync.Mutex
	tried map[diagnose.Job]time.Time
}

// candidate is a healthy deployment, with a reference to fill in for each of its busiest vertices.
type candidate struct {
	key        string
	job        diagnose.Job
	references []diagnose.Reference
}

// wants reports whether the job has proved healthy. Until a new deployment has,
// the old one's profile is what a regression is compared with.
func (p *profiler) wants(job *Job, cfg *config.Config) bool {
	slower := slices.ContainsFunc(job.Notices, func(t Trouble) bool { return t.VertexID != "" })
	if job.Status != Clear || slower || job.Counters.Healthy < max(cfg.Baseline.MinSamples, fewestHealthySamples) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.tried[job.Job]) > profileRecheck
}

func (p *profiler) note(job diagnose.Job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tried == nil {
		p.tried = map[diagnose.Job]time.Time{}
	}
	maps.DeleteFunc(p.tried, func(_ diagnose.Job, at time.Time) bool { return time.Since(at) > profileRecheck })
	p.tried[job] = time.Now()
}

func newCandidate(job *Job, s *diagnose.Snapshot) candidate {
	c := candidate{key: job.Key, job: job.Job}
	busiest := slices.SortedStableFunc(slices.Values(s.Vertices), func(a, b diagnose.Vertex) int {
		return cmp.Compare(b.Total.Busy.Value, a.Total.Busy.Value)
	})
	for _, v := range busiest[:min(len(busiest), profiledVertices)] {
		if cost := s.Reading(diagnose.MeasureCost, &v); cost.Known && v.Total.Busy.Value >= leastProfiledBusy {
			c.references = append(c.references, diagnose.Reference{
				Taken: s.Taken, JobID: s.Job.ID, Operators: v.Operators, Cost: cost.Value,
				Profile: diagnose.Profile{VertexID: v.ID},
			})
		}
	}
	return c
}

func (w *worker) keepReferences(ctx context.Context, client *flink.Client, healthy []candidate) {
	if !w.profiler.running.TryLock() {
		return
	}
	defer w.profiler.running.Unlock()
	for _, c := range healthy {
		w.profiler.note(c.job)
		if err := w.keepReference(ctx, client, c); err != nil {
			w.Log.Debug("no reference profile", "job", c.key, "error", err)
		}
	}
}

func (w *worker) keepReference(ctx context.Context, client *flink.Client, c candidate) error {
	// Unreadable references are replaced.
	stored, _ := baseline.LoadReferences(w.DB, c.key)
	for _, ref := range stored {
		if ref.JobID == c.job.ID && ref.Taken.After(c.job.Started) {
			return nil
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(profiledAtOnce)
	for i := range c.references {
		group.Go(func() error {
			profile, err := client.FlameGraph(ctx, c.job.ID, c.references[i].Profile.VertexID)
			if err == nil {
				c.references[i].Profile = *profile
			}
			return err
		})
	}
	if err := group.Wait(); err != nil || len(c.references) == 0 {
		return err
	}
	w.storing.Lock()
	defer w.storing.Unlock()
	track, err := baseline.Load(w.DB, c.key)
	if err != nil || track.Run.JobID != c.job.ID {
		return err
	}
	stored.Update(track, c.references)
	return stored.Save(w.DB, c.key)
}
