package incident

import (
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const (
	// These bound a record. A job beyond them has its incident all the same.
	maxAlarms, maxSeries = 50, 1000
	// Each member of an Alertmanager cluster may send its own copy, seconds apart.
	copiesWithin = time.Minute
)

// Alert is one notification about one set of labels. Its text has no secrets in it.
type Alert struct {
	// Series stands for the labels, and Starts tells one spell of firing from the next.
	Series   string    `json:"series"`
	Starts   time.Time `json:"starts"`
	Resolved bool      `json:"resolved,omitempty"`
	Received time.Time `json:"received"`
	Rule
}

// Rule is what the alerts of one name have in common.
type Rule struct {
	Name     string            `json:"name"`
	Severity diagnose.Severity `json:"severity"`
	Summary  string            `json:"summary,omitempty"`
	// Source and Runbook are web addresses.
	Source  string `json:"source,omitempty"`
	Runbook string `json:"runbook,omitempty"`
}

// Match is an alert with the jobs that it is about. A resolved one needs none.
type Match struct {
	Alert
	Jobs     []diagnose.Job
	Mismatch Mismatch
}

// Mismatch has the values of an alert's labels that fit no cluster and no run.
type Mismatch struct {
	Cluster string `json:"cluster,omitempty"`
	JobID   string `json:"job_id,omitempty"`
}

// alarm is the alerts of one name in an incident, often one for each subtask.
type alarm struct {
	Rule
	Series map[string]series `json:"series"`
}

type series struct {
	Starts   time.Time `json:"starts"`
	Heard    time.Time `json:"heard"`
	Repeats  int       `json:"repeats,omitempty"`
	Resolved bool      `json:"resolved,omitempty"`
	// Presumed is set if it was resolved although its sender never said so.
	Presumed bool     `json:"presumed,omitempty"`
	Mismatch Mismatch `json:"mismatch,omitzero"`
}

// Alerted folds alerts into incidents, in order. After an error the alerts may
// not be on disk, and passing them again does no harm.
func (m *Manager) Alerted(matches []Match) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.followRedeploys(now)
	for _, match := range matches {
		if match.Resolved {
			m.resolve(match.Alert, now)
			continue
		}
		for _, job := range match.Jobs {
			r := m.find(job, now)
			if r == nil {
				r = m.begin(job, now)
			}
			r.follow(job)
			r.fire(match.Alert, match.Mismatch)
			// Sweeps from before the alert say nothing about its end.
			if len(r.Troubles) == 0 {
				r.Clear = 0
			}
			m.changed(r, now)
		}
	}
	return m.save()
}

// Repeated folds in an alert that an incident already has, and reports whether
// one had. It serves when the alert's job can no longer be found.
func (m *Manager) Repeated(a Alert) (known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.eachSeries(a, func(r *record, all map[string]series) {
		if all[a.Series].Starts.Equal(a.Starts) {
			r.fire(a, Mismatch{})
			m.changed(r, time.Now())
			known = true
		}
	})
	return known
}

func (m *Manager) resolve(a Alert, now time.Time) {
	m.eachSeries(a, func(r *record, all map[string]series) {
		if s := all[a.Series]; !s.Resolved && !a.Starts.Before(s.Starts) {
			s.Resolved, s.Heard = true, a.Received
			all[a.Series] = s
			m.changed(r, now)
		}
	})
}

// eachSeries calls f for each incident that has heard of a's labels.
func (m *Manager) eachSeries(a Alert, f func(r *record, all map[string]series)) {
	for _, list := range m.live {
		for _, r := range list {
			for _, known := range r.Alarms {
				if _, has := known.Series[a.Series]; has {
					f(r, known.Series)
				}
			}
		}
	}
}

func (r *record) fire(a Alert, mismatch Mismatch) {
	i := slices.IndexFunc(r.Alarms, func(known alarm) bool { return known.Name == a.Name })
	if i < 0 {
		if len(r.Alarms) == maxAlarms {
			r.Alarms = slices.DeleteFunc(r.Alarms, func(old alarm) bool { return old.firing() == 0 })
		}
		i = len(r.Alarms)
		if i == maxAlarms {
			return
		}
		r.Alarms = append(r.Alarms, alarm{a.Rule, map[string]series{}})
	}
	r.Alarms[i].fire(a, mismatch)
}

func (al *alarm) fire(a Alert, mismatch Mismatch) {
	s, known := al.Series[a.Series]
	sameSpell := known && a.Starts.Equal(s.Starts)
	switch {
	case known && a.Starts.Before(s.Starts), sameSpell && a.Received.Sub(s.Heard) < copiesWithin:
		return
	case !known && !al.makeRoom():
		return
	case sameSpell:
		// Flink may have forgotten the run since the alert was first matched.
		s.Repeats, mismatch = s.Repeats+1, s.Mismatch
	}
	if al.firing() == 0 || rank(a.Severity) > rank(al.Severity) || len(al.Series) == 1 && known {
		al.Rule = a.Rule
	}
	al.Series[a.Series] = series{Starts: a.Starts, Heard: a.Received, Repeats: s.Repeats, Mismatch: mismatch}
}

func (al *alarm) makeRoom() bool {
	for id, s := range al.Series {
		if s.Resolved && len(al.Series) == maxSeries {
			delete(al.Series, id)
		}
	}
	return len(al.Series) < maxSeries
}

func (al *alarm) firing() (n int) {
	for _, s := range al.Series {
		if !s.Resolved {
			n++
		}
	}
	return n
}

func (al *alarm) repeats() (most int) {
	for _, s := range al.Series {
		most = max(most, s.Repeats)
	}
	return most
}

func (al *alarm) cause() cause {
	summary := diagnose.NewNote("incident.alert-fired", diagnose.Text("name", al.Name))
	return cause{"alert/" + al.Name, al.Severity, summary}
}
