package incident

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

// A row of a group names this many alerts.
const maxRowAlerts = 3

func originNote(o diagnose.Origin) diagnose.Note {
	return diagnose.NewNote("group.origin."+string(o.Kind), o.Name)
}

// writeGroup brings a group's summary and its thread up to date.
func (m *Manager) writeGroup(ctx context.Context, id string, s *storm, members []*record) (err error) {
	w := words.For(m.Config().ChannelFor(s.Channel))
	open := slices.DeleteFunc(slices.Clone(members), func(r *record) bool { return !r.open() })
	opening := s.TS == ""
	summary := m.groupMessage(w, id, *s, members, open)
	s.posted, err = m.putIfChanged(ctx, s.Channel, s.posted, summary)
	if err != nil {
		return err
	}
	if opening && len(members) <= maxStormRows && len(summary.Pages()) == 1 {
		s.markNamed(members)
		s.markTold(members)
	}
	if err := m.tellGroupNews(ctx, w, s, open, opening); err != nil {
		return err
	}
	if len(open) > 0 {
		return m.reportOnOne(ctx, w, id, s, open)
	}
	lines := []chat.Text{groupHeadline(w, *s, members, nil)}
	for _, r := range members {
		lines = append(lines, closedRow(w, r))
	}
	err = m.Chat.PostLines(ctx, chat.Ref{Channel: s.Channel, TS: s.TS}, lines)
	s.Settled = err == nil
	return err
}

// newsKey changes when an incident gains an alert or a sign, or its diagnosis changes.
func (r *record) newsKey() string {
	return fmt.Sprint(r.ID, " ", r.last(eventReported, eventDiagnosed).At.UnixMilli())
}

func (s *storm) markTold(incidents []*record) {
	for _, r := range incidents {
		s.Named = with(s.Named, r.newsKey(), true)
	}
}

// tellGroupNews replies about the jobs that have joined, got worse or changed, and
// mentions the owners of the first two. A job with a thread of its own has its news there.
func (m *Manager) tellGroupNews(ctx context.Context, w words.Words, s *storm, open []*record, opening bool) error {
	untold := slices.DeleteFunc(slices.Clone(open), func(r *record) bool {
		_, muted := m.muted(r, time.Now())
		return muted || r.Thread.Channel != "" || s.Named[r.nameKey()] && s.Named[r.newsKey()]
	})
	if len(untold) == 0 || time.Since(s.NamedAt) < nameEvery {
		return nil
	}
	var lines []chat.Text
	if !opening {
		lines = append(lines, chat.Bold(w.Label("group.news")))
	}
	for _, r := range untold {
		var people []string
		if !s.Named[r.nameKey()] {
			people = m.audience(r)
		}
		lines = append(lines, m.groupRow(w, r, people).Text)
	}
	if err := m.Chat.PostLines(ctx, chat.Ref{Channel: s.Channel, TS: s.TS}, lines); err != nil {
		return err
	}
	s.NamedAt = time.Now()
	s.markNamed(untold)
	s.markTold(untold)
	return nil
}

// reportOnOne puts the full report on the most urgent job into the group's thread, for its evidence and advice.
func (m *Manager) reportOnOne(ctx context.Context, w words.Words, id string, s *storm, open []*record) error {
	i := slices.IndexFunc(open, func(r *record) bool { return r.Problem.found() })
	if s.Reported || i < 0 {
		return nil
	}
	s.Report.Channel, s.Report.Parent = s.Channel, s.TS
	m.storeStorm(id, *s)
	result, err := m.Investigations.Run(ctx, investigate.Request{
		Job: open[i].Job, Words: w, Thread: s.Report, Trigger: open[i].trigger(), Background: true,
		Collected: open[i].freshEvidence(),
		Decorate: func(report chat.Message, _ *investigate.Evidence) chat.Message {
			return report.Under(w.Text("group.example"))
		},
		Progress: func(thread investigate.Thread) {
			s.Report = thread
			m.storeStorm(id, *s)
		},
	})
	if err != nil && (result.Evidence == nil || isPassing(ctx, err)) {
		return err
	}
	s.Reported = true
	return nil
}

func groupHeadline(w words.Words, s storm, members, open []*record) chat.Text {
	icon, id := chat.Text(":rotating_light:"), "group.open"
	switch {
	case len(members) == 0:
		icon, id = ":white_circle:", "storm.emptied"
	case len(open) > 0:
	case slices.ContainsFunc(members, func(r *record) bool { return r.Ending != resolved }):
		icon, id = ":white_circle:", "group.closed"
	default:
		icon, id = ":white_check_mark:", "group.resolved"
	}
	return icon + " " + chat.Bold(w.Label(id, diagnose.Exact("count", len(members)), diagnose.Time("time", s.Began),
		diagnose.Nested("origin", originNote(s.Origin))))
}

func (m *Manager) groupMessage(w words.Words, id string, s storm, members, open []*record) chat.Message {
	var acknowledged chat.Text
	allAcknowledged := !slices.ContainsFunc(open, func(r *record) bool { return !r.acknowledged() })
	if len(open) > 0 && allAcknowledged {
		acknowledged = open[0].acknowledgedLine(w)
	}
	message := w.Message(chat.Lines(groupHeadline(w, s, members, open), acknowledged))
	closed := slices.DeleteFunc(slices.Clone(members), (*record).open)
	for _, r := range slices.Concat(open, closed)[:min(len(members), maxStormRows)] {
		if r.open() {
			message = message.Append(m.groupRow(w, r, m.audience(r)))
		} else {
			message = message.Add(closedRow(w, r))
		}
	}
	var asides []chat.Text
	if more := len(members) - maxStormRows; more > 0 {
		asides = append(asides, w.Text("storm.more", diagnose.Exact("count", more)))
	}
	if len(open) == 0 {
		return message.Aside(chat.Join(" ", asides...))
	}
	asides = append(asides, w.Text("incident.since", diagnose.Time("time", s.Began)))
	if s.Origin.Kind == diagnose.OriginSystem {
		asides = append(asides, w.Text("group.maybe-several"))
	}
	asides = append(asides, w.Text("group.may-leave"))
	first, rest := workControls(w, id, allAcknowledged)
	return message.Aside(chat.Join(" ", asides...)).With(slices.Concat(first, rest)...)
}

// groupRow has all that is known to be wrong with the job, since it has no other message.
func (m *Manager) groupRow(w words.Words, r *record, people []string) chat.Block {
	var parts, runbooks []chat.Text
	if !r.Problem.Besides.IsZero() {
		besides := diagnose.Text("cause", chat.Clip(w.InRow().Say(r.Problem.Besides), maxClause))
		parts = append(parts, w.Text("group.besides", besides))
	}
	if seen := signs(w, r.Troubles); seen != "" {
		parts = append(parts, seen)
	}
	firing := r.firingAlerts()
	// The newest are the likeliest to be about something else.
	for _, a := range firing[max(len(firing)-maxRowAlerts, 0):] {
		parts = append(parts, w.Text("group.alert", diagnose.Text("name", a.Name)))
		runbooks = addRunbook(runbooks, w, a.Runbook)
	}
	parts = append(parts, addRunbook(runbooks, w, m.runbook(r))...)
	if r.Thread.Channel != "" {
		parts, people = append(parts, w.Text("group.own-thread")), nil
	}
	if until, muted := m.muted(r, time.Now()); muted {
		parts = append(parts, w.Text("incident.muted", diagnose.Time("time", until)))
	}
	row := stormRow(w, r, people)
	latest := chat.Plain(chat.Clip(w.InRow().Say(r.last(eventDiagnosed).Cause.Summary), maxClause))
	row.Text = chat.Lines(chat.Join("  ", chat.Bold(r.subject()), latest, mentions(people)), chat.Join(" · ", parts...))
	return row
}

func closedRow(w words.Words, r *record) chat.Text {
	return chat.Join(" ", r.headline(w), w.Text("incident.took", r.span()), labelled(w, "peak", r.Peak.Text(w)))
}
