package ask

import (
	"context"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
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
	hint := w.Text("rules.hint", diagnose.Text("command", c.Slash()))
	return c.Reply(ctx, w.Message(chat.Lines(lines...)).Aside(hint))
}

// pageText converts a rule's page into one paragraph for each heading.
func pageText(page string) (sections []chat.Text) {
	for _, block := range render.Blocks(page) {
		if block.Kind == render.Heading || sections == nil {
			sections = append(sections, "")
		}
		last := &sections[len(sections)-1]
		*last = chat.Lines(*last, blockText(block))
	}
	return sections
}

func blockText(block render.Block) (text chat.Text) {
	switch block.Kind {
	case render.Heading:
		return chat.Bold(block.Text())
	case render.CodeBlock:
		return chat.Pre(block.Text())
	case render.ListItem:
		text = "• "
	}
	for _, span := range block.Spans {
		if span.Code {
			text += chat.Code(span.Text)
		} else {
			text += chat.Plain(span.Text)
		}
	}
	return text
}
