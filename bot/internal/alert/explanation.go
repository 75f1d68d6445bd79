package alert

import (
	"cmp"
	"slices"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/words"
)

// explanation is one message about any number of unmatched alerts.
func explanation(w words.Words, list []unmatchedAlert) chat.Message {
	// Someone is waiting to see a test alert.
	slices.SortStableFunc(list, func(a, b unmatchedAlert) int {
		return cmp.Or(cmp.Compare(first(a), first(b)), cmp.Compare(a.Name, b.Name))
	})
	m := w.Message()
	for _, s := range list[:min(len(list), maxUnmatchedShown)] {
		if s.Why.ID == testAlert {
			m = m.Add(":white_check_mark: " + chat.Plain(w.Say(s.Why)))
			continue
		}
		alert := chat.Join(": ", chat.Link(s.Source, s.Name), chat.Plain(s.Summary))
		m = m.Add(chat.Lines(":bell: "+chat.Bold(w.Label("alert.unmatched"))+"  "+alert, chat.Plain(w.Say(s.Why))))
		for _, job := range s.Namesakes {
			m.Blocks = append(m.Blocks, chat.Block{
				Text:    chat.Plain(words.JobName(job)) + "  " + chat.Code(chat.Clip(job.ID, 32)),
				Control: new(command.Button(w, command.Default, job, "")),
			})
		}
	}
	if more := len(list) - maxUnmatchedShown; more > 0 {
		m = m.Aside(w.Text("alert.more", words.Count(more)))
	}
	return m
}

func first(s unmatchedAlert) int {
	if s.Why.ID == testAlert {
		return 0
	}
	return 1
}
