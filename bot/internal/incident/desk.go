// Package incident keeps one Slack thread for each job that is in trouble,
// whether sweeps or alerts say so.
//
// Sweeps and alerts only change stored records. Each thread has a goroutine that
// compares its record with what Slack has been told and sends the difference, so
// a repeat, a retry and a restart all come to the same thing.
package incident

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/fleet"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// Options is what a Desk needs.
type Options struct {
	Config         func() *config.Config
	DB             *store.DB
	Fleet          *fleet.Fleet
	Chat           *chat.Client
	Investigations *investigate.Runner
	Watches        *watch.List
	Log            *slog.Logger
	Metrics        prometheus.Registerer
	// Tick is how often to look for what falls due by time alone, and the first
	// pause after a failure.
	Tick time.Duration
}

// Desk has all incidents. It is safe for concurrent use.
type Desk struct {
	Options
	wake   signal
	events *prometheus.CounterVec

	mu sync.Mutex
	// records is ahead of the store by those in unsaved, as on a full disk.
	records map[string]*record
	storms  map[string]*storm
	unsaved map[string]bool
	// live has, by cluster, the records that are open or can be reopened.
	live map[string][]*record
	// scribes has the signal of each goroutine that is writing to Slack, by id.
	scribes map[string]signal
	// failures counts, by cluster, the sweeps in a row that could not reach it.
	failures map[string]int
}

// signal wakes one goroutine; wakings that it has not yet seen count as one.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New returns a Desk that carries on from the store.
func New(o Options) (*Desk, error) {
	d := &Desk{
		Options: o, wake: make(signal, 1),
		records: map[string]*record{}, storms: map[string]*storm{}, unsaved: map[string]bool{},
		live: map[string][]*record{}, scribes: map[string]signal{}, failures: map[string]int{},
	}
	incidents, err := records.List(o.DB, "")
	if err != nil {
		return nil, err
	}
	for _, r := range incidents {
		d.records[r.Key] = &r.Value
	}
	summaries, err := storms.List(o.DB, "")
	if err != nil {
		return nil, err
	}
	for _, s := range summaries {
		d.storms[s.Key] = &s.Value
	}
	d.tidy(time.Now())

	metrics := promauto.With(o.Metrics)
	d.events = metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "flink_bp_incidents_total", Help: "Incidents that were opened, and closed as resolved, remains, unconfirmed, waived or ended.",
	}, []string{"event"})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flink_bp_incidents_open", Help: "Incidents that are open."},
		func() float64 { return d.count((*record).open) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flink_bp_incidents_without_thread", Help: "Open incidents that are muted, held back in a storm, or could not be posted.",
	}, func() float64 { return d.count(func(r *record) bool { return r.open() && r.Thread.Root == "" }) })
	return d, nil
}

func (d *Desk) count(is func(*record) bool) (n float64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.records {
		if is(r) {
			n++
		}
	}
	return n
}

// Run keeps Slack up to date until ctx ends. What is under way by then may
// finish on work.
func (d *Desk) Run(ctx, work context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var writing sync.WaitGroup
	defer writing.Wait()
	defer cancel()
	ticker := time.NewTicker(d.Tick)
	defer ticker.Stop()
	for {
		for _, s := range d.plan(time.Now()) {
			writing.Go(func() { d.write(ctx, work, s) })
		}
		select {
		case <-ctx.Done():
			return
		case <-d.wake:
		case <-ticker.C:
		}
	}
}

// plan does what needs neither Slack nor Flink, and returns the scribes to start.
func (d *Desk) plan(now time.Time) (start []scribe) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tidy(now)
	d.admit(now)
	_ = d.save() // It is tried again at the next tick.

	hire := func(id string, step step) {
		if d.scribes[id] == nil {
			d.scribes[id] = make(signal, 1)
			start = append(start, scribe{id, d.scribes[id], step})
		}
	}
	for id, r := range d.records {
		if r.Thread.Channel != "" && !r.Settled {
			hire(id, (&thread{Desk: d, id: id}).step)
		}
	}
	for id := range d.storms {
		hire(id, func(ctx context.Context) (bool, error) { return d.summarize(ctx, id) })
	}
	return start
}

// tidy drops what has had its time, and rebuilds the index of live records.
func (d *Desk) tidy(now time.Time) {
	clear(d.live)
	for id, r := range d.records {
		switch {
		case r.reopenable(now):
			d.live[r.Job.Cluster] = append(d.live[r.Job.Cluster], r)
			if r.dropForsaken(now) {
				d.changed(r, now)
			}
		case d.scribes[id] != nil:
		case now.Sub(r.Closed) > keepFor:
			delete(d.records, id)
			d.unsaved[id] = true
		case r.Settled && !r.Report.IsZero():
			r.delivery, r.Alarms = delivery{Settled: true}, nil
			d.unsaved[id] = true
		}
	}
	for _, list := range d.live {
		slices.SortFunc(list, func(a, b *record) int { return cmp.Or(a.Opened.Compare(b.Opened), cmp.Compare(a.ID, b.ID)) })
	}
}

// begin adds a record for job. The caller gives it a cause.
func (d *Desk) begin(job diagnose.Job, now time.Time) *record {
	r := &record{ID: rand.Text(), Job: job, Family: sweep.Family(job.Name), Opened: now, Waiting: now}
	d.records[r.ID] = r
	d.live[job.Cluster] = append(d.live[job.Cluster], r)
	d.events.WithLabelValues("opened").Inc()
	d.Log.Info("incident opened", "cluster", job.Cluster, "job", job.Name)
	return r
}

func (d *Desk) close(r *record, how ending, now time.Time) {
	r.Closed, r.Ending = now, how
	d.unsaved[r.ID] = true
	d.events.WithLabelValues(string(how)).Inc()
	d.Log.Info("incident closed", "cluster", r.Job.Cluster, "job", r.Job.Name, "ending", how)
}

// find returns the incident that run belongs to, or nil. key is the run's name in
// sweeps, if known. alive reports whether the run with an id is still going: a
// job of the same name is then its twin, and not its successor.
func (d *Desk) find(run diagnose.Job, key string, alive func(id string) bool, now time.Time) *record {
	family := sync.OnceValue(func() string { return sweep.Family(run.Name) })
	for _, same := range []func(*record) bool{
		func(r *record) bool { return r.Job.ID == run.ID },
		func(r *record) bool { return key != "" && r.Key == key },
		func(r *record) bool { return (key == "" || r.Key == "") && !alive(r.Job.ID) && r.Family == family() },
	} {
		for _, r := range d.live[run.Cluster] {
			if !r.aboutCluster() && r.reopenable(now) && same(r) {
				return r
			}
		}
	}
	return nil
}

// changed is called after each change to a record's causes.
func (d *Desk) changed(r *record, now time.Time) {
	r.reconsider(now)
	d.unsaved[r.ID] = true
	d.scribes[r.ID].send()
	d.wake.send()
}

// save writes the changed records and storms in one transaction.
func (d *Desk) save() error {
	if len(d.unsaved) == 0 {
		return nil
	}
	err := d.DB.Update(func(tx *store.Tx) error {
		for id := range d.unsaved {
			if err := cmp.Or(mirror(tx, records, id, d.records[id]), mirror(tx, storms, id, d.storms[id])); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		d.Log.Error("could not store incidents; they are kept in memory meanwhile", "error", err)
		return err
	}
	clear(d.unsaved)
	return nil
}

func mirror[T any](tx *store.Tx, table store.Table[T], id string, value *T) error {
	if value == nil {
		return table.Delete(tx, id)
	}
	return table.Put(tx, id, *value)
}

// Brief is an incident in one line.
type Brief struct {
	Job      diagnose.Job
	Summary  diagnose.Note
	Severity diagnose.Severity
	// Recovered is zero while the incident is open.
	Opened, Recovered time.Time
}

// Recent returns the jobs' incidents that are open or have recovered since, oldest first.
func (d *Desk) Recent(since time.Time) (briefs []Brief) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range slices.SortedFunc(maps.Values(d.records), func(a, b *record) int { return a.Opened.Compare(b.Opened) }) {
		recovered := (r.Ending == resolved || r.Ending == unconfirmed) && !r.Closed.Before(since)
		if !r.aboutCluster() && (r.open() || recovered) {
			briefs = append(briefs, Brief{r.Job, r.summary(), r.Worst.Severity, r.Opened, r.Closed})
		}
	}
	return briefs
}
