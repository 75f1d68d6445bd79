// Package docs embeds the page that explains each rule, so that the binary and
// the manual say the same.
package docs

import (
	"embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

//go:embed rules
var pages embed.FS

// read returns a file of the rules' folder in lang ("en" or "zh"), or "".
func read(name, lang string) string {
	if lang == "zh" {
		name = "zh/" + name
	}
	data, _ := pages.ReadFile(path.Join("rules", name))
	// A checkout on Windows may have changed the line ends.
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// page is what the template page.tmpl is filled with.
type page struct {
	ID diagnose.RuleID
	// Detects and Fix are the first and last section of the rule's file, headings included.
	Detects, Fix string
	Regression   bool
	Thresholds   []threshold
}

// threshold is a list item that reads "- `name` = `default`: why".
type threshold struct{ Line, Name, Default string }

var thresholdItem = regexp.MustCompile("(?m)^- `([a-z-]+)` = `([^`]+)`.*")

func thresholdsIn(markdown string) (found []threshold) {
	for _, match := range thresholdItem.FindAllStringSubmatch(markdown, -1) {
		found = append(found, threshold{match[0], match[1], match[2]})
	}
	return found
}

// RulePage returns a rule's page as Markdown, in lang ("en" or "zh"). To the rule's
// file it adds what all pages share: the shared thresholds, and how to override them.
func RulePage(id diagnose.RuleID, lang string) (markdown string, ok bool) {
	if !slices.Contains(rules.IDs(), id) {
		return "", false
	}
	file := read(string(id)+".md", lang)
	sections := strings.Split(strings.TrimSpace(file), "\n\n## ")
	if len(sections) < 3 {
		return "", false
	}
	p := page{
		ID: id, Regression: path.Dir(string(id)) == "regression",
		Detects: sections[0] + "\n\n## " + sections[1], Fix: "## " + sections[len(sections)-1],
	}
	explained := thresholdsIn(file + read("README.md", lang))
	for _, t := range rules.ThresholdsOf(id) {
		if i := slices.IndexFunc(explained, func(e threshold) bool { return e.Name == t.Name }); i >= 0 {
			p.Thresholds = append(p.Thresholds, explained[i])
		}
	}
	var text strings.Builder
	err := template.Must(template.New("").Parse(read("page.tmpl", lang))).Execute(&text, p)
	return text.String(), err == nil
}

// RuleTitle says in a few words what a rule finds. The first line of a rule's file
// is the heading "# <id>: <title>".
func RuleTitle(id diagnose.RuleID, lang string) string {
	heading, _, _ := strings.Cut(read(string(id)+".md", lang), "\n")
	return strings.TrimLeft(strings.TrimPrefix(heading, "# "+string(id)), ":： ")
}
