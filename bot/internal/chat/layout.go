package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/slack-go/slack"
)

// Slack's limits, in characters unless named otherwise.
const (
	maxBlocks   = 50
	maxSection  = 3000
	maxControls = 25
	maxOptions  = 100
	maxLabel    = 75
	maxURL      = 3000
	maxAlt      = 1000
	maxText     = 4000
	// Undocumented: Slack has refused messages from about 11,000 bytes of blocks.
	maxBlockBytes = 10000
	// Controls leave at least this much of a message to its text.
	minTextBytes = 4500
)

// Pages spreads m over as many messages as it needs. The last has the controls.
func (m Message) Pages() []Message {
	controls := m.fittingControls()
	cut := m.cutBlock()
	room := maxBlockBytes - jsonSize(actionsBlock(controls)) - jsonSize(cut.slack()) - len("[,,]")
	pages := []Message{{Cut: m.Cut}}
	used := 0
	for _, b := range m.sections() {
		size := jsonSize(b.slack()) + len(",")
		// Two blocks are kept for the controls and for the note of a cut.
		if n := len(pages[len(pages)-1].Blocks); n > 0 && (used+size > room || n == maxBlocks-2) {
			pages, used = append(pages, Message{Cut: m.Cut}), 0
		}
		page := &pages[len(pages)-1]
		page.Blocks, used = append(page.Blocks, b), used+size
	}
	pages[len(pages)-1].Controls = controls
	return pages
}

// fit returns as much of m as one message holds.
func (m Message) fit() Message {
	pages := m.Pages()
	first := pages[0]
	if len(pages) > 1 {
		first.Blocks = append(first.Blocks, m.cutBlock())
		first.Controls = pages[len(pages)-1].Controls
	}
	return first
}

func (m Message) cutBlock() Block { return Block{Text: cmp.Or(m.Cut, "…"), Small: true} }

// fittingControls shortens the longest menu until the text has its share.
func (m Message) fittingControls() []Control {
	controls := slices.DeleteFunc(slices.Clone(m.Controls), func(c Control) bool {
		return c.URL != "" && !isWebURL(c.URL)
	})
	controls = controls[:min(len(controls), maxControls)]
	for jsonSize(actionsBlock(controls)) > maxBlockBytes-minTextBytes {
		longest := &controls[0]
		for i := range controls {
			if len(controls[i].Options) > len(longest.Options) {
				longest = &controls[i]
			}
		}
		if n := min(len(longest.Options), maxOptions); n > 1 {
			longest.Options = longest.Options[:n-1]
		} else {
			controls = controls[:len(controls)-1]
		}
	}
	return controls
}

// sections returns the blocks, with long ones split.
func (m Message) sections() (blocks []Block) {
	for _, b := range m.Blocks {
		for rest := string(b.Text); rest != ""; b.Control = nil {
			var head string
			head, rest = split(rest, maxSection)
			b.Text = Text(head)
			if !b.empty() {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// FitsBlock reports whether t is shown in one piece.
func (t Text) FitsBlock() bool {
	_, rest := split(string(t), maxSection)
	return rest == ""
}

// split cuts mrkdwn so that head takes at most limit bytes as JSON: at a line's
// end if it can, never inside an entity or a link, and with code fences closed.
func split(text string, limit int) (head, rest string) {
	if len(text) <= limit && jsonSize(text) <= limit {
		return text, ""
	}
	end := min(len(text), limit)
	for ; ; end = end * 9 / 10 {
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		if jsonSize(text[:end]+"\n"+fence) <= limit {
			break
		}
	}
	if i := strings.LastIndexByte(text[:end], '\n'); i > end/2 {
		end = i
	} else if i := strings.LastIndexByte(text[:end], ' '); i > end/2 {
		end = i
	} else if i := strings.LastIndexByte(text[:end], ','); i > end/2 {
		end = i + 1
	}
	for _, pair := range []string{"&;", "<>"} {
		if i := strings.LastIndexByte(text[:end], pair[0]); i > end/2 && strings.IndexByte(text[i:end], pair[1]) < 0 {
			end = i
		}
	}
	head, rest = text[:end], strings.TrimPrefix(text[end:], "\n")
	if strings.Count(head, fence)%2 == 1 {
		head, rest = head+"\n"+fence, fence+"\n"+rest
	}
	return head, rest
}

// text is the message without blocks: for notifications, for screen readers,
// and in full when Slack refuses the blocks.
func (m Message) text() string {
	var paragraphs []Text
	for _, b := range m.Blocks {
		paragraphs = append(paragraphs, b.Text)
	}
	head, rest := split(string(Lines(paragraphs...)), maxText-len("\n…"))
	if rest != "" {
		head += "\n…"
	}
	return head
}

// slackBlocks returns the Block Kit form of a message that fits.
func (m Message) slackBlocks() (blocks []slack.Block) {
	for _, b := range m.Blocks {
		blocks = append(blocks, b.slack())
	}
	if len(m.Controls) > 0 {
		blocks = append(blocks, actionsBlock(m.Controls))
	}
	return blocks
}

func (b Block) slack() slack.Block {
	// Without verbatim, Slack would turn a bare @name into a mention.
	text := &slack.TextBlockObject{Type: slack.MarkdownType, Text: string(b.Text), Verbatim: true}
	switch {
	case b.Small:
		return slack.NewContextBlock("", text)
	case b.Input:
		field := slack.NewPlainTextInputBlockElement(label(b.Control.Label), b.Control.Action)
		return slack.NewInputBlock("", label(string(b.Text)), nil, field).WithDispatchAction(true)
	case b.Control != nil:
		return slack.NewSectionBlock(text, nil, slack.NewAccessory(b.Control.slack()))
	}
	return slack.NewSectionBlock(text, nil, nil)
}

// actionsBlock keeps action ids unique, as Slack demands, by padding repeats
// with spaces, which the receiving side trims.
func actionsBlock(controls []Control) slack.Block {
	var elements []slack.BlockElement
	seen := map[string]bool{}
	for _, c := range controls {
		c.Action = cmp.Or(c.Action, LinkAction)
		for seen[c.Action] {
			c.Action += " "
		}
		seen[c.Action] = true
		elements = append(elements, c.slack())
	}
	return slack.NewActionBlock("", elements...)
}

// LinkAction is the Action that comes back from a Control that has none, such
// as a link button.
const LinkAction = "link"

func (c Control) slack() slack.BlockElement {
	action := cmp.Or(c.Action, LinkAction)
	if len(c.Options) == 0 {
		button := slack.NewButtonBlockElement(action, c.Value, label(c.Label))
		button.URL = c.URL
		return button
	}
	var options []*slack.OptionBlockObject
	for _, o := range c.Options[:min(len(c.Options), maxOptions)] {
		options = append(options, slack.NewOptionBlockObject(o.Value, label(o.Label), nil))
	}
	return slack.NewOptionsSelectBlockElement(slack.OptTypeStatic, label(c.Label), action, options...)
}

func label(s string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.PlainTextType, Text: Clip(cmp.Or(plainLabel(s), "…"), maxLabel)}
}

// Whether plain text can notify people is not documented, so mentions in it are broken up.
var mentionOpeners = strings.NewReplacer("<!", "‹!", "<@", "‹@")

func plainLabel(s string) string { return mentionOpeners.Replace(oneLine(defuse(s))) }

func jsonSize(v any) int {
	data, _ := json.Marshal(v) // Strings and blocks always encode.
	return len(data)
}
