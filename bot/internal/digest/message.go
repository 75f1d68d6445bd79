package digest

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/sweep"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
)

// A digest is one message of a few screens, however large the fleet.
const (
	attentionRows, worseRows, recoveredRows, uncheckedRows = 8, 6, 5, 5
	// namesInRow is how many jobs without a row of their own are at least named.
	namesInRow  = 8
	longestName = 40
	longestLine = 220
)

// message has fewer rows in every section if long names would push the last ones out.
func (o overview) message(w words.Words, now time.Time) (m chat.Message) {
	// Callers add a line about lateness or who asked.
	lastLine := chat.Plain(strings.Repeat("x", longestLine))
	for part := attentionRows; part > 0; part-- {
		m = o.layout(w, now, func(rows int) int { return max(rows*part/attentionRows, 1) })
		if len(m.Aside(lastLine).Pages()) == 1 {
			break
		}
	}
	return m
}

func (o overview) layout(w words.Words, now time.Time, fit func(rows int) int) chat.Message {
	title := w.Label("digest.title", diagnose.Text("date", now.In(w.Zone).Format(time.DateOnly)))
	m := w.Message(chat.Lines(o.emoji()+" "+chat.Bold(title), o.counts(w)))
	m = addProblems(m, w, "digest.attention", o.attention, fit(attentionRows))
	m = addProblems(m, w, "digest.worse", o.worse, fit(worseRows))
	if len(o.recovered) > 0 {
		lines := []chat.Text{heading(w, "digest.recovered", len(o.recovered))}
		for _, e := range o.recovered[:min(len(o.recovered), fit(recoveredRows))] {
			lines = append(lines, "• "+chat.Bold(words.JobName(e.job.Job))+" "+e.recovery(w))
		}
		m = m.Add(chat.Lines(append(lines, theRest(w, o.recovered, fit(recoveredRows)))...))
	}
	if len(o.unchecked) > 0 {
		lines := []chat.Text{chat.Bold(w.Label("digest.unchecked"))}
		for _, group := range o.unchecked[:min(len(o.unchecked), fit(uncheckedRows))] {
			lines = append(lines, "• "+group.line(w))
		}
		if more := len(o.unchecked) - fit(uncheckedRows); more > 0 {
			lines = append(lines, w.Text("digest.more", diagnose.Exact("count", more)))
		}
		m = m.Add(chat.Lines(lines...))
	}
	if o.learning > 0 {
		m = m.Aside(w.Text("digest.learning", diagnose.Exact("count", o.learning)))
	}
	return m
}

func (o overview) emoji() chat.Text {
	problems := slices.Concat(o.attention, o.worse)
	switch {
	case len(problems) > 0 && problems[0].Severity != diagnose.Info:
		return dot(problems[0].Severity)
	case len(o.unchecked) > 0 || len(o.fine)+len(problems) == 0:
		return words.Emoji(diagnose.Unknown)
	case len(problems) > 0:
		return ":large_yellow_circle:"
	}
	return words.Emoji(diagnose.Healthy)
}

func dot(s diagnose.Severity) chat.Text {
	switch s {
	case diagnose.Critical:
		return words.Emoji(diagnose.Failing)
	case diagnose.Info:
		return ":white_circle:"
	}
	return words.Emoji(diagnose.Degraded)
}

// counts accounts for every job once.
func (o overview) counts(w words.Words) chat.Text {
	if o.total == 0 {
		return w.Text("digest.no-jobs")
	}
	parts := []chat.Text{w.Text("digest.count.jobs", diagnose.Exact("count", o.total))}
	for _, c := range []struct {
		id string
		n  int
	}{
		{"attention", len(o.attention)}, {"worse", len(o.worse)}, {"fine", len(o.fine)},
		{"unchecked", o.uncheckable}, {"unjudged", o.unjudged}, {"muted", o.muted},
	} {
		if c.n > 0 {
			parts = append(parts, w.Text("digest.count."+c.id, diagnose.Exact("count", c.n)))
		}
	}
	return chat.Join(" · ", parts...)
}

func heading(w words.Words, id string, n int) chat.Text {
	return chat.Bold(w.Label(id, diagnose.Exact("count", n)))
}

func addProblems(m chat.Message, w words.Words, title string, entries []entry, rows int) chat.Message {
	if len(entries) == 0 {
		return m
	}
	m = m.Add(heading(w, title, len(entries)))
	for _, e := range entries[:min(len(entries), rows)] {
		m.Blocks = append(m.Blocks, jobRow(w, e.job, dot(e.Severity), e.line(w)))
	}
	if rest := theRest(w, entries, rows); rest != "" {
		m = m.Aside(rest)
	}
	return m
}

func jobRow(w words.Words, job sweep.Job, emoji chat.Text, lines ...chat.Text) chat.Block {
	button := command.Button(w, command.Default, job.Job, "")
	return chat.Block{
		Text: chat.Lines(emoji+" "+chat.Bold(words.JobName(job.Job)), chat.Lines(lines...)), Control: &button,
	}
}

func (e entry) line(w words.Words) chat.Text {
	parts := []chat.Text{chat.Plain(summary(w, e.Trouble))}
	// A regression's summary has its own date.
	if e.Measure == "" {
		parts = append(parts, w.Text("digest.since", diagnose.Time("at", e.Since)))
	}
	parts = append(parts, held(w, e.Trouble))
	if e.others > 0 {
		parts = append(parts, w.Text("digest.other-troubles", diagnose.Exact("count", e.others)))
	}
	var cause chat.Text
	if e.incident.Diagnosed && e.incident.Summary.ID != e.Summary.ID {
		cause = w.Text("digest.cause", diagnose.Text("cause", summary(w, sweep.Trouble{Summary: e.incident.Summary})))
	}
	return chat.Lines(chat.Join(" · ", parts...), chat.Join(" · ", cause, e.peak(w)))
}

// held says why a step has no incident yet. It is empty for any other trouble.
func held(w words.Words, t sweep.Trouble) chat.Text {
	if t.HeldUntil.IsZero() {
		return ""
	}
	return w.Text("digest.held", diagnose.Time("until", t.HeldUntil))
}

// recovery says when the trouble ended, how long it lasted, why, and how bad it got.
func (e entry) recovery(w words.Words) chat.Text {
	lasted, id := e.incident.Lasted, "digest.was"
	if lasted == 0 {
		lasted = max(e.ended.Sub(e.Since), time.Second).Round(time.Second)
	}
	if e.incident.Diagnosed {
		id = "digest.cause"
	}
	return chat.Join(" · ", w.Text("digest.recovered-at", diagnose.Time("at", e.ended), diagnose.Duration("span", lasted)),
		w.Text(id, diagnose.Text("cause", summary(w, e.Trouble))), e.peak(w))
}

func (e entry) peak(w words.Words) chat.Text {
	peak := e.incident.Peak
	if reflect.DeepEqual(peak.Sign, e.Summary) {
		peak.Sign = diagnose.Note{}
	}
	if text := peak.Text(w); text != "" {
		return w.Around(text, "digest.peak")
	}
	return ""
}

func summary(w words.Words, t sweep.Trouble) string {
	return chat.Clip(w.InRow().Say(t.Summary), longestLine)
}

func theRest(w words.Words, entries []entry, shown int) chat.Text {
	if len(entries) <= shown {
		return ""
	}
	var jobs []diagnose.Job
	for _, e := range entries[shown:] {
		jobs = append(jobs, e.job.Job)
	}
	return w.Text("digest.more-jobs", diagnose.Exact("count", len(jobs)), diagnose.Text("jobs", names(jobs)))
}

func names(jobs []diagnose.Job) string {
	var list []string
	for _, job := range jobs[:min(len(jobs), namesInRow)] {
		list = append(list, chat.Clip(job.Name, longestName))
	}
	if len(jobs) > namesInRow {
		list = append(list, "…")
	}
	return strings.Join(list, ", ")
}

func (b uncheckedGroup) line(w words.Words) chat.Text {
	reason := diagnose.Text("reason", chat.Clip(w.InRow().Say(b.reason), longestLine))
	if b.cluster == "" {
		return w.Text("digest.unchecked-jobs",
			diagnose.Exact("count", len(b.jobs)), diagnose.Text("jobs", names(b.jobs)), reason)
	}
	var since diagnose.Note
	if !b.since.IsZero() {
		since = diagnose.NewNote("digest.since", diagnose.Time("at", b.since))
	}
	return w.Text("digest.unchecked-cluster", diagnose.Text("cluster", b.cluster), diagnose.Exact("count", len(b.jobs)),
		diagnose.Text("since", say(w, since)), reason)
}

func say(w words.Words, n diagnose.Note) string {
	if n.IsZero() {
		return ""
	}
	return w.Say(n)
}
