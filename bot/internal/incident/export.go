package incident

import (
	"cmp"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// Timeline is one incident in plain text.
type Timeline struct {
	// Job has only a Cluster if that could not be reached.
	Job diagnose.Job
	// Period ends now if the incident is Open.
	diagnose.Period
	Open   bool
	Events []render.Event
}

// Timelines returns the incidents of the call's thread, the most urgent first, or else the
// latest of the job that it names. It leaves out those that its channel may not see.
func (m *Manager) Timelines(c *command.Call) (found []Timeline, err error) {
	if c.Job.Name == "" {
		m.mu.Lock()
		records, _ := m.targets(c, diagnose.Job{}, time.Now())
		for _, r := range records {
			found = append(found, timelineOf(c, m.rowOf(r), r.events))
		}
		m.mu.Unlock()
	}
	if len(found) > 0 {
		return found, nil
	}
	var row listed
	err = m.newestFirst(func(next listed) bool {
		meant := c.InThread() && next.thread == c.Place()
		if c.Job.Name != "" {
			meant = m.isOf(next, c.Job)
		}
		if meant && c.Channel.Sees(next.job) {
			row = next
		}
		return row.timeline == ""
	})
	if err != nil || row.timeline == "" {
		return nil, err
	}
	stored, err := timelines.List(m.DB, row.timeline)
	var events []event
	for _, e := range stored {
		events = append(events, e.Value)
	}
	return []Timeline{timelineOf(c, row, events)}, err
}

// timelineOf has what people wrote only in the channel where it was posted, which may be private.
func timelineOf(c *command.Call, row listed, events []event) Timeline {
	t := Timeline{
		Job: row.job, Period: diagnose.Period{From: row.began, To: cmp.Or(row.closed, time.Now())}, Open: row.closed.IsZero(),
	}
	for _, e := range events {
		if e.Text != "" && row.thread.Channel != c.Channel.ID {
			e.Text = c.Words.Label("export.note-elsewhere")
		}
		t.Events = append(t.Events, render.Event{At: e.At, Text: e.text(c.Words), Note: e.Text})
	}
	return t
}

// text has a user's id, since the bot may not read names.
func (e event) text(w words.Words) string {
	id := "timeline." + string(e.Kind)
	if e.Kind == eventClosed {
		id += "." + string(e.Ending)
	}
	var cause string
	if !e.Cause.Summary.IsZero() {
		cause = w.Say(e.Cause.Summary)
	}
	return chat.Clip(w.Label(id, diagnose.Text("user", e.User), diagnose.Text("cause", cause),
		diagnose.Flag("critical", e.Cause.Severity == diagnose.Critical)), maxNote)
}
