package command

import (
	"context"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/diagnose/explain"
	"github.com/flink-bp/flink-bp/diagnose/redact"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// ResumeWithin is how long after a request a restart still takes it up, beyond the
	// time that those before it may take. Later, nobody is waiting.
	ResumeWithin = 25 * time.Minute
	// timePerCall is that of a whole thread at Slack's pace.
	timePerCall = 6 * time.Second
	// MaxAttempts limits work that keeps being cut short, since it may be what kills
	// the bot. It leaves room for a few crashes in a row that have another cause.
	MaxAttempts = 5
)

// journal has the requests that were acknowledged and are not answered yet.
// Slack does not send those again.
const journal = store.Table[entry]("requests")

type entry struct {
	Request  inbound.Request `json:"request"`
	Received time.Time       `json:"received"`
	Attempts int             `json:"attempts"`
	Backlog  time.Duration   `json:"backlog,omitempty"`

	key string
}

// Replay takes up the requests and announcements that a crash left unfinished.
// Call it once, before the first Handle.
func (r *Router) Replay(ctx context.Context) {
	r.loadNotices()
	records, err := journal.List(r.Store, "")
	if err != nil {
		r.Log.Error("could not read the unanswered requests", "error", err)
	}
	for _, record := range records {
		e := record.Value
		e.key = record.Key
		if time.Since(e.Received) > ResumeWithin+e.Backlog {
			r.journalRemove(e)
		} else {
			r.start(ctx, e)
		}
	}
}

// journalAdd returns once e is on disk. Without a store the request is still answered.
// A pasted trace or another tool's message is never stored, since it may hold secrets.
func (r *Router) journalAdd(e entry) {
	if e.Request.Kind == inbound.Shortcut || isPaste(e.Request) || explain.IsPasted(e.Request.Value) {
		return
	}
	e.Request.Text, e.Request.Value = redact.Secrets(e.Request.Text), redact.Secrets(e.Request.Value)
	if err := r.Store.Batch(func(tx *store.Tx) error { return journal.Put(tx, e.key, e) }); err != nil {
		r.Log.Error("could not store a request; it will not survive a crash", "error", err)
	}
}

func (r *Router) journalRemove(e entry) {
	// Reading first saves a write for a request that was handed over or never stored.
	if _, found, err := journal.Get(r.Store, e.key); err == nil && !found {
		return
	}
	if err := r.Store.Batch(func(tx *store.Tx) error { return journal.Delete(tx, e.key) }); err != nil {
		r.Log.Error("could not remove an answered request from the store", "error", err)
	}
}

// HandOver stops a restart from running the call again. It is for a command that
// stores its own record of the work in the same transaction.
func (c *Call) HandOver(tx *store.Tx) error {
	if c.key == "" {
		return nil
	}
	return journal.Delete(tx, c.key)
}
