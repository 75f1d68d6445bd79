package incident

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Alertmanager sends nothing about an alert that ends while it is silenced,
// inhibited or in a mute window. This file decides when to presume such an end.

const (
	// An alert that was repeated this recently is not silenced.
	heardLately = 15 * time.Minute
	// Alertmanager and Grafana repeat a firing alert every 4 hours by default.
	repeatOverdue = 4*time.Hour + 30*time.Minute
	// A job whose alerts may have ended is measured at least this often.
	longestSilencePause = time.Hour
)

// lastHeard returns when a firing alert was last sent; zero if none is firing.
func (r *record) lastHeard() (last time.Time) {
	for _, a := range r.Alerts {
		for _, s := range a.Series {
			if !s.Resolved && s.Heard.After(last) {
				last = s.Heard
			}
		}
	}
	return last
}

// mayHaveEnded reports whether only alerts keep the incident open, and there is
// reason to think that they are over: their repeat is overdue, or the bot saw the
// trouble itself and sweeps no longer do. Clear sweeps alone are no reason, since
// an alert may be about something that the bot cannot see.
func (r *record) mayHaveEnded(now time.Time) bool {
	heard := r.lastHeard()
	if !r.open() || heard.IsZero() || len(r.Troubles) > 0 || now.Sub(heard) < heardLately {
		return false
	}
	sawTrouble := r.Swept || r.Before != nil && r.Before.Troubled()
	// The trouble that has passed may have been that of another alert, whose end did arrive.
	otherEnded := slices.ContainsFunc(r.Alerts, func(a alertGroup) bool {
		return a.endedSince(heard.Add(-copiesWithin))
	})
	return now.Sub(heard) >= repeatOverdue || sawTrouble && !otherEnded && r.Clear >= sweepsUntilRecovered
}

func (g *alertGroup) endedSince(t time.Time) bool {
	for _, s := range g.Series {
		if s.Heard.After(t) {
			return g.firing() == 0
		}
	}
	return false
}

// presumeEnded resolves the firing alerts. A repeat makes one fire again.
func (m *Manager) presumeEnded(r *record, now time.Time) {
	for _, a := range r.Alerts {
		for id, s := range a.Series {
			if !s.Resolved {
				s.Resolved, s.Presumed = true, true
				a.Series[id] = s
			}
		}
	}
	m.changed(r, now)
}

// checkSilence measures the job, and ends its alerts if it is well or gone.
func (t *thread) checkSilence(ctx context.Context) {
	heard := t.r.lastHeard()
	t.silenceCheckAt = time.Now().Add(min(max(time.Since(heard)/2, diagnoseEvery), longestSilencePause))
	after, err := t.measure(ctx)
	well := err == nil && !inconclusive(t.r.Before, after) && !persists(t.r.Before, after)
	if !well && !errors.Is(err, errJobGone) {
		return
	}
	t.change(func(r *record) {
		if r.lastHeard().Equal(heard) {
			t.presumeEnded(r, time.Now())
		}
	})
}
