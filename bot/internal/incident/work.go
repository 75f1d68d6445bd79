package incident

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/inbound"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

// maxNote is in characters.
const maxNote = 1000

// Commands returns ack, note, resolve, retire and incidents.
func (m *Manager) Commands() []command.Command {
	work := func(name string, needs command.Permission, run func(context.Context, *command.Call) error) command.Command {
		return command.Command{
			Name: name, Job: true, Args: true, Offline: true, Thread: true, JobFirst: true, Needs: needs, Run: run,
		}
	}
	return []command.Command{
		work("ack", command.Member, m.acknowledge),
		work("note", command.Member, m.note),
		work("resolve", command.Silence, m.resolveByHand),
		{Name: "retire", Job: true, Offline: true, JobFirst: true, Change: m.retire},
		{Name: "incidents", Job: true, NoJob: func(text string) bool { return text == "" }, Offline: true, JobFirst: true, Recall: m.pastJobs, Run: m.list},
	}
}

// workControls returns the buttons for an incident or a group: those to go before a report's own, and after.
func workControls(w words.Words, id string, acknowledged bool) (first, rest []chat.Control) {
	if !acknowledged {
		first = append(first, command.ButtonFor(w, "ack", id))
	}
	return first, []chat.Control{command.ButtonFor(w, "resolve", id), command.ButtonFor(w, "note", id)}
}

// action is one of the things that people do to an incident.
type action struct {
	// apply adds e, or reports that it would change nothing. It runs under the lock.
	apply func(r *record, e event) (changed bool)
	// unchanged is the refusal if nothing changed.
	unchanged func(r *record) error
	// told is what a thread is told about its incidents.
	told func(w words.Words, incidents []*record, e event) chat.Text
}

func (m *Manager) acknowledge(ctx context.Context, c *command.Call) error {
	return m.work(ctx, c, eventAcknowledged, action{
		apply: func(r *record, e event) bool {
			// Another person takes over. A full timeline still takes an acknowledgement that stops mentions.
			ack, stands := r.acknowledgement()
			if !r.open() || stands && (ack.User == e.User && e.Text == "" || r.timelineFull()) {
				return false
			}
			r.log(e)
			return true
		},
		unchanged: func(r *record) error {
			if r.open() {
				return command.Refuse("work.already-acknowledged")
			}
			return command.Refuse("work.already-closed")
		},
		told: func(w words.Words, incidents []*record, e event) chat.Text {
			acknowledged := w.Around(chat.Mention(e.User), "work.acknowledged", subjects(incidents))
			return chat.Lines(":eyes: "+acknowledged, quoted(e.Text))
		},
	})
}

func (m *Manager) note(ctx context.Context, c *command.Call) error {
	if strings.TrimSpace(c.Args) == "" {
		if c.Request.Kind != inbound.Click || c.Target == "" {
			return command.Refuse("work.note-empty")
		}
		field := command.ButtonFor(c.Words, "note", c.Target)
		field.Label = c.Words.Label("work.note-hint")
		return c.Reply(ctx, c.Words.Message().Append(
			chat.Block{Text: c.Words.Text("work.note-label"), Control: &field, Input: true}))
	}
	return m.work(ctx, c, eventNote, action{
		apply: func(r *record, e event) bool {
			// Enter may be pressed twice.
			if last := r.last(eventNote); r.timelineFull() || last.User == e.User && last.Text == e.Text {
				return false
			}
			r.log(e)
			return true
		},
		unchanged: func(r *record) error {
			if r.timelineFull() {
				return command.Refuse("work.timeline-full", diagnose.Exact("limit", maxEvents))
			}
			return command.Refuse("work.already-noted")
		},
		told: func(w words.Words, _ []*record, e event) chat.Text {
			return chat.Lines(":memo: "+w.Around(chat.Mention(e.User), "work.noted"), quoted(e.Text))
		},
	})
}

func (m *Manager) resolveByHand(ctx context.Context, c *command.Call) error {
	return m.work(ctx, c, eventClosed, action{
		apply: func(r *record, e event) bool {
			if !r.open() {
				return false
			}
			m.closeAs(r, byHand, e)
			return true
		},
		unchanged: func(r *record) error {
			if r.open() {
				return command.Refuse("work.came-back")
			}
			return command.Refuse("work.already-closed")
		},
		told: func(w words.Words, incidents []*record, e event) chat.Text {
			text := incidents[0].closingMessage(w)
			if len(incidents) > 1 {
				text = chat.Lines(":white_circle: "+w.Around(chat.Mention(e.User), "work.resolved", subjects(incidents)),
					quoted(e.Text))
			}
			if slices.ContainsFunc(incidents, func(r *record) bool { return r.Quiet.IsZero() }) {
				text = chat.Lines(text, w.Text("work.still-reported",
					diagnose.Time("time", e.At.Add(resolvedByHandHolds)),
					diagnose.Flag("gone", incidents[0].has(vanished)), diagnose.Flag("cluster", incidents[0].aboutCluster())))
			}
			return text
		},
	})
}

// work applies an action to the incidents that the call means, and tells their threads at
// once, even if a job is muted. The threads' own writers then edit the first messages.
func (m *Manager) work(ctx context.Context, c *command.Call, kind eventKind, a action) error {
	text, err := command.Remark(c.Args, maxNote)
	if err != nil {
		return err
	}
	e := event{At: time.Now(), Kind: kind, User: c.Request.User, Text: text, Request: c.ID()}
	changed, threads, err := m.apply(c, e, a)
	if err != nil {
		return err
	}
	toldCaller := false
	for thread, incidents := range threads {
		w := words.For(m.Config().ChannelFor(thread.Channel))
		if err := c.PostTo(ctx, thread, w.Message(a.told(w, incidents, e))); err != nil {
			m.Log.Warn("could not tell a thread what was done to its incident", "channel", thread.Channel, "error", err)
		} else if thread == c.Place() {
			toldCaller = true
		}
	}
	if toldCaller {
		return nil
	}
	return c.Reply(ctx, c.Words.Message(a.told(c.Words, changed, e)))
}

// apply returns copies of the incidents that changed, also by the threads that they have.
func (m *Manager) apply(c *command.Call, e event, a action) (changed []*record, _ map[chat.Ref][]*record, _ error) {
	subject, _, _ := m.Investigations.ThreadJob(c.Place())
	m.mu.Lock()
	defer m.mu.Unlock()
	targets, group := m.targets(c, subject, e.At)
	switch {
	case len(targets) > 0:
	case c.Job.Name != "":
		return nil, nil, command.Refuse("work.no-incident", words.Job(c.Job))
	case c.Target != "":
		return nil, nil, command.Refuse("work.forgotten")
	default:
		return nil, nil, command.Refuse("work.no-thread")
	}
	targets, err := m.narrow(targets, c.Jobs, e.At)
	if err != nil {
		return nil, nil, err
	}
	threads := map[chat.Ref][]*record{}
	for _, r := range targets {
		// An edit of an old "resolve" must not close what has come back since, nor say so.
		if amended := r.amend(e); amended && e.Kind == eventClosed && r.open() || !amended && !a.apply(r, e) {
			continue
		}
		m.changed(r, e.At)
		m.writers[r.Storm].send()
		changed = append(changed, r.clone())
		places := []chat.Ref{{Channel: r.Thread.Channel, TS: r.Thread.Root}}
		if s := m.groupOf(r); s != nil && (group || r.Thread.Root == "") {
			places = append(places, chat.Ref{Channel: s.Channel, TS: s.TS})
		}
		for _, place := range places {
			if place.TS != "" && m.sees(place.Channel, r) {
				threads[place] = append(threads[place], r.clone())
			}
		}
	}
	if len(changed) == 0 {
		return nil, nil, a.unchanged(targets[0])
	}
	_ = m.save() // The next tick tries again.
	return changed, threads, nil
}

// amend reports whether e's call has been applied before, as when a crash cut it short
// or its message was edited. Only the text then changes.
func (r *record) amend(e event) bool {
	i := slices.IndexFunc(r.events, func(old event) bool {
		return old.Request != "" && old.Request == e.Request && old.Kind == e.Kind
	})
	if i >= 0 {
		r.events = slices.Clone(r.events)
		r.events[i].Text, r.storedEvents = e.Text, min(r.storedEvents, i)
	}
	return i >= 0
}

// targets returns the incidents that a call means, of those that its channel may see,
// and whether they are a group. subject is the job of its thread, if that has one.
func (m *Manager) targets(c *command.Call, subject diagnose.Job, now time.Time) (found []*record, group bool) {
	for _, r := range m.records {
		s := m.groupOf(r)
		var own, ofGroup bool
		switch place := c.Place(); {
		case c.Target != "":
			own, ofGroup = r.ID == c.Target, r.Storm == c.Target
		case c.Job.Name == "" && place.TS != "":
			own = place == chat.Ref{Channel: r.Thread.Channel, TS: r.Thread.Root} || place.TS == r.Notices[place.Channel].TS
			ofGroup = s != nil && place == chat.Ref{Channel: s.Channel, TS: s.TS}
		}
		if own || ofGroup {
			found, group = append(found, r), group || ofGroup
		}
	}
	if c.Job.Name != "" {
		subject = c.Job
	} else if subject.Name == "" && len(c.Jobs) == 1 {
		subject = c.Jobs[0]
	}
	if len(found) == 0 && c.Target == "" && subject.Name != "" {
		if r := m.find(subject, now); r != nil {
			found = append(found, r)
		}
	}
	sortByUrgency(found)
	return slices.DeleteFunc(found, func(r *record) bool { return !m.sees(c.Channel.ID, r) }), group
}

// narrow keeps a thread's incidents of the jobs that a remark begins with, if it has any.
// If such a job has an open incident elsewhere, either could be meant.
func (m *Manager) narrow(targets []*record, named []diagnose.Job, now time.Time) ([]*record, error) {
	own := slices.DeleteFunc(slices.Clone(targets), func(r *record) bool {
		return !slices.ContainsFunc(named, func(job diagnose.Job) bool { return m.Lineage.Same(r.Job, job) })
	})
	if len(own) > 0 {
		return own, nil
	}
	for _, job := range named {
		if r := m.find(job, now); r != nil && r.open() {
			return nil, command.Refuse("work.other-incident", words.Job(job))
		}
	}
	return targets, nil
}

// Accepted records who called a job's trouble normal, for its closing message.
func (m *Manager) Accepted(job diagnose.Job, user string) { m.logFor(job, eventAccepted, user) }

// Reset records who had a job's baselines learned afresh.
func (m *Manager) Reset(job diagnose.Job, user string) { m.logFor(job, eventReset, user) }

func (m *Manager) logFor(job diagnose.Job, kind eventKind, user string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.find(job, time.Now()); r != nil && r.open() && !r.timelineFull() {
		r.log(event{At: time.Now(), Kind: kind, User: user})
		m.unsaved[r.ID] = true
		_ = m.save() // The next tick tries again.
	}
}

func subjects(incidents []*record) diagnose.Value {
	if len(incidents) == 1 {
		return diagnose.Text("jobs", incidents[0].subject())
	}
	return diagnose.Nested("jobs", diagnose.NewNote("work.jobs", diagnose.Exact("count", len(incidents))))
}

func quoted(text string) chat.Text {
	if text == "" {
		return ""
	}
	return "> " + chat.Plain(text)
}
