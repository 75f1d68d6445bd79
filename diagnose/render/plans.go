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

// Plans is the plans of many jobs, the least room first, and its own JSON.
type Plans struct {
	Schema int             `json:"schema"`
	Plans  []*PlanDocument `json:"plans"`
	Unread []Unread        `json:"unread"`

	words Words
}

// Plans ranks the documents.
func (w Words) Plans(documents []*PlanDocument, unread []Unread) *Plans {
	documents = append([]*PlanDocument{}, documents...)
	slices.SortStableFunc(documents, func(a, b *PlanDocument) int { return diagnose.LessRoom(a.plan, b.plan) })
	return &Plans{documentSchema, documents, append([]Unread{}, unread...), w}
}

// Table has a row of headings and one for each job. It is empty without jobs.
func (all *Plans) Table() (rows [][]string) {
	w := all.words
	name := func(cluster, job string) string {
		return shorten(Clean(strings.Join(nonEmpty(cluster, job), "/")), maxJobName)
	}
	for _, d := range all.Plans {
		p := d.plan
		slots, first := "-", abbreviate.NameTo(Clean(p.FirstLimit), nameColumn)
		if p.Judged && !p.Blocked {
			slots = fmt.Sprint(p.Slots.Now, " → ", p.Slots.Planned)
		}
		if p.LimitedBy == diagnose.LimitedByProcessors {
			first = w.text("plan.picture.processors")
		}
		rows = append(rows, []string{
			name(d.Job.Cluster, d.Job.Name), w.reading(diagnose.UnitFactor, p.Room()), limitText(p.Limit), slots,
			cmp.Or(first, d.Verdict),
		})
	}
	for _, u := range all.Unread {
		rows = append(rows, []string{name(u.Cluster, u.Job), "?", "-", "-", u.Reason})
	}
	if len(rows) == 0 {
		return nil
	}
	return slices.Insert(rows, 0, append(w.headings("job", "room", "limit", "slots"), w.text("plan.label.first")))
}

// WriteText writes a line for each job.
func (all *Plans) WriteText(out io.Writer) error {
	_, err := io.WriteString(out, Table(all.Table()))
	return err
}

// WriteJSON writes every plan whole.
func (all *Plans) WriteJSON(out io.Writer) error { return writeJSON(out, all) }
