package incident

import (
	"context"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/flink"
)

// Triage is a diagnosis that comes before the thread, because it decides which thread:
// an old one, a group's or a new one. A job that is alone in trouble for the first time needs none.

const (
	// triagePatience is how long trouble may go untold for the sake of triage.
	triagePatience = 45 * time.Second
	// More jobs than this could not be diagnosed in that time, and are named at once.
	maxUntold = 30
	// This many at once keep a cluster's share of the queue busy.
	triagesPerCluster = 4
	// This many diagnoses show whether a storm has an origin.
	enoughDiagnoses = 16
	// A diagnosis that is older than this is not posted as a report.
	evidenceLasts = 2 * time.Minute
)

// company counts a channel's recent incidents, by whether they could have an origin in common.
type company struct{ undiagnosed, withOrigin, withoutOrigin int }

// companies returns them by channel.
func (m *Manager) companies(now time.Time) map[string]company {
	all := map[string]company{}
	for _, r := range m.records {
		undiagnosed, recent := r.Looked.IsZero(), r.open() && now.Sub(r.Waiting) <= together
		if !r.returnedAt.IsZero() {
			undiagnosed, recent = true, true
		}
		if !recent {
			continue
		}
		channel := m.groupChannel(r, now)
		c := all[channel]
		switch {
		case undiagnosed:
			c.undiagnosed++
		case r.origin().IsZero():
			c.withoutOrigin++
		default:
			c.withOrigin++
		}
		all[channel] = c
	}
	return all
}

// needsTriage reports whether r is to be diagnosed before it gets a thread.
func (c company) needsTriage(r *record, now time.Time) bool {
	inCompany := c.undiagnosed > 1 || c.withOrigin > 0
	// In a large storm that shows no origin, diagnosing every job would only load the cluster.
	fruitless := c.withoutOrigin >= max(enoughDiagnoses, c.withOrigin)
	return r.inTriage || r.Looked.IsZero() && r.groupable() && now.Sub(r.Waiting) <= together && inCompany && !fruitless
}

// delays reports whether r, which has been diagnosed, should wait for the diagnoses of the others.
func (c company) delays(r *record, now time.Time) bool {
	return !r.Looked.IsZero() && !r.origin().IsZero() && c.undiagnosed > 0 && now.Sub(r.Waiting) < triagePatience
}

// startTriage marks and returns those of the incidents, in order, for which their cluster has room.
func (m *Manager) startTriage(incidents []*record) (started []*record) {
	running := map[string]int{}
	for _, r := range m.records {
		if r.inTriage {
			running[r.Job.Cluster]++
		}
	}
	for _, r := range incidents {
		if !r.inTriage && running[r.Job.Cluster] < triagesPerCluster && m.writers[triageID(r)] == nil {
			r.inTriage, started = true, append(started, r)
			running[r.Job.Cluster]++
		}
	}
	return started
}

func triageID(r *record) string { return "triage/" + r.ID }

// triage is a step that says nothing in Slack. If Flink fails, the incident goes on without a diagnosis.
func (t *thread) triage(ctx context.Context) (done bool, err error) {
	t.read()
	e, _ := t.Investigations.Collect(ctx, t.r.Job, flink.ForAlert)
	t.change(func(r *record) {
		r.inTriage = false
		switch now := time.Now(); {
		case ctx.Err() != nil:
		case r.returned(now):
			t.place(r, e, now)
		case r.open() && r.Thread.Channel == "" && r.Problem.found():
			// It was reopened meanwhile, and keeps its diagnosis.
			r.Looked = now
		case r.open() && r.Thread.Channel == "":
			r.diagnosed(e, now)
			r.evidence = e
		}
	})
	return true, nil
}
