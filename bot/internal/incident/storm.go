package incident

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/store"
)

const (
	// This many alerts about several jobs are a storm even if each job gets a thread.
	stormAlerts = 50
	// A summary stays within one message, buttons included.
	maxStormRows = 12
	// Incidents that join a storm later are named in the channel, at most this often.
	nameEvery = 30 * time.Second
	// A list is posted in parts of about one message, for at most this long.
	listBytes, listFor = 7000, 20 * time.Second
)

const storms = store.Table[storm]("incidents.storms")

// storm is the summary of many incidents that came to one channel together.
type storm struct {
	Channel string    `json:"channel"`
	Began   time.Time `json:"began"`
	// Origin is set for a group: it is what the incidents have in common.
	Origin diagnose.Origin `json:"origin,omitzero"`
	// Grew is when it last gained an incident.
	Grew time.Time `json:"grew"`
	posted
	// Named has the nameKey of each incident that a new message has named, last at NamedAt.
	Named   map[string]bool `json:"named,omitempty"`
	NamedAt time.Time       `json:"named_at,omitzero"`
	// Report is the one in a group's thread, and Reported is set once it is written to its end.
	Report   investigate.Thread `json:"report,omitzero"`
	Reported bool               `json:"reported,omitempty"`
	// Settled is set when a group is closed and Slack has had all of it.
	Settled bool `json:"settled,omitempty"`
}

func (s *storm) isGroup() bool { return !s.Origin.IsZero() }

// addToStorm puts a channel's new incidents into a storm, if they amount to one.
func (m *Manager) addToStorm(channel string, admitted, held []*record, now time.Time) {
	isFresh := func(r *record) bool {
		s := m.storms[r.Storm]
		return (s == nil || s.Channel != channel) && r.open() && !r.refusedBy(channel, now)
	}
	fresh := slices.DeleteFunc(slices.Concat(admitted, held), func(r *record) bool { return !isFresh(r) })
	if len(fresh) == 0 {
		return
	}
	var id string
	for known, s := range m.storms {
		if s.Channel == channel && !s.isGroup() && now.Sub(s.Grew) < window {
			id = known
		}
	}
	if id == "" {
		if !slices.ContainsFunc(held, isFresh) && (len(fresh) < 2 || countAlerts(fresh) < stormAlerts) {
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
		for _, a := range r.Alerts {
			n += len(a.Series)
		}
	}
	return n
}

// summarize is the step of a storm's writer. Only time and people wake it, so a summary
// is seldom edited more than once a tick.
func (m *Manager) summarize(ctx context.Context, id string) (done bool, err error) {
	s, members := m.storm(id)
	open := slices.DeleteFunc(slices.Clone(members), func(r *record) bool { return !r.open() })
	if s.isGroup() {
		err = m.writeGroup(ctx, id, &s, members)
	} else {
		err = m.writeSummary(ctx, &s, members, open)
	}
	m.storeStorm(id, s)

	m.mu.Lock()
	defer m.mu.Unlock()
	refused := errors.Is(err, chat.ErrCannotPost)
	if refused {
		m.Log.Error("a storm cannot be posted in its channel; invite the bot there", "channel", s.Channel, "error", err)
		for _, r := range m.records {
			if r.Storm == id {
				r.noteRefusal(s.Channel)
				m.unsaved[r.ID] = true
			}
		}
	}
	if refused || err == nil && !s.isGroup() && len(open) == 0 && time.Since(m.storms[id].Grew) > window {
		delete(m.storms, id)
		done, err, m.unsaved[id] = true, nil, true
	}
	_ = m.save() // The next tick tries again.
	return done || s.Settled, err
}

// storeStorm keeps what a writer has changed in its copy of a storm.
func (m *Manager) storeStorm(id string, s storm) {
	m.mu.Lock()
	defer m.mu.Unlock()
	stored := m.storms[id]
	s.Grew, s.Named = stored.Grew, maps.Clone(s.Named)
	if !reflect.DeepEqual(*stored, s) {
		stored.posted, stored.Named, stored.NamedAt = s.posted, s.Named, s.NamedAt
		stored.Report, stored.Reported, stored.Settled = s.Report, s.Reported, s.Settled
		m.unsaved[id] = true
		_ = m.save() // The next tick tries again.
	}
}

// writeSummary is for a storm of incidents that are not known to have anything in common.
func (m *Manager) writeSummary(ctx context.Context, s *storm, members, open []*record) (err error) {
	held := slices.DeleteFunc(slices.Clone(open), func(r *record) bool {
		_, muted := m.muted(r, time.Now())
		return r.Thread.Channel != "" || muted
	})
	people := m.audience(slices.DeleteFunc(slices.Clone(held), (*record).acknowledged)...)
	summary := stormMessage(words.For(m.Config().ChannelFor(s.Channel)), *s, members, open, held, people)
	opening := s.TS == ""
	if !opening {
		if err := m.nameNewcomers(ctx, s, held); err != nil {
			return err
		}
	}
	s.posted, err = m.putIfChanged(ctx, s.Channel, s.posted, summary)
	if err != nil || !opening {
		return err
	}
	// The summary's rows will change, so its thread lists them all.
	s.NamedAt = time.Now()
	return m.listInThread(ctx, s, s.TS, held)
}

// nameKey changes when an incident gets worse or comes back, so that it is named again.
func (r *record) nameKey() string {
	key := fmt.Sprint(r.ID, " ", r.Worst.Severity, " ", r.Returns, r.doubtful())
	if r.level() > diagnose.Critical.Rank() {
		key += " down"
	}
	return key
}

// nameNewcomers posts the held incidents that no message has named yet. An edit
// of the summary would notify nobody.
func (m *Manager) nameNewcomers(ctx context.Context, s *storm, held []*record) error {
	unnamed := slices.DeleteFunc(slices.Clone(held), func(r *record) bool { return s.Named[r.nameKey()] })
	if len(unnamed) == 0 || time.Since(s.NamedAt) < nameEvery {
		return nil
	}
	sortByUrgency(unnamed)
	w := words.For(m.Config().ChannelFor(s.Channel))
	headline := chat.Bold(w.Label("storm.newcomers", diagnose.Exact("count", len(unnamed))))
	message := w.Message(chat.Lines(":rotating_light: "+headline,
		w.Text("storm.limit", threadLimit()...)))
	shown := 0
	for _, r := range unnamed[:min(len(unnamed), maxStormRows)] {
		longer := message.Append(stormRow(w, r, m.audience(r)))
		if len(longer.Pages()) > 1 {
			break
		}
		message, shown = longer, shown+1
	}
	if rest := len(unnamed) - shown; rest > 0 {
		message = message.Aside(w.Text("storm.more", diagnose.Exact("count", rest)))
	}
	at, err := m.Chat.Post(ctx, chat.Ref{Channel: s.Channel}, message)
	if err != nil {
		return err
	}
	s.NamedAt = time.Now()
	s.markNamed(unnamed[:shown])
	return m.listInThread(ctx, s, at.TS, unnamed[shown:])
}

// listInThread names incidents, a line each, in the thread of the message root.
// After listFor it leaves the rest to nameNewcomers, so that a long list does not
// delay an incident that arrives meanwhile.
func (m *Manager) listInThread(ctx context.Context, s *storm, root string, incidents []*record) error {
	w := words.For(m.Config().ChannelFor(s.Channel))
	for len(incidents) > 0 && time.Since(s.NamedAt) < listFor {
		var lines []chat.Text
		for size := 0; size < listBytes && len(lines) < len(incidents); {
			r := incidents[len(lines)]
			line := stormRow(w, r, m.audience(r)).Text
			lines, size = append(lines, line), size+len(line)
		}
		if err := m.Chat.PostLines(ctx, chat.Ref{Channel: s.Channel, TS: root}, lines); err != nil {
			return err
		}
		s.markNamed(incidents[:len(lines)])
		incidents = incidents[len(lines):]
	}
	return nil
}

func (s *storm) markNamed(incidents []*record) {
	for _, r := range incidents {
		s.Named = with(s.Named, r.nameKey(), true)
	}
}

// storm returns copies of a storm and of the incidents in it that its channel may see.
func (m *Manager) storm(id string) (s storm, members []*record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s = *m.storms[id]
	s.Named = maps.Clone(s.Named)
	for _, r := range m.records {
		if r.Storm == id && m.sees(s.Channel, r) {
			members = append(members, r.clone())
		}
	}
	sortByUrgency(members)
	return s, members
}

func stormMessage(w words.Words, s storm, members, open, held []*record, people []string) chat.Message {
	values := []diagnose.Value{diagnose.Exact("count", len(members)), diagnose.Time("time", s.Began)}
	if len(members) == 0 {
		return w.Message(":white_circle: " + chat.Bold(w.Label("storm.emptied", values...)))
	}
	if len(open) == 0 {
		return w.Message(":checkered_flag: " + chat.Bold(w.Label("storm.over", values...)))
	}
	lines := []chat.Text{":cloud_with_lightning: " + chat.Bold(w.Label("storm.headline", values...))}
	if n := countAlerts(members); n > 0 {
		lines = append(lines, w.Text("storm.alerts", diagnose.Exact("count", n)))
	}
	lines = append(lines, w.Text("storm.open", diagnose.Exact("count", len(open))))
	rows := open
	if len(held) > 0 {
		rows = held
		lines = append(lines, w.Text("storm.held", diagnose.Exact("count", len(held))),
			w.Text("storm.limit", threadLimit()...))
	}
	m := w.Message(chat.Lines(lines[0], chat.Join(" ", lines[1:]...), mentions(people)))
	for _, r := range rows[:min(len(rows), maxStormRows)] {
		m = m.Append(stormRow(w, r, nil))
	}
	if more := len(rows) - maxStormRows; more > 0 {
		m = m.Aside(w.Text("incident.more", diagnose.Exact("count", more)))
	}
	return m
}

func threadLimit() []diagnose.Value {
	return []diagnose.Value{diagnose.Exact("threads", maxThreads), diagnose.Duration("window", window)}
}

// stormRow is one incident in a list. It mentions people.
func stormRow(w words.Words, r *record, people []string) chat.Block {
	summary := chat.Plain(chat.Clip(w.InRow().Say(r.summary()), maxClause))
	row := chat.Block{Text: chat.Join("  ", chat.Bold(r.subject()), summary, mentions(people))}
	if r.diagnosable() {
		row.Control = new(command.Button(w, command.Default, r.Job, ""))
	}
	return row
}
