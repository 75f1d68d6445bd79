// Package incident keeps one Slack thread for each problem of a job, whether sweeps
// or alerts report it, and a timeline of what happened and what people did.
//
// Sweeps and alerts only change stored records. Each thread has a goroutine that
// compares its record with what Slack has been told and sends the difference, so
// repeats, retries and restarts need no special handling.
package incident

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/lineage"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// Options is what a Manager needs.
type Options struct {
	Config         func() *config.Config
	DB             *store.DB
	Fleet          *fleet.Fleet
	Lineage        *lineage.Registry
	Chat           *chat.Client
	Investigations *investigate.Runner
	Watches        *watch.List
	Log            *slog.Logger
	Metrics        prometheus.Registerer
	// Tick is how often to look for what falls due by time alone, and the first
	// pause after a failure.
	Tick time.Duration
}

// Manager has all incidents. It is safe for concurrent use.
type Manager struct {
	Options
	wake   signal
	events *prometheus.CounterVec
	// routines has an element for each routine diagnosis that is under way.
	routines chan struct{}

	mu sync.Mutex
	// unsaved has the ids of the records and storms that differ from the store, as on a full disk.
	records map[string]*record
	storms  map[string]*storm
	unsaved map[string]bool
	// live has, by cluster, the records that are open or can be reopened.
	live map[string][]*record
	// writers has the signal of each goroutine that is writing to Slack, by id.
	writers map[string]signal
	// failures counts, by cluster, the sweeps in a row that could not reach it.
	failures map[string]int
	// retired is a copy of retirements.
	retired map[string]time.Time
}

// signal wakes one goroutine; several sends before it wakes count as one.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New returns a Manager that carries on from the store.
func New(o Options) (*Manager, error) {
	m := &Manager{
		Options: o, wake: make(signal, 1), routines: make(chan struct{}, maxRoutines),
		records: map[string]*record{}, storms: map[string]*storm{}, unsaved: map[string]bool{},
		live: map[string][]*record{}, writers: map[string]signal{}, failures: map[string]int{},
		retired: map[string]time.Time{},
	}
	incidents, err := records.List(o.DB, "")
	if err != nil {
		return nil, err
	}
	for _, r := range incidents {
		m.records[r.Key] = &r.Value
		r.Value.upgrade()
		if err := r.Value.loadTimeline(o.DB); err != nil {
			return nil, err
		}
		if r.Value.storedEvents == 0 {
			m.unsaved[r.Key] = true
		}
	}
	stopped, err := retirements.List(o.DB, "")
	if err != nil {
		return nil, err
	}
	for _, r := range stopped {
		m.retired[r.Key] = r.Value
	}
	summaries, err := storms.List(o.DB, "")
	if err != nil {
		return nil, err
	}
	for _, s := range summaries {
		m.storms[s.Key] = &s.Value
	}
	m.prune(time.Now())

	metrics := promauto.With(o.Metrics)
	m.events = metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "flink_bp_incidents_total",
		Help: "Incidents that were opened, and closed as " +
			"resolved, remains, unconfirmed, waived, ended, by-hand, retired or superseded.",
	}, []string{"event"})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flink_bp_incidents_open", Help: "Incidents that are open."},
		func() float64 { return m.count((*record).open) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_incidents_without_thread",
		Help: "Open incidents that are muted, held back in a storm, or could not be posted.",
	}, func() float64 {
		return m.count(func(r *record) bool { return r.open() && r.Thread.Root == "" && m.groupOf(r) == nil })
	})
	return m, nil
}

func (m *Manager) count(is func(*record) bool) (n float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.records {
		if is(r) {
			n++
		}
	}
	return n
}

// Run keeps Slack up to date until ctx ends. What is under way by then may
// finish on work.
func (m *Manager) Run(ctx, work context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var writing sync.WaitGroup
	defer writing.Wait()
	defer cancel()
	ticker := time.NewTicker(m.Tick)
	defer ticker.Stop()
	for {
		for _, s := range m.plan(time.Now()) {
			writing.Go(func() { m.write(ctx, work, s) })
		}
		select {
		case <-ctx.Done():
			return
		case <-m.wake:
		case <-ticker.C:
		}
	}
}

// plan does what needs neither Slack nor Flink, and returns the writers to start.
func (m *Manager) plan(now time.Time) (start []threadWriter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.prune(now)
	undiagnosed := m.placeReturns(now)
	undiagnosed = append(undiagnosed, m.admit(now)...)
	_ = m.save() // It is tried again at the next tick.

	startWriter := func(id string, step step) {
		if m.writers[id] == nil {
			m.writers[id] = make(signal, 1)
			start = append(start, threadWriter{id, m.writers[id], step})
		}
	}
	for _, r := range m.startTriage(undiagnosed) {
		startWriter(triageID(r), (&thread{Manager: m, id: r.ID}).triage)
	}
	for id, r := range m.records {
		switch {
		case r.Settled:
		case r.Thread.Channel != "":
			startWriter(id, (&thread{Manager: m, id: id}).step)
		case m.groupOf(r) != nil:
			startWriter(id, (&thread{Manager: m, id: id}).stepInGroup)
		}
	}
	for id, s := range m.storms {
		if !s.Settled {
			startWriter(id, func(ctx context.Context) (bool, error) { return m.summarize(ctx, id) })
		}
	}
	return start
}

// prune drops old records and stale causes, and rebuilds the index of live records.
func (m *Manager) prune(now time.Time) {
	clear(m.live)
	inUse := map[string]bool{}
	for id, r := range m.records {
		inUse[r.Storm] = true
		r.evidence = r.freshEvidence()
		switch {
		case r.reopenable(now):
			m.live[r.Job.Cluster] = append(m.live[r.Job.Cluster], r)
			if r.expireStale(now) {
				m.changed(r, now)
			}
		case m.writers[id] != nil:
		case now.Sub(r.Closed) > keepFor:
			delete(m.records, id)
			m.unsaved[id] = true
		case r.Settled && !r.Report.IsZero():
			// Notes can still be added in its thread.
			thread := investigate.Thread{Channel: r.Thread.Channel, Root: r.Thread.Root}
			r.delivery, r.Alerts = delivery{Thread: thread, Settled: true}, nil
			m.unsaved[id] = true
		}
	}
	for id, s := range m.storms {
		if s.Settled && !inUse[id] && m.writers[id] == nil {
			delete(m.storms, id)
			m.unsaved[id] = true
		}
	}
	for _, list := range m.live {
		slices.SortFunc(list, func(a, b *record) int {
			return cmp.Or(a.Opened.Compare(b.Opened), cmp.Compare(a.ID, b.ID))
		})
	}
}

// begin adds a record for job. The caller gives it a cause.
func (m *Manager) begin(job diagnose.Job, now time.Time) *record {
	r := &record{ID: rand.Text(), Job: job, Opened: now, Waiting: now}
	m.records[r.ID] = r
	m.live[job.Cluster] = append(m.live[job.Cluster], r)
	m.events.WithLabelValues("opened").Inc()
	m.Log.Info("incident opened", "cluster", job.Cluster, "job", job.Name)
	return r
}

func (m *Manager) close(r *record, how ending, now time.Time) {
	e := event{At: now}
	if how == waived {
		e.User = r.last(eventAccepted, eventReset).User
	}
	m.closeAs(r, how, e)
}

// closeAs takes from e when the incident is closed, and by whom.
func (m *Manager) closeAs(r *record, how ending, e event) {
	r.Closed, r.Ending, e.Thread = e.At, how, m.threadOf(r)
	r.logClosing(e)
	m.unsaved[r.ID] = true
	m.writers[r.ID].send()
	m.events.WithLabelValues(string(how)).Inc()
	m.Log.Info("incident closed", "cluster", r.Job.Cluster, "job", r.Job.Name, "ending", how)
}

// changed is called after each change to a record's causes.
func (m *Manager) changed(r *record, now time.Time) {
	r.updateState(now)
	m.unsaved[r.ID] = true
	m.writers[r.ID].send()
	m.wake.send()
}

// save writes the changed records and storms in one transaction.
func (m *Manager) save() error {
	if len(m.unsaved) == 0 {
		return nil
	}
	err := m.DB.Update(func(tx *store.Tx) error {
		for id := range m.unsaved {
			err := cmp.Or(putOrDelete(tx, records, id, m.records[id]), putOrDelete(tx, storms, id, m.storms[id]))
			if r := m.records[id]; r != nil && err == nil {
				err = r.saveTimeline(tx)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		m.Log.Error("could not store incidents; they are kept in memory meanwhile", "error", err)
		return err
	}
	for id := range m.unsaved {
		if r := m.records[id]; r != nil {
			r.storedEvents = len(r.events)
		}
	}
	clear(m.unsaved)
	return nil
}

func putOrDelete[T any](tx *store.Tx, table store.Table[T], id string, value *T) error {
	if value == nil {
		return table.Delete(tx, id)
	}
	return table.Put(tx, id, *value)
}
