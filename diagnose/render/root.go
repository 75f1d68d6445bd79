package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

const (
	// maxRootExtras is how many further causes the root names.
	maxRootExtras = 1
	maxJobName    = 120
)

// Root is the part of a Document that answers the question alone.
type Root struct {
	// Headline names the job and gives the verdict.
	Headline string
	Fields   []Field
	// Notices are the small print: the risk of what to do now, and what the report rests on.
	Notices []string
}

// Field is a labelled part of the Root, such as "Impact".
type Field struct {
	Label string
	Lines []string
	// Command is for a shell, and follows the lines; may be empty.
	Command string
}

// Root returns the first message. For a healthy job it has one line from each analysis.
func (d *Document) Root() Root {
	root := Root{Headline: d.headline(), Notices: d.notices()}
	add := func(label, command string, lines ...string) {
		if lines := nonEmpty(lines...); len(lines) > 0 {
			root.Fields = append(root.Fields, Field{d.words.text(label), lines, command})
		}
	}
	add("root.impact", "", d.Impact)
	add("root.changed", "", d.Changed.Text)
	if d.Health == diagnose.Healthy {
		for _, a := range d.Analyses {
			if a.Topic != diagnose.TopicBaseline || d.Changed.Text == "" {
				add("topic."+string(a.Topic), "", first(a.Lines))
			}
		}
		if len(d.Unread) > 0 {
			add("root.unread", "", d.words.text("unread.list", diagnose.Text("list", d.words.join(d.Unread))))
		}
		return root
	}
	add("root.where", "", d.Where)
	add("section.evidence", "", d.rootEvidence()...)
	add("root.now", d.Now.Command, d.Now.Action)
	add("root.later", "", opening(d.Later))
	add("root.also", "", d.capped(d.Also, maxRootExtras)...)
	return root
}

var sentenceEnd = regexp.MustCompile(`\. [A-Z]|。.`)

// opening keeps as many whole sentences as fit a line or two, and at least one. The advice section has the rest.
func opening(text string) string {
	const widest = 150
	end := len(text)
	for _, at := range slices.Backward(sentenceEnd.FindAllStringIndex(text, -1)) {
		if abbreviate.Columns(text[:end]) > widest {
			_, size := utf8.DecodeRuneInString(text[at[0]:])
			end = at[0] + size
		}
	}
	if end == len(text) {
		return text
	}
	return text[:end] + " …"
}

// rootEvidence stands in for Where when the trouble is in no one place of the code.
// A failure's second line says whose problem it is, and whether a restart helps.
func (d *Document) rootEvidence() []string {
	if d.Where != "" || d.Changed.Before.Known || d.Impact == "" && d.Now.Action == "" {
		return nil
	}
	lead, lines := first(d.Findings), 1
	// The verdict is not always the first finding's.
	if i := slices.IndexFunc(d.Findings, func(f Finding) bool { return strings.EqualFold(f.Summary, d.Verdict) }); i >= 0 {
		lead = d.Findings[i]
	}
	if strings.HasPrefix(string(lead.Rule), "job/") {
		lines = 2
	}
	return lead.Evidence[:min(lines, len(lead.Evidence))]
}

func (d *Document) headline() string {
	id := "root.headline"
	if d.Job.Cluster == "" {
		id = "root.headline-no-cluster"
	}
	job := shorten(cmp.Or(d.Job.Name, d.Job.ID), maxJobName)
	return d.words.text(id, diagnose.Text("job", job), diagnose.Text("cluster", d.Job.Cluster),
		diagnose.Text("verdict", d.Verdict))
}

func (d *Document) notices() []string {
	notices := nonEmpty(d.risk(d.Now.Risk))
	if d.Synthetic {
		notices = append(notices, d.words.text("notice.synthetic"))
	}
	switch {
	case !d.Job.Running():
	case !d.Confirmed:
		notices = append(notices, d.words.text("notice.first-look"))
	case !d.Synthetic && d.Window > 0:
		notices = append(notices, d.words.text("notice.measured",
			diagnose.Span("window", d.Window),
			diagnose.Time("time", d.Taken),
			diagnose.Text("version", d.FlinkVersion)))
	}
	return notices
}

func (d *Document) risk(text string) string {
	if text == "" {
		return ""
	}
	return d.words.text("report.risk", diagnose.Text("risk", text))
}

// capped keeps limit lines and adds one that counts the rest, unless that line
// would stand for just one other.
func (d *Document) capped(lines []string, limit int) []string {
	if len(lines) <= limit+1 {
		return lines
	}
	return append(lines[:limit:limit], d.words.text("report.more", diagnose.Exact("count", len(lines)-limit)))
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		return items[0]
	}
	return item
}

func nonEmpty(lines ...string) (kept []string) {
	for _, line := range lines {
		if line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}
