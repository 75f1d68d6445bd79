package investigate

import (
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

// wantsDetails is false when the root says it all: for one topic, and for a
// re-check that found nothing new.
func (w *writer) wantsDetails(e *Evidence) bool {
	after := e.Outcome()
	return w.Topic == "" && (w.Before == nil || after.Troubled() && !after.has(w.Before.Main()))
}

func (w *writer) replies(e *Evidence) (replies []chat.Message) {
	if !w.wantsDetails(e) {
		return nil
	}
	for _, section := range w.Words.Document(e.Snapshot, e.Report).Sections() {
		if e.Snapshot.Job.Running() || addsToRoot(section) {
			replies = append(replies, w.Words.Message(sectionText(section)...))
		}
	}
	return replies
}

// addsToRoot picks the sections to post for a job that is not running. It is
// obvious there that hardly anything was checked.
func addsToRoot(s render.Section) bool {
	hasLines := slices.ContainsFunc(s.Items, func(item render.Item) bool { return len(item.Lines) > 0 })
	return s.Kind == render.AdviceSection || s.Kind == render.EvidenceSection && hasLines
}

func (w *writer) chosenPictures(e *Evidence) []render.Picture {
	if w.Topic == "" && !w.wantsDetails(e) {
		return nil
	}
	if w.Topic == diagnose.TopicSkew {
		return w.runner.Draw(w.Words, func(p render.Painter) []render.Picture { return p.Skew(e.Snapshot, e.Report) })
	}
	// A healthy job's graph has nothing to show.
	pictures := w.runner.reportPictures(w.Words, e, e.Report.Health == diagnose.Healthy)
	return slices.DeleteFunc(slices.Clone(pictures), func(p render.Picture) bool {
		return w.Topic != "" && !strings.HasPrefix(p.Name, "checkpoint")
	})
}

var severityIcons = map[diagnose.Severity]chat.Text{
	diagnose.Critical: ":red_circle:", diagnose.Warning: ":large_orange_circle:", diagnose.Info: ":information_source:",
}

func sectionText(s render.Section) []chat.Text {
	paragraphs := []chat.Text{chat.Bold(s.Title)}
	for _, item := range s.Items {
		paragraphs = append(paragraphs, itemText(s.Kind, item))
	}
	return paragraphs
}

func itemText(kind render.SectionKind, item render.Item) chat.Text {
	if kind == render.NotCheckedSection {
		return chat.Lines("• "+chat.Plain(item.Title), chat.Code(strings.Join(item.Lines, " ")))
	}
	title := chat.Bold(item.Title)
	switch {
	case item.Symptom:
		title = "↳ " + chat.Plain(item.Title) + " " + chat.Code(string(item.Rule))
	case item.Severity != "":
		title = severityIcons[item.Severity] + " " + title + " " + chat.Code(string(item.Rule))
	case item.Rule != "":
		// Advice is a whole sentence or two, too much for bold.
		title = chat.Plain(item.Title)
	}
	lines := []chat.Text{title}
	for _, line := range item.Lines {
		lines = append(lines, "• "+chat.Plain(line))
	}
	if item.Snippet.Code != "" {
		lines = append(lines, chat.Pre(item.Snippet.Code))
	}
	return chat.Lines(lines...)
}
