package capacity

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/command"
	"github.com/flink-bp/flink-bp/bot/internal/investigate"
	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/flink"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

const (
	commandName = "capacity"
	// tableRows keeps the plan of a large job within one block. The overrides have every vertex.
	tableRows = 20
)

// Command returns capacity.
func (s *Service) Command() command.Command {
	return command.Command{Name: commandName, Job: true, Args: true, JobFirst: true, NoJob: isTraffic, Run: s.run}
}

func parseTraffic(text string) (diagnose.Traffic, error) {
	text = strings.TrimPrefix(strings.TrimPrefix(command.Word(text), "at "), "for ")
	if text = strings.TrimSuffix(strings.TrimRight(text, "?？.。"), " traffic"); text == "" {
		return 1, nil
	}
	return diagnose.ParseTraffic(text)
}

func isTraffic(text string) bool {
	_, err := parseTraffic(text)
	return err == nil || errors.Is(err, diagnose.ErrTrafficRange)
}

func (s *Service) run(ctx context.Context, c *command.Call) error {
	traffic, err := parseTraffic(c.Args)
	if err != nil {
		return command.Refuse("capacity.bad-traffic", diagnose.Text("text", chat.Clip(c.Args, 100)),
			diagnose.Factor("least", float64(diagnose.LeastTraffic)), diagnose.Factor("most", float64(diagnose.MostTraffic)))
	}
	if c.Job.ID == "" {
		c.Hint(ctx, c.Words.Text("capacity.ranking"))
		m, err := s.rank(ctx, c.Words, c.Channel.Sees, traffic, flink.ForPerson)
		if err != nil {
			return err
		}
		return c.Post(ctx, m)
	}
	c.Hint(ctx, c.Words.Text("capacity.observing", words.Job(c.Job), diagnose.Duration("window", s.Window)))
	p, err := s.plan(ctx, investigate.Question{Job: c.Job, Caller: c}, traffic)
	if err != nil {
		return err
	}
	document := c.Words.Plan(p.snapshot, p.Plan)
	replies, snippets := sectionMessages(c.Words, document.Sections())
	files, warning := investigate.Files(s.Runner.Draw(c.Words, func(painter render.Painter) []render.Picture {
		return painter.Plan(p.snapshot, p.Plan)
	})...)
	m := planMessage(c.Words, document).Aside(warning).With(command.Button(c.Words, command.Default, c.Job, ""))
	_, err = c.PostThread(ctx, m, replies, append(files, snippets...)...)
	return err
}

func planMessage(w words.Words, document *render.PlanDocument) chat.Message {
	root := document.Root()
	m := investigate.WithFields(w.Message(":straight_ruler: "+chat.Bold(root.Headline)), root.Fields)
	if rows, left := document.Excerpt(tableRows); len(rows) > 0 {
		m = m.Add(chat.Pre(render.Table(rows)))
		if left > 0 {
			m = m.Aside(w.Text("capacity.more-vertices", diagnose.Exact("count", left)))
		}
	}
	return m.Aside(chat.Plain(strings.Join(root.Notices, " ")))
}

// sectionMessages moves a snippet into a file if Slack would show it in pieces, which cannot be pasted.
func sectionMessages(w words.Words, sections []render.Section) (messages []chat.Message, files []chat.File) {
	for _, section := range sections {
		m := w.Message(chat.Bold(section.Title))
		for _, item := range section.Items {
			m = m.Add("• " + chat.Plain(strings.Join(append([]string{item.Title}, item.Lines...), " ")))
			switch code := item.Snippet.Code; {
			case code == "":
			case chat.Pre(code).FitsBlock():
				m = m.Add(chat.Pre(code))
			default:
				name := fmt.Sprintf("snippet-%d.%s", len(files)+1, item.Snippet.Language)
				files = append(files, chat.File{Name: name, Title: name, Data: []byte(code + "\n")})
				m = m.Add(w.Text("capacity.in-file", diagnose.Text("file", name)))
			}
		}
		messages = append(messages, m)
	}
	return messages, files
}
