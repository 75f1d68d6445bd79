package incident

import (
	"context"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/diagnose"
)

// Swept implements sweep.Listener.
func (m *Manager) Swept(_ context.Context, c sweep.Cluster) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if c.Unreachable.IsZero() {
		m.reached(c, now)
	} else {
		m.missed(c, now)
	}
	_ = m.save() // The next tick tries again.
}

// InIncident implements sweep.Listener.
func (m *Manager) InIncident(job diagnose.Job) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.live[job.Cluster], func(r *record) bool {
		return r.open() && r.Quiet.IsZero() && !r.aboutCluster() && r.Job.ID == job.ID
	})
}

func (m *Manager) reached(c sweep.Cluster, now time.Time) {
	delete(m.failures, c.Name)
	m.followRedeploys(now)
	reported := map[*record]bool{}
	for _, job := range c.Jobs {
		if m.superseded(job.Job) || m.staysRetired(job.Job) {
			continue
		}
		r := m.find(job.Job, now)
		if job.Waiting {
			// Its status is no news, and must not count towards a recovery again.
			if r != nil {
				r.Seen, reported[r] = now, true
			}
			continue
		}
		bad := job.Status == sweep.Troubled || job.Status == sweep.Vanished
		if r == nil && bad {
			r = m.begin(job.Job, now)
		}
		if r != nil && (r.open() || bad || len(r.Troubles) > 0) {
			r.swept(job, now)
			m.changed(r, now)
			reported[r] = true
		}
	}
	for _, r := range m.live[c.Name] {
		switch {
		case reported[r] || len(r.Troubles) == 0:
			continue
		case r.aboutCluster() && m.Fleet.Cluster(c.Name) != nil:
			r.cleared()
		default:
			// Sweeps have given the job or the cluster up.
			r.Troubles, r.Clear = nil, 0
		}
		m.changed(r, now)
	}
}

func (r *record) swept(job sweep.Job, now time.Time) {
	// Another record, such as that of a successor that ran beside the job, never had its troubles.
	sameRecord := r.Key == job.Key
	r.Key, r.Seen = job.Key, now
	r.follow(job.Job)
	switch job.Status {
	case sweep.Troubled:
		var causes []cause
		r.TroubledSince = now
		for _, t := range job.Troubles {
			causes = append(causes, cause{string(t.Rule), t.Severity, t.Summary, t.VertexID})
			if !t.Since.IsZero() && t.Since.Before(r.TroubledSince) {
				r.TroubledSince = t.Since
			}
		}
		r.backdate(r.TroubledSince)
		r.troubled(now, causes...)
		r.Recovery = job.RecoveredAt
	case sweep.Vanished:
		severity := diagnose.Critical
		if job.Job.State == "CANCELED" {
			severity = diagnose.Warning
		}
		r.troubled(now, cause{Kind: vanished, Severity: severity, Summary: job.Reason})
	case sweep.Clear:
		if sameRecord && len(r.Troubles) > 0 && !r.has(vanished) && job.RecoveredAt.Equal(r.Recovery) {
			r.Troubles, r.Waived = nil, true
		}
		r.cleared()
	case sweep.Pending, sweep.Unchecked:
		r.Clear = 0
	case sweep.Finished:
		r.Troubles = nil
	}
	if job.Status != sweep.Vanished && r.has(vanished) && job.Job.Running() {
		r.Troubles = nil
	}
	r.measured(job.Figures.Backpressure, job.Figures.Lag, job.Figures.Checkpoint)
}

// backdate takes the start of the first trouble that sweeps report in an incident.
func (r *record) backdate(since time.Time) {
	if !r.Swept && !since.IsZero() && since.Before(r.Opened) {
		r.Began = since
	}
}

func (r *record) troubled(now time.Time, causes ...cause) {
	r.Troubles, r.Seen, r.Clear, r.Swept = causes, now, 0, true
}

func (r *record) cleared() {
	r.Clear++
	if r.Clear >= sweepsUntilRecovered {
		r.Troubles = nil
	}
}

// missed reports an unreachable cluster to each channel that would hear of its
// jobs. Their own incidents stay as they are, since nothing is known of them.
func (m *Manager) missed(c sweep.Cluster, now time.Time) {
	m.failures[c.Name]++
	reports := map[string]*record{}
	for _, r := range m.live[c.Name] {
		if !r.aboutCluster() {
			r.Seen, r.Clear = now, 0
		} else if r.reopenable(now) {
			reports[r.For] = r
		}
	}
	for _, channel := range m.clusterChannels(c) {
		r := reports[channel]
		if m.failures[c.Name] < sweepsUntilUnreachable && (r == nil || !r.open()) {
			continue
		}
		if r == nil {
			r = m.begin(diagnose.Job{Cluster: c.Name}, now)
			r.For, r.Opened = channel, c.Since
		}
		r.troubled(now, cause{Kind: unreachable, Severity: diagnose.Critical, Summary: c.Unreachable})
		m.changed(r, now)
	}
}

func (m *Manager) clusterChannels(c sweep.Cluster) []string {
	cfg := m.Config()
	channels := []string{cfg.Channel}
	for _, job := range c.Jobs {
		if !job.Gone() && !m.isRetired(job.Job) {
			channels = append(channels, cfg.RouteFor(job.Job).Channel)
		}
	}
	slices.Sort(channels)
	return slices.DeleteFunc(slices.Compact(channels), func(id string) bool {
		return id == "" || !cfg.ChannelFor(id).SeesCluster(c.Name)
	})
}
