package incident

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/when"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

const listedRows = 15

// listed is an incident as a row of the list.
type listed struct {
	job diagnose.Job
	// began is when the trouble did. closed and lasted are zero while the incident is open.
	began, closed time.Time
	lasted        time.Duration
	summary       diagnose.Note
	thread        chat.Ref
	// timeline is the incident's timelineKey.
	timeline string
}

// threadOf returns the incident's own thread, or else the message that stands for it and others. It may be zero.
func (m *Manager) threadOf(r *record) chat.Ref {
	if r.Thread.Root != "" {
		return chat.Ref{Channel: r.Thread.Channel, TS: r.Thread.Root}
	}
	if s := m.storms[r.Storm]; s != nil && s.TS != "" {
		return chat.Ref{Channel: s.Channel, TS: s.TS}
	}
	return chat.Ref{}
}

func (m *Manager) rowOf(r *record) listed {
	row := listed{job: r.Job, began: r.began(), closed: r.Closed, summary: r.summary()}
	row.thread = cmp.Or(m.threadOf(r), r.last(eventClosed).Thread)
	if !r.open() {
		row.lasted = r.lasted()
	}
	return row
}

// recentRows has the incidents that still have a record, by their timelineKey.
func (m *Manager) recentRows() map[string]listed {
	m.mu.Lock()
	defer m.mu.Unlock()
	rows := map[string]listed{}
	for _, r := range m.records {
		rows[r.timelineKey()] = m.rowOf(r)
	}
	return rows
}

// newestFirst passes each job's incident to visit, until that returns false. Of an old one only the closing is read.
func (m *Manager) newestFirst(visit func(listed) bool) error {
	rows := m.recentRows()
	keys, err := timelines.Keys(m.DB, "")
	if err != nil {
		return err
	}
	lastEvents := map[string]string{}
	for _, key := range keys {
		lastEvents[key[:strings.LastIndex(key, "/")+1]] = key
	}
	var incidents []string
	for key := range lastEvents {
		incidents = append(incidents, key)
	}
	for key := range rows {
		incidents = append(incidents, key)
	}
	slices.Sort(incidents)
	for _, key := range slices.Backward(slices.Compact(incidents)) {
		row, recent := rows[key]
		if !recent {
			if row, err = m.storedRow(key, lastEvents[key]); err != nil {
				return err
			}
		}
		if row.timeline = key; row.job.Name != "" && !visit(row) {
			break
		}
	}
	return nil
}

// storedRow returns the zero row for a timeline without a closing.
func (m *Manager) storedRow(timeline, lastEvent string) (row listed, err error) {
	closing, _, err := timelines.Get(m.DB, lastEvent)
	if err != nil {
		return row, err
	}
	// A note may follow the closing, and an older closing does not say when the trouble began.
	if closing.Kind != eventClosed || closing.Began.IsZero() {
		events, err := timelines.List(m.DB, timeline)
		if err != nil {
			return row, err
		}
		for _, e := range events {
			if e.Value.Kind == eventClosed {
				closing = e.Value
				closing.Began = cmp.Or(closing.Began, events[0].Value.At)
			}
		}
	}
	if closing.Kind != eventClosed {
		return row, nil
	}
	return listed{
		job: closing.Job, began: closing.Began, closed: closing.At, summary: closing.Cause.Summary, thread: closing.Thread,
		lasted: cmp.Or(time.Duration(closing.Lasted)*time.Millisecond, closing.At.Sub(closing.Began)),
	}, nil
}

// pastJobs returns those that have had an incident, newest first.
func (m *Manager) pastJobs() (jobs []diagnose.Job) {
	// The list itself reports a store that cannot be read.
	_ = m.newestFirst(func(row listed) bool {
		jobs = append(jobs, row.job)
		return true
	})
	return jobs
}

func (m *Manager) isOf(row listed, job diagnose.Job) bool {
	return row.job.Cluster == job.Cluster && row.job.Name == job.Name || m.Lineage.Same(row.job, job)
}

func (m *Manager) list(ctx context.Context, c *command.Call) error {
	w, ofOne := c.Words, c.Job.Name != ""
	var rows []listed
	err := m.newestFirst(func(row listed) bool {
		if c.Channel.Sees(row.job) && (!ofOne || m.isOf(row, c.Job)) {
			rows = append(rows, row)
		}
		return len(rows) <= listedRows
	})
	if err != nil {
		return err
	}
	about := []diagnose.Value{
		diagnose.Flag("one", ofOne), words.Job(c.Job), diagnose.Exact("days", int(timelineLasts/(24*time.Hour))),
	}
	hint := w.Text("incidents.hint", diagnose.Text("command", c.Slash()))
	if len(rows) == 0 {
		return c.Reply(ctx, w.Message(w.Text("incidents.none", about...)).Aside(hint))
	}
	message := w.Message(chat.Bold(w.Label("incidents.title", about...)))
	for _, row := range rows[:min(len(rows), listedRows)] {
		message = message.Append(m.block(w, row))
	}
	if len(rows) > listedRows {
		message = message.Aside(w.Text("incidents.more", append(about, diagnose.Exact("shown", listedRows))...))
	}
	return c.Reply(ctx, message.Aside(hint))
}

func (m *Manager) block(w words.Words, row listed) chat.Block {
	icon, dates := chat.Text(":rotating_light:"), w.Text("incidents.open", diagnose.Time("time", row.began))
	if !row.closed.IsZero() {
		icon = ":white_circle:"
		dates = w.Text("incidents.closed", diagnose.Time("time", row.began), diagnose.Duration("span", row.lasted))
	}
	link := w.Text("incidents.no-thread")
	if row.thread.TS != "" {
		link = chat.Link(m.Chat.URL(row.thread), w.Label("incidents.thread"))
	}
	until := row.began.Add(min(cmp.Or(row.lasted, time.Since(row.began)), when.LongestAsked))
	why := command.Button(w, "why", row.job, row.began.UTC().Format(time.RFC3339)+" to "+until.UTC().Format(time.RFC3339))
	return chat.Block{Control: &why, Text: chat.Lines(
		icon+" "+chat.Join(" · ", chat.Bold(words.JobName(row.job)), dates, link),
		chat.Plain(chat.Clip(w.InRow().Title(row.summary), maxClause)),
	)}
}
