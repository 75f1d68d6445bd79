package incident

import (
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/watch"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

// The diagnosis has to fit on the screen beneath these.
const maxCauseLines, maxMentions = 4, 30

func (r *record) subject() string {
	if r.aboutCluster() {
		return r.Job.Cluster
	}
	return words.JobName(r.Job)
}

// summary is the incident in one clause: the diagnosis, or failing that the symptom.
func (r *record) summary() diagnose.Note {
	switch {
	case r.aboutCluster():
		return diagnose.NewNote("incident.unreachable")
	case r.has(vanished):
		return r.Troubles[0].Summary
	case !r.Verdict.IsZero():
		return r.Verdict
	}
	return r.Worst.Summary
}

// headline says what state the incident is in.
func (r *record) headline(w words.Words) chat.Text {
	icon, state := chat.Text(":rotating_light:"), "open"
	switch {
	case r.Ending == resolved:
		icon, state = ":white_check_mark:", string(resolved)
	case !r.open():
		icon, state = ":white_circle:", string(r.Ending)
	case r.unfixed():
	case !r.Quiet.IsZero() || r.Clear > 0 && len(r.Troubles) == len(r.causes()):
		icon, state = ":large_yellow_circle:", "recovering"
	}
	id := "incident." + state
	if r.aboutCluster() {
		id = "incident.cluster." + state
	}
	return icon + " " + chat.Bold(w.Label(id, diagnose.Text("job", r.subject())))
}

// unfixed reports whether the alerts have ended although the problem has not.
func (r *record) unfixed() bool { return r.open() && r.After != nil }

func (r *record) period(w words.Words) chat.Text {
	text := w.Text("incident.since", diagnose.Time("time", r.Opened))
	if !r.open() {
		text = w.Text("incident.lasted", diagnose.Time("time", r.Opened), r.span())
	}
	if r.Returns > 0 {
		text += " " + w.Text("incident.returns", diagnose.Exact("count", r.Returns))
	}
	return text
}

func (r *record) span() diagnose.Value {
	lasted := max(r.Quiet.Sub(r.Opened), r.StillFound.Sub(r.Opened), time.Second)
	return diagnose.Duration("span", lasted.Round(time.Second))
}

// root puts the incident's state above the report.
func (t *thread) root(report chat.Message) chat.Message {
	r, w := t.r, t.words()
	if report.IsZero() {
		report = w.Message()
		if !r.aboutCluster() {
			report = report.With(command.Button(w, command.Default, r.Job, "")).With(watch.Controls(w, r.Job)...)
		}
	}
	if !r.open() {
		return closedRoot(w, r, report).Under(chat.Lines(r.headline(w), r.comparison(w)))
	}
	lines := r.causeLines(w)
	if more := len(lines) - maxCauseLines; more > 1 {
		lines = append(lines[:maxCauseLines], w.Text("incident.more", diagnose.Exact("count", more)))
	}
	switch {
	case r.aboutCluster():
		lines = append(lines, w.Text("incident.cluster.blind"))
	case r.unfixed():
		lines = append(lines, w.Text("incident.lingers"))
	case r.Quiet.IsZero() && r.Before != nil && r.Before.Health == diagnose.Healthy:
		lines = append(lines, w.Text("incident.not-found"))
	case !r.Quiet.IsZero() && r.Returns > 0:
		lines = append(lines, w.Text("incident.holding"))
	}
	state := chat.Lines(r.headline(w), chat.Lines(lines...), t.people(w))
	var mute chat.Text
	if until, muted := t.muted(r, time.Now()); muted {
		mute = w.Text("incident.muted", diagnose.Time("time", until))
	}
	return report.Under(state).Aside(chat.Join(" ", r.period(w), mute))
}

// closedRoot keeps the report, in small type, so that nobody takes it for the present.
func closedRoot(w words.Words, r *record, report chat.Message) chat.Message {
	m := w.Message().Aside(r.period(w) + " " + w.Text("incident.was", diagnose.Nested("summary", r.Worst.Summary)))
	if !r.Verdict.IsZero() {
		var paragraphs []chat.Text
		for _, b := range report.Blocks {
			if !b.Small {
				paragraphs = append(paragraphs, b.Text)
			}
		}
		text := strings.TrimPrefix(string(chat.Lines(paragraphs...)), string(words.Emoji(r.Before.Health))+" ")
		m = m.Aside(chat.Lines(w.Text("incident.diagnosis-then"), chat.Text(text)))
	}
	return m.With(report.Controls...)
}

// causeLines has what is wrong now, and then the alerts that have ended.
func (r *record) causeLines(w words.Words) []chat.Text {
	var lines, over []chat.Text
	for _, c := range r.Troubles {
		lines = append(lines, c.line(w))
	}
	for _, a := range r.Alerts {
		if a.firing() > 0 {
			lines = append(lines, a.line(w))
		} else {
			over = append(over, chat.Bold(w.Label("incident.label.alert-over"))+"  "+chat.Plain(a.Name))
		}
	}
	return append(lines, over...)
}

func (c cause) line(w words.Words) chat.Text {
	return chat.Bold(w.Label("incident.label.sweep")) + "  " + chat.Plain(w.Say(c.Summary))
}

func (g *alertGroup) line(w words.Words) chat.Text {
	parts := []chat.Text{chat.Join(": ", chat.Link(g.Source, g.Name), chat.Plain(g.Summary))}
	if n := g.firing(); n > 1 {
		parts = append(parts, w.Text("incident.firing", diagnose.Exact("count", n)))
	}
	if n := g.repeats(); n > 0 {
		parts = append(parts, w.Text("incident.repeated", diagnose.Exact("count", n)))
	}
	if g.Runbook != "" {
		parts = append(parts, chat.Link(g.Runbook, w.Label("incident.runbook")))
	}
	return chat.Lines(chat.Bold(w.Label("incident.label.alert"))+"  "+chat.Join(" · ", parts...), g.mismatchLine(w))
}

// people names the owner and the watchers.
func (t *thread) people(w words.Words) chat.Text {
	if t.r.doubtful() {
		return w.Text("incident.mismatch.nobody")
	}
	var parts []chat.Text
	if owner := t.owner(t.r); owner != "" {
		parts = append(parts, chat.Bold(w.Label("incident.label.owner"))+"  "+chat.Mention(owner))
	}
	if users := t.watching(t.r); len(users) > 0 {
		parts = append(parts, chat.Bold(w.Label("incident.label.watchers"))+"  "+mentions(users))
	}
	return chat.Join("   ", parts...)
}

func (m *Manager) watching(r *record) (users []string) {
	for _, w := range m.watchers(r) {
		users = append(users, w.User)
	}
	return users
}

// audience returns the owners and watchers of incidents, each once.
func (m *Manager) audience(incidents ...*record) (ids []string) {
	for _, r := range incidents {
		ids = append(append(ids, m.owner(r)), m.watching(r)...)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" })
}

func mentions(ids []string) chat.Text {
	var texts []chat.Text
	for _, id := range ids[:min(len(ids), maxMentions)] {
		texts = append(texts, chat.Mention(id))
	}
	return chat.Join(" ", texts...)
}

// watcherNotice is what a watcher's channel gets when the thread is in another.
func watcherNotice(w words.Words, r *record, users []string) chat.Message {
	where := chat.Join(" ", mentions(users), w.Text("incident.thread-in"), chat.Mention(r.Thread.Channel))
	return w.Message(chat.Lines(r.headline(w), chat.Plain(w.Say(r.summary())), where)).
		With(command.Button(w, command.Default, r.Job, ""))
}
