package render

import (
	"io"
	"strings"
	"unicode"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

// Terminal describes where text is shown. The zero Terminal suits a pipe.
type Terminal struct {
	// Columns is the width to wrap at; 0 leaves lines whole.
	Columns int
	Color   bool
}

// ANSI styles.
const (
	plain = ""
	bold  = "1"
	faint = "2"
	cyan  = "36"
)

var (
	healthStyles = map[diagnose.Health]string{
		diagnose.Healthy: "1;32", diagnose.Degraded: "1;33", diagnose.Failing: "1;31", diagnose.Unknown: bold,
	}
	severityStyles = map[diagnose.Severity]string{diagnose.Info: cyan, diagnose.Warning: "33", diagnose.Critical: "31"}
)

// WriteText writes the document for a terminal.
func (d *Document) WriteText(out io.Writer, terminal Terminal) error {
	s := &screen{Terminal: terminal}
	s.root(d.Root(), "["+d.words.text("health."+string(d.Health))+"] ", healthStyles[d.Health])
	for _, section := range d.Sections() {
		s.WriteString("\n" + s.styled(section.Title, bold) + "\n")
		for i, item := range section.Items {
			if i > 0 && section.Kind == AdviceSection {
				s.WriteString("\n")
			}
			s.item(item, d.words)
		}
	}
	_, err := io.WriteString(out, s.String())
	return err
}

// Page wraps a rule's Markdown page and sets off its headings and code blocks.
// For a pipe it stays Markdown.
func (t Terminal) Page(markdown string) string {
	if t == (Terminal{}) {
		return markdown
	}
	return t.Blocks(Blocks(markdown))
}

// Blocks wraps the blocks of a page, and sets off its headings and code.
func (t Terminal) Blocks(blocks []Block) string {
	s := &screen{Terminal: t}
	for i, block := range blocks {
		if i > 0 && (block.Kind != ListItem || blocks[i-1].Kind != ListItem) {
			s.WriteString("\n")
		}
		prose := block.Join(func(code string) string { return "`" + code + "`" })
		switch block.Kind {
		case CodeBlock:
			for line := range strings.SplitSeq(block.Text(), "\n") {
				s.WriteString("    " + s.styled(line, cyan) + "\n")
			}
		case Heading:
			s.paragraph("", "", plain, block.Text(), bold)
		case ListItem:
			s.paragraph("", "- ", faint, prose, plain)
		case Paragraph:
			s.paragraph("", "", plain, prose, plain)
		}
	}
	return s.String()
}

type screen struct {
	strings.Builder
	Terminal
}

func (s *screen) root(root Root, tag, tagStyle string) {
	s.paragraph("", tag, tagStyle, root.Headline, bold)
	s.fields(root.Fields)
	if len(root.Notices) > 0 {
		s.WriteString("\n")
	}
	for _, notice := range root.Notices {
		s.paragraph("", "", plain, notice, faint)
	}
}

func (s *screen) fields(fields []Field) {
	labelWidth := 0
	for i, field := range fields {
		labelWidth = max(labelWidth, abbreviate.Columns(field.Label)+2)
		if i == 0 {
			s.WriteString("\n")
		}
	}
	for _, field := range fields {
		label := field.Label
		for _, line := range field.Lines {
			s.paragraph("", label+strings.Repeat(" ", labelWidth-abbreviate.Columns(label)), bold, line, plain)
			label = ""
		}
		// A command is never wrapped, so that it can be copied.
		for line := range strings.Lines(field.Command) {
			s.WriteString(strings.Repeat(" ", labelWidth+2) + s.styled(strings.TrimRight(line, "\n"), cyan) + "\n")
		}
	}
}

func (s *screen) item(item Item, w Words) {
	indent := "  "
	if item.Symptom {
		indent += "    "
	}
	if item.Severity != "" {
		tag := "[" + w.text("severity."+string(item.Severity)) + "] "
		s.paragraph(indent, tag, severityStyles[item.Severity], item.Title+" ("+string(item.Rule)+")", plain)
	} else {
		s.paragraph(indent, "", plain, item.Title, plain)
	}
	for _, line := range item.Lines {
		s.paragraph(indent+"  ", "- ", faint, line, plain)
	}
	for line := range strings.Lines(item.Snippet.Code) {
		s.WriteString(indent + "      " + s.styled(strings.TrimRight(line, "\n"), cyan) + "\n")
	}
}

// paragraph writes text after a label, with later lines hanging beneath the first.
func (s *screen) paragraph(indent, label, labelStyle, text, textStyle string) {
	const narrowest = 20
	hang := abbreviate.Columns(indent + label)
	lines := []string{text}
	if s.Columns > 0 {
		lines = wrap(text, float64(max(s.Columns-hang, narrowest)), func(t string) float64 {
			return float64(abbreviate.Columns(t))
		})
	}
	prefix := indent + s.styled(label, labelStyle)
	for _, line := range lines {
		s.WriteString(prefix + s.styled(line, textStyle) + "\n")
		prefix = strings.Repeat(" ", hang)
	}
}

func (s *screen) styled(text, style string) string {
	if !s.Color || style == plain || strings.TrimSpace(text) == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// wrap breaks text into lines no wider than limit, at spaces and between Chinese
// characters. A word wider than limit stays whole on a line of its own.
func wrap(text string, limit float64, measure func(string) float64) []string {
	var lines []string
	start, lastBreak := 0, 0
	var previous rune
	for i, r := range text + " " {
		if i < len(text) && !mayBreak(previous, r) {
			previous = r
			continue
		}
		if lastBreak > start && measure(strings.TrimRight(text[start:i], " ")) > limit {
			lines = append(lines, strings.TrimRight(text[start:lastBreak], " "))
			start = lastBreak
		}
		lastBreak, previous = i, r
	}
	return append(lines, text[start:])
}

func mayBreak(before, after rune) bool {
	closes := abbreviate.IsWide(after) && unicode.IsPunct(after) && !unicode.Is(unicode.Ps, after)
	if after == ' ' || closes || unicode.Is(unicode.Ps, before) {
		return false
	}
	return before == ' ' || abbreviate.IsWide(before) || abbreviate.IsWide(after)
}
