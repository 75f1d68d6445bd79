package incident

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// This many alerts about several jobs are a storm even if each job gets a thread.
	stormAlerts = 50
	// A summary stays within one message, buttons included.
	maxStormRows = 12
)

const storms = store.Table[storm]("incidents.storms")

// storm is the summary of many incidents that came to one channel together.
type storm struct {
	Channel string    `json:"channel"`
	Began   time.Time `json:"began"`
	// Grew is when it last gained an incident.
	Grew time.Time `json:"grew"`
	posted
	// Called has those whom the summary or its replies have notified.
	Called []string `json:"called,omitempty"`
}

// gather puts a channel's new incidents into a storm, if they amount to one.
func (m *Manager) gather(channel string, admitted, held []*record, now time.Time) {
	all := slices.Concat(admitted, held)
	fresh := slices.DeleteFunc(slices.Clone(all), func(r *record) bool { return m.storms[r.Storm] != nil || !r.open() })
	if len(fresh) == 0 {
		return
	}
	var id string
	for known, s := range m.storms {
		if s.Channel == channel && now.Sub(s.Grew) < window {
			id = known
		}
	}
	if id == "" {
		someHeld := slices.ContainsFunc(held, func(r *record) bool { return m.storms[r.Storm] == nil })
		if !someHeld && (len(fresh) < 2 || countAlerts(fresh) < stormAlerts) {
			return
		}
		id = rand.Text()
		m.storms[id] = &storm{Channel: channel, Began: now}
	}
	m.storms[id].Grew, m.unsaved[id] = now, true
	for _, r := range fresh {
		r.Storm, m.unsaved[r.ID] = id, true
	}
}

func countAlerts(incidents []*record) (n int) {
	for _, r := range incidents {
		for _, a := range r.Alarms {
			n += len(a.Series)
		}
	}
	return n
}

// summarize is the step of a storm's threadWriter. Only time wakes it, so a summary
// is edited once a tick at most.
func (m *Manager) summarize(ctx context.Context, id string) (done bool, err error) {
	s, members := m.storm(id)
	w := words.For(m.Config().ChannelFor(s.Channel))
	open := slices.DeleteFunc(slices.Clone(members), func(r *record) bool { return !r.open() })
	held := slices.DeleteFunc(slices.Clone(open), func(r *record) bool {
		_, muted := m.muted(r, time.Now())
		return r.Thread.Channel != "" || muted
	})
	people := m.audience(held...)
	message := stormMessage(w, s, members, open, held, people)

	first := s.TS == ""
	if s.posted, err = m.keep(ctx, s.Channel, s.posted, message); err == nil && first {
		s.Called = people
	}
	// An edit notifies nobody.
	uncalled := slices.DeleteFunc(slices.Clone(people), func(id string) bool { return slices.Contains(s.Called, id) })
	if err == nil && len(uncalled) > 0 {
		call := w.Message(mentions(uncalled) + " " + w.Text("storm.yours-too"))
		if _, err = m.Chat.Post(ctx, chat.Ref{Channel: s.Channel, TS: s.TS}, call); err == nil {
			s.Called = slices.Concat(s.Called, uncalled)
		}
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	stored := m.storms[id]
	if stored.posted != s.posted || len(stored.Called) != len(s.Called) {
		stored.posted, stored.Called, m.unsaved[id] = s.posted, s.Called, true
	}
	if over := len(open) == 0 && time.Since(stored.Grew) > window; over && (err == nil || errors.Is(err, chat.ErrCannotPost)) {
		delete(m.storms, id)
		done, err, m.unsaved[id] = true, nil, true
	}
	_ = m.save() // The next tick tries again.
	return done, err
}

// storm returns copies of a storm and of the incidents in it that its channel may see.
func (m *Manager) storm(id string) (s storm, members []*record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s = *m.storms[id]
	for _, r := range m.records {
		if r.Storm == id && m.sees(s.Channel, r) {
			members = append(members, r.clone())
		}
	}
	slices.SortFunc(members, mostUrgentFirst)
	return s, members
}

func stormMessage(w words.Words, s storm, members, open, held []*record, people []string) chat.Message {
	values := []diagnose.Value{words.Count(len(members)), words.Time("time", s.Began)}
	if len(open) == 0 {
		return w.Message(":checkered_flag: " + chat.Bold(w.Label("storm.over", values...)))
	}
	lines := []chat.Text{":cloud_with_lightning: " + chat.Bold(w.Label("storm.headline", values...))}
	if n := countAlerts(members); n > 0 {
		lines = append(lines, w.Text("storm.alerts", words.Count(n)))
	}
	lines = append(lines, w.Text("storm.open", words.Count(len(open))))
	rows := open
	if len(held) > 0 {
		rows = held
		lines = append(lines, w.Text("storm.held", words.Count(len(held)),
			diagnose.Number("threads", diagnose.UnitID, maxThreads), words.Span("window", window)))
	}
	m := w.Message(chat.Lines(lines[0], chat.Join(" ", lines[1:]...), mentions(people)))
	for _, r := range rows[:min(len(rows), maxStormRows)] {
		row := chat.Block{Text: chat.Bold(r.subject()) + "  " + chat.Plain(chat.Clip(w.Say(r.summary()), 150))}
		if r.diagnosable() {
			row.Control = new(command.Button(w, command.Default, r.Job, ""))
		}
		m.Blocks = append(m.Blocks, row)
	}
	if more := len(rows) - maxStormRows; more > 0 {
		m = m.Aside(w.Text("incident.more", words.Count(more)))
	}
	return m
}
