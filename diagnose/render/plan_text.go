package render

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// nameColumn is the most columns that a name takes in a table, or before a reason.
const nameColumn = 44

// Root is the short answer: the limit, what gives way first, and what the traffic takes.
func (d *PlanDocument) Root() Root {
	w, p := d.words, d.plan
	root := Root{Headline: (&Document{Job: d.Job, Verdict: d.Verdict, words: w}).headline()}
	add := func(label string, lines ...string) {
		root.Fields = append(root.Fields, Field{Label: label, Lines: lines})
	}
	if p.Input.Known {
		add(w.text("plan.label.input"), w.text("plan.input", diagnose.Rate("input", p.Input.Value),
			diagnose.Flag("peaked", p.Peak.Known), diagnose.Rate("peak", p.Peak.Value), diagnose.Time("at", p.PeakAt)))
	}
	if v := list.Find(d.Vertices, func(v VertexPlan) bool { return v.VertexID == p.FirstLimitID }); v != nil {
		add(w.text("plan.label.first"), w.text("plan.first."+string(p.LimitedBy),
			diagnose.Text("vertex", v.Vertex), diagnose.Share("busy", v.Busy.Value)))
	}
	if p.Judged {
		add(w.text("plan.label.plan", diagnose.Factor("traffic", float64(p.Traffic))), d.outcome()...)
	}
	if d.Synthetic {
		root.Notices = append(root.Notices, w.text("notice.synthetic"))
	}
	return root
}

func (d *PlanDocument) outcome() (lines []string) {
	w, p := d.words, d.plan
	if p.Target.Known {
		lines = append(lines, w.text("plan.target", diagnose.Rate("target", p.Target.Value),
			diagnose.Flag("peak", p.Peak.Above(p.Input.Value))))
	}
	limit := diagnose.Rate("limit", p.PlannedLimit.Value)
	switch {
	case p.Blocked && p.Changes():
		lines = append(lines, w.text("plan.outcome.partly", limit))
	case p.Blocked:
		lines = append(lines, w.text("plan.outcome.blocked"))
	case !p.Changes() && p.AtMost:
		lines = append(lines, w.text("plan.outcome.unsure"))
	case !p.Changes():
		lines = append(lines, w.text("plan.outcome.same"))
	case p.PlannedLimit.Known:
		lines = append(lines, w.text("plan.outcome.carries", limit, diagnose.Flag("most", p.AtMost)))
	}
	resize := func(id string, r diagnose.Resize) string {
		return w.text(id, diagnose.Exact("now", r.Now), diagnose.Exact("planned", r.Planned),
			diagnose.Flag("changes", r.Now != r.Planned), diagnose.Exact("each", p.SlotsEach))
	}
	lines = append(lines, resize("plan.slots", p.Slots))
	if p.TaskManagers.Now > 0 {
		lines = append(lines, resize("plan.task-managers", p.TaskManagers))
	}
	return lines
}

// Table has a row of headings and one for each vertex. It is empty without a plan.
func (d *PlanDocument) Table() (rows [][]string) {
	w := d.words
	for _, v := range d.Vertices {
		planned := "-"
		if v.Recommended != nil {
			planned = strconv.Itoa(*v.Recommended)
		}
		rows = append(rows, []string{
			abbreviate.NameTo(v.Vertex, nameColumn), w.reading(diagnose.UnitShare, v.Busy),
			limitText(diagnose.Limit{Rate: v.MaxRate, High: v.MaxRateHigh}), strconv.Itoa(v.Parallelism), planned,
		})
	}
	if len(rows) == 0 {
		return nil
	}
	return slices.Insert(rows, 0, w.headings("vertex", "busy", "limit", "parallelism", "recommended"))
}

// Excerpt is Table for at most so many vertices, those that change and then the busiest, with how many it leaves out.
func (d *PlanDocument) Excerpt(most int) (rows [][]string, left int) {
	weight := func(v VertexPlan) float64 {
		if v.Recommended != nil && *v.Recommended != v.Parallelism {
			return 2 + v.Busy.Value
		}
		return v.Busy.Value
	}
	first := slices.SortedStableFunc(slices.Values(d.Vertices), func(a, b VertexPlan) int { return cmp.Compare(weight(b), weight(a)) })
	part := *d
	part.Vertices = list.Filter(d.Vertices, func(v VertexPlan) bool { return slices.Contains(first[:min(len(first), most)], v) })
	return part.Table(), len(d.Vertices) - len(part.Vertices)
}

func (w Words) headings(names ...string) []string {
	return mapped(names, func(name string) string { return w.text("plan.column." + name) })
}

func limitText(l diagnose.Limit) string {
	switch {
	case !l.Rate.Known:
		return "-"
	case l.High.Known:
		return compact(l.Rate.Value) + "-" + compact(l.High.Value) + "/s"
	}
	return compact(l.Rate.Value) + "/s"
}

// Sections returns the advice, the reasons and the assumptions, leaving out any that is empty.
func (d *PlanDocument) Sections() (sections []Section) {
	w := d.words
	add := func(kind SectionKind, titleID string, items []Item) {
		if len(items) > 0 {
			sections = append(sections, Section{kind, w.text(titleID), items})
		}
	}
	var reasons []string
	for _, v := range d.Vertices {
		if v.Why != "" && !slices.Contains(d.Notes, v.Why) {
			reasons = append(reasons,
				w.text("plan.about", diagnose.Text("vertex", abbreviate.NameTo(v.Vertex, nameColumn)), diagnose.Text("why", v.Why)))
		}
	}
	asItem := func(line string) Item { return Item{Title: line} }
	report := Document{words: w}
	add(AdviceSection, "section.advice", mapped(d.Advice, func(a Advice) Item {
		return Item{Title: a.Action, Lines: nonEmpty(report.risk(a.Risk)), Snippet: a.Snippet}
	}))
	add(EvidenceSection, "plan.section.notes",
		mapped(slices.Concat(report.capped(reasons, maxItems), report.capped(d.Notes, maxItems)), asItem))
	add(NotCheckedSection, "plan.section.assumptions", mapped(d.Assumptions, asItem))
	return sections
}

// WriteText writes the plan for a terminal.
func (d *PlanDocument) WriteText(out io.Writer, terminal Terminal) error {
	s, root := &screen{Terminal: terminal}, d.Root()
	s.paragraph("", "", plain, root.Headline, bold)
	s.fields(root.Fields)
	if rows := d.Table(); len(rows) > 0 {
		s.WriteString("\n" + Table(rows))
	}
	for _, section := range d.Sections() {
		s.WriteString("\n" + s.styled(section.Title, bold) + "\n")
		for _, item := range section.Items {
			if section.Kind == AdviceSection {
				s.item(item, d.words)
			} else {
				s.paragraph("  ", "- ", faint, item.Title, plain)
			}
		}
	}
	for _, notice := range root.Notices {
		s.paragraph("\n", "", plain, notice, faint)
	}
	_, err := io.WriteString(out, s.String())
	return err
}

// WriteJSON writes the plan for programs.
func (d *PlanDocument) WriteJSON(out io.Writer) error { return writeJSON(out, d) }
