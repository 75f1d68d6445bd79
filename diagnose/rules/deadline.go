package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// This file has what the rules about growing state share.

func deadlineNote(d analysis.Deadline) diagnose.Note {
	limit := diagnose.Span("limit", d.Limit)
	if d.Kind == analysis.HeapFills {
		limit = diagnose.Bytes("limit", d.Limit)
	}
	return diagnose.NewNote("deadline."+string(d.Kind), diagnose.Span("left", d.Left), limit)
}

// addDeadlines puts the worst of them in the summary.
func (f *finding) addDeadlines(deadlines []analysis.Deadline) {
	if len(deadlines) == 0 {
		return
	}
	f.deadlines = deadlines
	f.Summary = diagnose.NewNote("summary.deadline", diagnose.Nested("cause", f.Summary),
		diagnose.Nested("deadline", deadlineNote(deadlines[0])))
	for _, d := range deadlines {
		now := diagnose.Span("now", d.Now)
		if d.Kind == analysis.HeapFills {
			now = diagnose.Bytes("now", d.Now)
		}
		f.evidence("evidence.deadline."+string(d.Kind), diagnose.Nested("deadline", deadlineNote(d)), now,
			diagnose.Text("host", d.TaskManager))
	}
}

// adviseForDeadline adds what buys time. It comes after the advice that ends the growth.
func (f *finding) adviseForDeadline(keyed bool) {
	switch {
	case len(f.deadlines) == 0:
	case f.deadlines[0].Kind != analysis.HeapFills:
		f.wontHelp("wont.longer-timeout")
	case keyed:
		f.advise("advice.to-rocksdb")
	}
}
