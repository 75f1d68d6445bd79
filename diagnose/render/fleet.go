package render

import (
	"io"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

// Unread is a cluster, or a job in it, that could not be read.
type Unread struct {
	Cluster string `json:"cluster"`
	Job     string `json:"job,omitempty"`
	Reason  string `json:"reason"`
}

// JobList is the jobs of all clusters, and its own JSON.
type JobList struct {
	Schema int            `json:"schema"`
	Jobs   []diagnose.Job `json:"jobs"`
	Unread []Unread       `json:"unread"`

	words Words
}

// JobList keeps the order of jobs.
func (w Words) JobList(jobs []diagnose.Job, unread []Unread) *JobList {
	return &JobList{documentSchema, mapped(jobs, cleanJob), append([]Unread{}, unread...), w}
}

// WriteJSON writes the list for programs.
func (l *JobList) WriteJSON(out io.Writer) error { return writeJSON(out, l) }

// WriteText writes a line for each job.
func (l *JobList) WriteText(out io.Writer) error {
	rows := [][]string{strings.Split(l.words.text("cli.jobs-heading"), "|")}
	for _, job := range l.Jobs {
		started := "-"
		if !job.Started.IsZero() {
			started = l.words.Format(diagnose.Time("", job.Started))
		}
		rows = append(rows, []string{job.ID, job.State, started, job.Cluster, job.Name})
	}
	_, err := io.WriteString(out, Table(rows))
	return err
}

// Table lines up cells of plain text, in which a Chinese character takes two columns.
func Table(rows [][]string) string {
	widths := make([]int, len(first(rows)))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], abbreviate.Columns(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]+2-abbreviate.Columns(cell)))
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}

// Reports is the reports of many jobs, worst first, and its own JSON.
type Reports struct {
	Schema  int         `json:"schema"`
	Reports []*Document `json:"reports"`
	Unread  []Unread    `json:"unread"`

	words Words
}

// Reports keeps the order of documents that are equally healthy.
func (w Words) Reports(documents []*Document, unread []Unread) *Reports {
	order := []diagnose.Health{diagnose.Failing, diagnose.Degraded, diagnose.Unknown, diagnose.Healthy}
	documents = append([]*Document{}, documents...)
	slices.SortStableFunc(documents, func(a, b *Document) int {
		return slices.Index(order, a.Health) - slices.Index(order, b.Health)
	})
	return &Reports{documentSchema, documents, append([]Unread{}, unread...), w}
}

// WriteJSON writes every report whole.
func (r *Reports) WriteJSON(out io.Writer) error { return writeJSON(out, r) }

// WriteText writes the first message of each job in trouble, and one line for each of the others.
func (r *Reports) WriteText(out io.Writer, terminal Terminal) error {
	s := &screen{Terminal: terminal}
	line := func(health diagnose.Health, text string) {
		s.paragraph("", "["+r.words.text("health."+string(health))+"] ", healthStyles[health], text, bold)
	}
	for _, d := range r.Reports {
		root := d.Root()
		line(d.Health, root.Headline)
		if d.Health == diagnose.Failing || d.Health == diagnose.Degraded {
			s.fields(root.Fields)
			s.WriteString("\n")
		}
	}
	for _, u := range r.Unread {
		line(diagnose.Unknown, Clean(strings.Join(nonEmpty(u.Cluster, u.Job), "/"))+": "+u.Reason)
	}
	_, err := io.WriteString(out, s.String())
	return err
}
