package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

const (
	maxComparedVertices = 12
	maxOtherReasons     = 3
	// shortID is how much of a job's id tells two deployments apart.
	shortID = 8
)

var resultStyles = map[diagnose.Result]string{
	diagnose.Passes: healthStyles[diagnose.Healthy], diagnose.Worse: healthStyles[diagnose.Failing],
	diagnose.Inconclusive: healthStyles[diagnose.Degraded],
}

// Result is the verdict in a word.
func (d *ComparisonDocument) Result() string {
	return d.words.text("compare.result." + string(d.Verdict))
}

// Root is the short answer: the main reason, where, and what was compared.
func (d *ComparisonDocument) Root() Root {
	w := d.words
	root := Root{Headline: (&Document{Job: d.After.Job, Verdict: first(d.Reasons), words: w}).headline()}
	add := func(label string, lines ...string) {
		if lines := nonEmpty(lines...); len(lines) > 0 {
			root.Fields = append(root.Fields, Field{Label: w.text("compare.label." + label), Lines: lines})
		}
	}
	if s := d.Slower; s != nil {
		add("where", w.text("compare.where", diagnose.Text("operator", s.Operator), diagnose.FrameName("frame", s.Frame)))
	}
	add("also", (&Document{words: w}).capped(d.Reasons[1:], maxOtherReasons)...)
	add("before", d.side(d.Before))
	add("after", d.side(d.After))
	root.Notices = slices.Clone(d.Notes)
	if d.Synthetic {
		root.Notices = append(root.Notices, w.text("notice.synthetic"))
	}
	return root
}

func (d *ComparisonDocument) side(s Deployment) string {
	id := string([]rune(s.Job.ID)[:min(len([]rune(s.Job.ID)), shortID)])
	if d.Before.Job.Name != d.After.Job.Name || d.Before.Job.Cluster != d.After.Job.Cluster {
		id = shorten(strings.Join(nonEmpty(s.Job.Cluster, s.Job.Name), "/"), nameColumn) + " " + id
	}
	if s.Readings == 0 {
		return id
	}
	return d.words.text("compare.side", diagnose.Text("id", id), diagnose.Exact("count", s.Readings),
		diagnose.Duration("span", s.To.Sub(s.From)), diagnose.Time("time", s.To))
}

// Table has a row of headings, and one for each measure and vertex that has a figure.
// It is empty if none has. names is the most columns that a vertex's name takes.
func (d *ComparisonDocument) Table(names int) (rows [][]string) {
	w := d.words
	add := func(label string, unit diagnose.Unit, e Estimate, result string) {
		ratio, interval := "-", "-"
		if e.Low.Known {
			ratio, interval = fmt.Sprintf("%.2fx", e.Ratio.Value), fmt.Sprintf("%.2f-%.2f", e.Low.Value, e.High.Value)
		}
		if e.Before.Known || e.After.Known {
			rows = append(rows, []string{label, d.cell(unit, e.Before), d.cell(unit, e.After), ratio, interval, result})
		}
	}
	add(w.text("compare.row.cost"), diagnose.UnitMillis, d.Cost, "")
	shown := d.shownVertices()
	for _, v := range shown {
		add("  "+abbreviate.NameTo(v.Vertex, names), diagnose.UnitMillis, v.Cost, d.resultOf(v))
	}
	if more := len(d.Vertices) - len(shown); more > 0 {
		rows = append(rows, []string{"  " + w.text("compare.row.more", diagnose.Exact("count", more)), "", "", "", "", ""})
	}
	add(w.text("compare.row.throughput"), diagnose.UnitRate, d.Throughput, "")
	add(w.text("compare.row.checkpoint"), diagnose.UnitMillis, d.Checkpoint, "")
	add(w.text("compare.row.state"), diagnose.UnitBytes, d.State, "")
	if len(rows) == 0 {
		return nil
	}
	return slices.Insert(rows, 0, strings.Split(w.text("compare.columns"), "|"))
}

func (d *ComparisonDocument) cell(unit diagnose.Unit, r diagnose.Reading) string {
	switch {
	case !r.Known:
		return "-"
	case unit == diagnose.UnitRate:
		return compact(r.Value) + "/s"
	}
	return d.words.amount(unit, r.Value)
}

// shownVertices keeps the order of the flow, unless some must go: then those that decide, or take most time, stay.
func (d *ComparisonDocument) shownVertices() []VertexComparison {
	if len(d.Vertices) <= maxComparedVertices {
		return d.Vertices
	}
	rank := func(v VertexComparison) int {
		if v.Verdict == nil {
			return -1
		}
		return slices.Index([]diagnose.Result{diagnose.Inconclusive, diagnose.Worse}, *v.Verdict)
	}
	time := func(v VertexComparison) float64 { return v.Cost.After.Value * v.Throughput.After.Value }
	return slices.SortedStableFunc(slices.Values(d.Vertices), func(a, b VertexComparison) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(time(b), time(a)))
	})[:maxComparedVertices]
}

func (d *ComparisonDocument) resultOf(v VertexComparison) string {
	switch {
	case v.BeforeID == nil:
		return d.words.text("compare.row.new")
	case v.AfterID == nil:
		return d.words.text("compare.row.gone")
	case v.Slight:
		return d.words.text("compare.row.slight")
	case v.Verdict == nil:
		return ""
	}
	return d.words.text("compare.result." + string(*v.Verdict))
}

// WriteText writes the comparison for a terminal.
func (d *ComparisonDocument) WriteText(out io.Writer, terminal Terminal) error {
	s, root := &screen{Terminal: terminal}, d.Root()
	s.paragraph("", "["+d.Result()+"] ", resultStyles[d.Verdict], root.Headline, bold)
	s.fields(root.Fields)
	if text := Table(d.Table(nameColumn)); text != "" {
		s.WriteString("\n" + text)
	}
	if len(root.Notices) > 0 {
		s.WriteString("\n")
	}
	for _, notice := range root.Notices {
		s.paragraph("", "", plain, notice, faint)
	}
	_, err := io.WriteString(out, s.String())
	return err
}

// WriteMarkdown writes the comparison for a pull request or a CI summary, with links to pictures saved beside it.
func (d *ComparisonDocument) WriteMarkdown(out io.Writer, pictures []Picture) error {
	var md strings.Builder
	root := d.Root()
	fmt.Fprintf(&md, "# %s\n\n", escapeMarkdown("["+d.Result()+"] "+root.Headline))
	for _, field := range root.Fields {
		fmt.Fprintf(&md, "- **%s** %s\n", field.Label, strings.Join(mapped(field.Lines, escapeMarkdown), "  \n  "))
	}
	md.WriteString("\n")
	for i, row := range d.Table(nameColumn) {
		fmt.Fprintf(&md, "| %s | %s |\n", escapeMarkdown(row[0]), strings.Join(row[1:], " | "))
		if i == 0 {
			md.WriteString(strings.Repeat("| --- ", len(row)) + "|\n")
		}
	}
	for _, notice := range root.Notices {
		fmt.Fprintf(&md, "\n%s\n", escapeMarkdown(notice))
	}
	for _, p := range pictures {
		fmt.Fprintf(&md, "\n![%s](%s)\n", escapeMarkdown(p.Alt), p.Name)
	}
	_, err := io.WriteString(out, md.String())
	return err
}
