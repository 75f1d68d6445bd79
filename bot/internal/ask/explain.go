package ask

import (
	"context"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
	"github.com/flink-bp/flink-bp/docs"
)

// explain shows a rule's page, or else the rules that may be meant.
func explain(ctx context.Context, c *command.Call) error {
	w, lang := c.Words, string(c.Words.Lang())
	id, listed := docs.FindRule(command.Word(c.Args))
	if page, found := docs.RulePage(id, lang); found {
		return c.Reply(ctx, w.Message(pageText(page)...))
	}
	title := chat.Bold(w.Label("rules.title"))
	if c.Args != "" {
		title = w.Text("rules.unknown", diagnose.Text("rule", chat.Clip(c.Args, 100)))
	}
	if len(listed) == 0 {
		listed = rules.IDs()
	}
	lines := []chat.Text{title}
	for _, id := range listed {
		lines = append(lines, chat.Code(string(id))+"  "+chat.Plain(docs.RuleTitle(id, lang)))
	}
	return c.Reply(ctx, w.Message(chat.Lines(lines...)).Aside(w.Text("rules.hint", diagnose.Text("command", c.Slash()))))
}

// pageText converts the Markdown that rule pages keep to (headings, lists, code)
// into one paragraph for each heading.
func pageText(page string) (sections []chat.Text) {
	sections = []chat.Text{""}
	add := func(t chat.Text) { sections[len(sections)-1] = chat.Lines(sections[len(sections)-1], t) }
	for i, part := range strings.Split(page, "\n```") {
		if i%2 == 1 {
			_, code, _ := strings.Cut(part, "\n")
			add(chat.Pre(code))
			continue
		}
		for line := range strings.SplitSeq(part, "\n") {
			if strings.HasPrefix(line, "#") {
				sections = append(sections, chat.Bold(strings.ReplaceAll(strings.TrimLeft(line, "# "), "`", "")))
			} else if item, listed := strings.CutPrefix(line, "- "); listed {
				add("• " + withCode(item))
			} else {
				add(withCode(line))
			}
		}
	}
	return sections
}

func withCode(line string) (text chat.Text) {
	for i, part := range strings.Split(line, "`") {
		if i%2 == 1 {
			text += chat.Code(part)
		} else {
			text += chat.Plain(part)
		}
	}
	return text
}
