package investigate

import (
	"cmp"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/store"
)

// Subject is what a thread is about, so that a mention there need not say.
type Subject struct {
	Job  diagnose.Job `json:"job"`
	Lang render.Lang  `json:"lang"`
	// Before is the last report in the thread that found a problem, or else the first.
	Before *Outcome  `json:"before,omitempty"`
	Used   time.Time `json:"used"`
	// Asked is the time that the last answer about the past was about, unless a report has followed.
	Asked diagnose.Period `json:"asked,omitzero"`
}

const (
	subjects    = store.Table[Subject]("threads")
	subjectLife = 30 * 24 * time.Hour
)

func subjectKey(thread chat.Ref) string { return thread.Channel + "/" + thread.TS }

// Subject returns what a thread is about, if an investigation was written there.
func (r *Runner) Subject(thread chat.Ref) (Subject, bool) {
	subject, found, err := subjects.Get(r.Store, subjectKey(thread))
	if err != nil {
		r.Log.Error("could not read a thread's record", "error", err)
	}
	return subject, found && err == nil
}

// ThreadJob is Subject for those who need only the job and the language.
func (r *Runner) ThreadJob(thread chat.Ref) (diagnose.Job, render.Lang, bool) {
	subject, found := r.Subject(thread)
	return subject.Job, subject.Lang, found
}

// Remember makes a job the subject of a thread. A question about another job does
// not change what a thread is about.
func (r *Runner) Remember(thread chat.Ref, job diagnose.Job, lang render.Lang) {
	r.remember(thread, job, lang, func(*Subject) {})
}

// RememberAsked is Remember for an answer about the past.
func (r *Runner) RememberAsked(thread chat.Ref, job diagnose.Job, lang render.Lang, asked diagnose.Period) {
	r.remember(thread, job, lang, func(s *Subject) { s.Asked = asked })
}

func (w *writer) remember(e *Evidence) {
	if w.private {
		return
	}
	w.runner.remember(w.inside(), w.Job, w.Words.Lang(), func(s *Subject) {
		if e == nil {
			return
		}
		s.Asked = diagnose.Period{}
		if now := e.Outcome(); s.Before == nil || now.Troubled() {
			s.Before = &now
		}
	})
}

func (r *Runner) remember(thread chat.Ref, job diagnose.Job, lang render.Lang, change func(*Subject)) {
	key := subjectKey(thread)
	err := r.Store.Update(func(tx *store.Tx) error {
		subject, found, err := subjects.Get(tx, key)
		if err != nil || found && !r.Lineage.Same(subject.Job, job) {
			return err
		}
		subject.Job, subject.Lang, subject.Used = job, cmp.Or(subject.Lang, lang), time.Now()
		change(&subject)
		return subjects.Put(tx, key, subject)
	})
	if err != nil {
		r.Log.Error("could not store a thread's record; mentions there must name the job", "error", err)
	}
}

// Forget drops the records of threads that have been quiet for a month.
func (r *Runner) Forget(now time.Time) error {
	return r.Store.Update(func(tx *store.Tx) error {
		records, err := subjects.List(tx, "")
		for _, record := range records {
			if err == nil && now.Sub(record.Value.Used) > subjectLife {
				err = subjects.Delete(tx, record.Key)
			}
		}
		return err
	})
}
