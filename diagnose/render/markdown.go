package render

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// WriteMarkdown writes the document, with links to pictures saved beside it.
func (d *Document) WriteMarkdown(out io.Writer, pictures []Picture) error {
	var md strings.Builder
	root := d.Root()
	health := Field{Label: d.words.text("root.health"), Lines: []string{d.words.text("health." + string(d.Health))}}
	root.Fields = append([]Field{health}, root.Fields...)
	md.WriteString(markdownRoot(root))
	for _, section := range d.Sections() {
		fmt.Fprintf(&md, "\n## %s\n", section.Title)
		for _, item := range section.Items {
			md.WriteString("\n" + d.markdownItem(section.Kind, item))
		}
	}
	md.WriteString(d.words.markdownPictures(pictures))
	_, err := io.WriteString(out, md.String())
	return err
}

func markdownRoot(root Root) string {
	var md strings.Builder
	fmt.Fprintf(&md, "# %s\n\n", escapeMarkdown(root.Headline))
	for _, field := range root.Fields {
		fmt.Fprintf(&md, "- **%s** %s\n", field.Label, strings.Join(mapped(field.Lines, escapeMarkdown), "  \n  "))
		if field.Command != "" {
			md.WriteString("  " + strings.ReplaceAll(fenced("sh", field.Command), "\n", "\n  ") + "\n")
		}
	}
	for _, notice := range root.Notices {
		fmt.Fprintf(&md, "\n%s\n", escapeMarkdown(notice))
	}
	return md.String()
}

func (w Words) markdownPictures(pictures []Picture) string {
	var md strings.Builder
	if len(pictures) > 0 {
		fmt.Fprintf(&md, "\n## %s\n", w.text("section.pictures"))
	}
	for _, p := range pictures {
		fmt.Fprintf(&md, "\n![%s](%s)\n", escapeMarkdown(p.Alt), p.Name)
	}
	return md.String()
}

func (d *Document) markdownItem(kind SectionKind, item Item) string {
	title := escapeMarkdown(item.Title)
	switch {
	case item.Severity != "":
		title = fmt.Sprintf("**%s** (%s, `%s`)", title, d.words.text("severity."+string(item.Severity)), item.Rule)
	case kind != NotCheckedSection:
		title = "**" + title + "**"
	}
	lines := []string{title}
	if len(item.Lines) > 0 {
		lines = append(lines, "")
	}
	for _, line := range item.Lines {
		lines = append(lines, "- "+escapeMarkdown(line))
	}
	if code := item.Snippet.Code; code != "" {
		lines = append(lines, "", fenced(item.Snippet.Language, code))
	}
	text := strings.Join(lines, "\n")
	if item.Symptom {
		text = strings.ReplaceAll("> "+strings.ReplaceAll(text, "\n", "\n> "), "> \n", ">\n")
	}
	return text + "\n"
}

func fenced(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + language + "\n" + code + "\n" + fence
}

var (
	// markdownInline is what opens markup anywhere in a line. The last three would
	// become a link or a mention on a code host.
	markdownInline = regexp.MustCompile("[\\\\`*_\\[\\]<&|~$#]|://|@|(?i:www\\.)")
	// markdownBlock is what opens a list, a quote or a rule at the start of one.
	markdownBlock = regexp.MustCompile(`^(\d*)([-+>=.)])`)
)

func escapeMarkdown(text string) string {
	text = markdownInline.ReplaceAllStringFunc(strings.TrimSpace(text), func(markup string) string {
		if name, ok := strings.CutSuffix(markup, "."); ok {
			return name + `\.`
		}
		return `\` + markup
	})
	return markdownBlock.ReplaceAllString(text, `$1\$2`)
}
