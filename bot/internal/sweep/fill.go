package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/baseline"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/prometheus"
)

const (
	// Two weeks and a day give every weekday twice. mostFilled is that many samples of the default schedule.
	longestFill = 15 * 24 * time.Hour
	mostFilled  = 4320
	// Each waiting job holds a sample. The rest get their turn in a later sweep.
	mostFillsWaiting = 100
	// Nobody was asked about a shift in the job's past. One that has lasted this long is its normal.
	shiftSettles = 24 * time.Hour
)

// filler gives new jobs their baselines from Prometheus, one job at a time.
type filler struct {
	mu      sync.Mutex
	waiting []*diagnose.Snapshot
	working bool
	// tried is by the job's key.
	tried map[string]time.Time
}

// considerFill is called with each sample of a job that has been swept since born. After a failure it
// waits as long again as the job is old, since Prometheus may just not have scraped the job yet.
func (w *worker) considerFill(key string, born time.Time, live *diagnose.Snapshot) {
	if born.IsZero() || w.Fleet.Prometheus() == nil || !live.Job.Running() || len(live.Vertices) == 0 {
		return
	}
	f := &w.filler
	f.mu.Lock()
	defer f.mu.Unlock()
	last, tried := f.tried[key]
	queued := slices.ContainsFunc(f.waiting, func(s *diagnose.Snapshot) bool { return s.Job == live.Job })
	if queued || len(f.waiting)+len(w.unfilled) >= mostFillsWaiting || tried && live.Taken.Sub(last) < last.Sub(born) {
		return
	}
	own := *live
	own.History = nil
	f.tried[key], w.unfilled = live.Taken, append(w.unfilled, &own)
}

// startFills is called once the sweep has been stored.
func (w *worker) startFills(ctx context.Context) {
	f := &w.filler
	f.mu.Lock()
	defer f.mu.Unlock()
	f.waiting, w.unfilled = append(f.waiting, w.unfilled...), nil
	if f.working || len(f.waiting) == 0 {
		return
	}
	f.working = true
	maps.DeleteFunc(f.tried, func(_ string, at time.Time) bool { return time.Since(at) > 24*time.Hour })
	w.background.Go(func() {
		for live := f.next(); live != nil; live = f.next() {
			if err := w.fill(ctx, live); err != nil && ctx.Err() == nil {
				w.Log.Warn("a new job's baselines are not filled from Prometheus yet", "cluster", live.Job.Cluster,
					"job", live.Job.Name, "error", err)
			}
		}
	})
}

func (f *filler) next() (live *diagnose.Snapshot) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.working = len(f.waiting) > 0; f.working {
		live = f.waiting[0]
		f.waiting = slices.Delete(f.waiting, 0, 1)
	}
	return live
}

func (s *Sweeper) fill(ctx context.Context, live *diagnose.Snapshot) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	job, err := s.Status(live.Job)
	if err != nil {
		return err
	}
	own, err := baseline.Load(s.DB, job.Key)
	client, cfg := s.Fleet.Prometheus(), s.Config()
	if err != nil || client == nil || own.Fillable().IsZero() {
		return err
	}
	r := replay{own: own, judge: judge{options: baselineOptions(cfg), settings: cfg.SettingsFor(job.Job)}}
	step := stepOf(cfg.Sweep.Schedule)
	period := diagnose.Period{From: now().Add(-min(longestFill, mostFilled*step)), To: now()}
	partial, err := client.Samples(ctx, prometheus.Query{Job: live.Job, Live: live, Period: period, Step: step}, r.add)
	if err != nil {
		return err
	}
	if r.track != nil && r.track.Run.JobID != live.Job.ID {
		return errors.New("it has no samples of this deployment")
	}
	return s.edit(live.Job, func(job *Job, track *baseline.Track) {
		if track.Fill(r.track) {
			job.Learning = track.Learning(r.options)
			s.Log.Info("filled a new job's baselines from Prometheus", "cluster", job.Job.Cluster, "job", job.Job.Name,
				"samples", track.Samples, "partial", len(partial) > 0)
		}
	})
}

// stepOf is the time between sweeps. Rates over another length of time would scatter differently.
func stepOf(schedule config.Schedule) time.Duration {
	next := schedule.Next(now())
	return min(max(schedule.Next(next).Sub(next), prometheus.FinestStep), time.Hour)
}

// replay judges a job's past samples as sweeps would have, so that its troubles stay out of the baselines.
type replay struct {
	judge
	own *baseline.Track
	// track has the samples since the job has had its present vertices.
	track *baseline.Track
	job   Job
}

func (r *replay) add(s *diagnose.Snapshot) error {
	incomplete := slices.ContainsFunc(s.Gaps, func(g diagnose.Gap) bool { return g.Data == diagnose.DataMetrics })
	switch {
	case incomplete:
		return nil
	case len(s.Vertices) > 0 && (r.track == nil || !r.own.HasPlanOf(s)):
		r.track, r.job = r.own.Blank(s), Job{Job: s.Job}
	}
	if r.track == nil {
		return nil
	}
	if err := r.assess(&r.job, r.track, s); err != nil {
		return err
	}
	if slices.ContainsFunc(r.track.Shifts, func(shift diagnose.Shift) bool { return s.Taken.Sub(shift.Since) > shiftSettles }) {
		r.track.Accept()
		r.job.Troubles = nil
	}
	return nil
}
