// Package watch keeps who wants to hear about a job, and which jobs nobody wants
// to hear about for now. Both follow a job from one deployment to the next.
package watch

import (
	"log/slog"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

// Watcher is someone to notify of a job's incidents.
type Watcher struct {
	User string `json:"user"`
	// Channel is where they asked. Check that it may still see the job.
	Channel string `json:"channel"`
}

type watch struct {
	Watcher
	Job diagnose.Job `json:"job"`
}

type mute struct {
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	By    string    `json:"by"`
}

const (
	watchers = store.Table[watch]("watchers")
	mutes    = store.Table[mute]("mutes")
)

func jobKey(job diagnose.Job) string { return command.Lineage(job) + "\x00" }

// List has the watches and mutes. It is safe for concurrent use.
type List struct {
	db  *store.DB
	log *slog.Logger
}

// New returns the list that is kept in db.
func New(db *store.DB, log *slog.Logger) *List { return &List{db, log} }

// Muted reports whether sweeps and alerts should keep quiet about a job, and
// until when. A mute that cannot be read does not count.
func (l *List) Muted(job diagnose.Job, now time.Time) (until time.Time, muted bool) {
	records, err := mutes.List(l.db, jobKey(job))
	if err != nil {
		l.log.Error("could not read a mute", "error", err)
	}
	for _, r := range records {
		if r.Value.covers(job) && r.Value.Until.After(until) {
			until = r.Value.Until
		}
	}
	return until, now.Before(until)
}

// covers takes in a later deployment under a new version's name, but not a
// sibling such as orders-v2 that was already running beside orders-v1.
func (m mute) covers(job diagnose.Job) bool { return m.Name == job.Name || job.Started.After(m.Since) }

// setMute replaces the mutes that cover a job with m, or with none if m is nil.
func (l *List) setMute(job diagnose.Job, m *mute) error {
	return l.db.Update(func(tx *store.Tx) error {
		records, err := mutes.List(tx, jobKey(job))
		for _, r := range records {
			if err == nil && (r.Value.covers(job) || time.Now().After(r.Value.Until)) {
				err = mutes.Delete(tx, r.Key)
			}
		}
		if err != nil || m == nil {
			return err
		}
		return mutes.Put(tx, jobKey(job)+job.Name, *m)
	})
}

// Watchers returns those who watch a job.
func (l *List) Watchers(job diagnose.Job) (found []Watcher) {
	records, err := watchers.List(l.db, jobKey(job))
	if err != nil {
		l.log.Error("could not read the watchers", "error", err)
	}
	for _, r := range records {
		found = append(found, r.Value.Watcher)
	}
	return found
}

// Watched returns the jobs that anyone watches, as they were then, so that a
// watch can be ended after its job has.
func (l *List) Watched() (jobs []diagnose.Job) {
	records, err := watchers.List(l.db, "")
	if err != nil {
		l.log.Error("could not read the watchers", "error", err)
	}
	for _, r := range records {
		jobs = append(jobs, r.Value.Job)
	}
	return jobs
}
