package investigate

import (
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

// working marks every root that is waiting for another edit.
const working chat.Text = ":hourglass_flowing_sand:"

// opening must stay true if the bot dies before it has stored where this is.
func (w *writer) opening() chat.Message {
	return w.credit(w.Words.Message(":mag: " + chat.Bold(w.Words.Label("thread.opening", words.Job(w.Job)))))
}

func (w *writer) queued() chat.Message {
	return w.credit(w.Words.Message(working + " " + chat.Bold(w.Words.Label("thread.queued", words.Job(w.Job)))))
}

func (w *writer) firstLook(e *Evidence) chat.Message {
	m, notices := w.summary(e, working)
	if w.ForceDumps {
		return w.credit(m, notices, w.Words.Text("thread.dumping"))
	}
	if len(e.Snapshot.Profiles) > 0 {
		return w.credit(m, notices, w.Words.Text("thread.confirming-cause"))
	}
	return w.credit(m, notices, w.Words.Text("thread.confirming"))
}

// previewHotLine shows the first look again if its stacks name a line of code, and reports whether they do.
func (r *Runner) previewHotLine(sampled *diagnose.Snapshot, preview func(*Evidence)) bool {
	e := r.diagnose(sampled)
	e.Report = rules.WithHotLine(e.Snapshot, r.Config().SettingsFor(sampled.Job))
	if e.Report != nil {
		preview(e)
	}
	return e.Report != nil
}

func (w *writer) verdict(e *Evidence) chat.Message {
	icon := words.Emoji(e.Report.Health)
	if e.Report.Health == diagnose.Healthy && e.Report.Brief.Changed.Kind != "" {
		icon = ":large_yellow_circle:"
	}
	m, notices := w.summary(e, icon)
	if w.Before != nil {
		m = m.Under(Compare(w.Words, *w.Before, e.Outcome()))
	}
	if line := w.teamLine(e); line != "" {
		m = m.Add(line)
	}
	controls := w.controls(e)
	if cost := flink.DumpCost(e.Report); !cost.IsZero() && w.Topic == "" {
		m = m.Add(w.Words.Text("thread.offer-dumps", diagnose.Nested("cost", cost)))
		controls = slices.Insert(controls, 1, dumpsButton(w.Words, e.Snapshot.Job))
	}
	return w.credit(m, notices).With(controls...)
}

func (w *writer) failure(reason diagnose.Note) chat.Message {
	headline := words.Emoji(diagnose.Unknown) + " " + chat.Bold(w.Words.Label("thread.failed", words.Job(w.Job)))
	return w.credit(w.Words.Message(chat.Lines(headline, chat.Plain(w.Words.Say(reason))))).With(w.controls(nil)...)
}

// credit ends m with small print, and with who asked.
func (w *writer) credit(m chat.Message, smallPrint ...chat.Text) chat.Message {
	if w.Caller != nil && !w.private {
		smallPrint = append(smallPrint, w.Caller.Credit())
	}
	return m.Aside(chat.Join(" ", smallPrint...))
}

// summary is the answer on one screen, and the notices that qualify it.
func (w *writer) summary(e *Evidence, icon chat.Text) (chat.Message, chat.Text) {
	root := w.Words.Document(e.Snapshot, e.Report).Root()
	notices := chat.Plain(strings.Join(root.Notices, " "))
	m := w.Words.Message(icon + " " + chat.Bold(root.Headline))
	if w.Topic != "" {
		return m.Add(w.topic(e)...), notices
	}
	return WithFields(m, root.Fields), notices
}

// WithFields gives each field a block, because Slack folds a long one behind "Show more".
func WithFields(m chat.Message, fields []render.Field) chat.Message {
	for _, f := range fields {
		m = m.Add(chat.Bold(f.Label) + "  " + chat.Plain(strings.Join(f.Lines, "\n")))
		if f.Command != "" {
			m = m.Add(chat.Pre(f.Command))
		}
	}
	return m
}

// checkpointCauses are the rules of other areas that explain slow checkpoints.
var checkpointCauses = []diagnose.RuleID{
	"state/full-checkpoints", "state/growth", "state/unbounded-sql", "state/window", "skew/state",
}

// topic shows one analysis, with the findings of its rules and what they missed.
func (w *writer) topic(e *Evidence) (paragraphs []chat.Text) {
	about := func(rule diagnose.RuleID) bool {
		area, _, _ := strings.Cut(string(rule), "/")
		return strings.HasPrefix(string(w.Topic), area) ||
			w.Topic == diagnose.TopicCheckpoints && slices.Contains(checkpointCauses, rule)
	}
	part := *e.Report
	// A healthy report leaves its analyses to the root, which is what this replaces.
	part.Health = diagnose.Unknown
	part.Brief = diagnose.Brief{}
	part.Analyses = slices.DeleteFunc(slices.Clone(part.Analyses), func(a diagnose.Analysis) bool {
		return a.Topic != w.Topic && (a.Topic != diagnose.TopicState || w.Topic != diagnose.TopicCheckpoints)
	})
	part.Findings = slices.DeleteFunc(slices.Clone(part.Findings), func(f diagnose.Finding) bool {
		return !about(f.Rule)
	})
	part.NotChecked = slices.DeleteFunc(slices.Clone(part.NotChecked), func(s diagnose.Skipped) bool {
		return !about(s.Rule)
	})
	if len(part.Findings) == 0 || !about(e.Report.Findings[0].Rule) {
		part.Forecast = nil
	}
	for _, section := range w.Words.Document(e.Snapshot, &part).Sections() {
		text := sectionText(section)
		if section.Kind == render.EvidenceSection {
			text = text[1:] // The topic is title enough.
		}
		paragraphs = append(paragraphs, text...)
	}
	return paragraphs
}
