package render

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const movesShown, changesShown = 4, 4

// Episode is a diagnose.Episode in words, and its JSON. Its strings are plain text, like a Document's.
type Episode struct {
	Schema  int              `json:"schema"`
	Lang    Lang             `json:"lang"`
	Job     diagnose.Job     `json:"job"`
	Asked   diagnose.Period  `json:"asked"`
	Outcome diagnose.Outcome `json:"outcome"`
	Verdict string           `json:"verdict"`

	Start    time.Time `json:"start,omitzero"`
	Peak     time.Time `json:"peak,omitzero"`
	End      time.Time `json:"end,omitzero"`
	CaughtUp time.Time `json:"caught_up,omitzero"`

	Vertex       string            `json:"vertex,omitempty"`
	Operator     string            `json:"operator,omitempty"`
	Frame        string            `json:"frame,omitempty"`
	Moves        []Move            `json:"moves"`
	Changes      []string          `json:"changes"`
	FirstFailure string            `json:"first_failure,omitempty"`
	Others       []diagnose.Period `json:"others,omitempty"`
	Notices      []string          `json:"notices"`
	// Diagnosis is that of the stored snapshot, without advice for that moment; nil if there is none.
	Diagnosis *Document `json:"diagnosis,omitempty"`

	root  Root
	words Words
}

// Move is a diagnose.Move in words.
type Move struct {
	Measure diagnose.Measure `json:"measure"`
	Vertex  string           `json:"vertex,omitempty"`
	At      time.Time        `json:"at"`
	Before  diagnose.Reading `json:"before"`
	After   float64          `json:"after"`
	Text    string           `json:"text"`
}

// Episode words the answer to a question about the past.
func (w Words) Episode(e *diagnose.Episode) *Episode {
	d := &Episode{
		Schema: documentSchema, Lang: w.lang, Job: cleanJob(e.Job), Asked: e.Asked, Outcome: e.Outcome,
		Verdict: w.Say(e.Verdict), Start: e.Start, Peak: e.Peak, End: e.End, CaughtUp: e.CaughtUp,
		Vertex: Clean(e.Vertex), Operator: Clean(e.Operator), Frame: Clean(e.Frame),
		Moves:        mapped(e.Moves, func(m diagnose.Move) Move { return w.move(e, m) }),
		Changes:      w.sayAll(mapped(e.Changes, diagnose.Change.Note)),
		FirstFailure: w.Say(e.FirstFailure), Others: e.Others, Notices: w.sayAll(e.Notices), words: w,
	}
	if e.Report != nil {
		d.Diagnosis = w.Document(e.Snapshot, e.Report)
	}
	d.root = d.makeRoot(e)
	return d
}

func (w Words) move(e *diagnose.Episode, m diagnose.Move) Move {
	before := diagnose.Text("before", "")
	if m.Before.Known && m.Measure != diagnose.MeasureRestarts {
		before = diagnose.Number("before", m.Measure.Unit(), m.Before.Value)
	}
	text := w.text("why.move", diagnose.Nested("measure", diagnose.NewNote("measure."+string(m.Measure))),
		diagnose.Text("vertex", m.Vertex), before,
		diagnose.Number("after", m.Measure.Unit(), m.After), e.When(m.At),
		diagnose.Flag("most", m.Measure == diagnose.MeasureLag))
	return Move{m.Measure, Clean(m.Vertex), m.At, m.Before, m.After, text}
}

func (d *Episode) makeRoot(e *diagnose.Episode) Root {
	w := d.words
	said := &Document{Job: d.Job, Verdict: d.Verdict, words: w}
	root := Root{Headline: said.headline(), Notices: d.Notices}
	add := func(label string, lines ...string) {
		if lines := nonEmpty(lines...); len(lines) > 0 {
			root.Fields = append(root.Fields, Field{Label: w.text(label), Lines: lines})
		}
	}
	at := func(at time.Time, what string) string {
		return w.text("why.at", e.When(at), diagnose.Text("what", what))
	}
	if then := d.Diagnosis; then != nil {
		add("why.label.cause", append([]string{at(e.Diagnosed, then.Verdict)}, w.sayAll(e.OtherCauses)...)...)
	}
	add("root.where", w.Say(e.Where))
	add("why.label.failure", d.FirstFailure)
	var moves []string
	for i, m := range d.Moves {
		if i < movesShown || m.Measure == diagnose.MeasureRestarts {
			moves = append(moves, m.Text)
		}
	}
	if len(moves) > 0 {
		add("why.label.first", moves[0])
		add("why.label.also", moves[1:]...)
	}
	if figures := w.join(w.sayAll(e.AtPeak)); e.Outcome == diagnose.NoTrouble {
		add("why.label.highest", figures)
	} else if figures != "" {
		add("why.label.peak", at(e.Peak, figures))
	}
	if !e.CaughtUp.IsZero() {
		add("why.label.caught-up", w.Format(e.When(e.CaughtUp)))
	}
	if len(d.Changes) == 0 && e.Outcome == diagnose.HadTrouble {
		add("root.changed", w.text("why.no-changes"))
	}
	add("root.changed", said.capped(d.Changes, changesShown)...)
	if then := d.Diagnosis; then != nil {
		add("why.label.advice", opening(then.Later))
	}
	add("why.label.others", mapped(e.Others, func(p diagnose.Period) string {
		return w.text("why.other", diagnose.Time("from", p.From), diagnose.Duration("length", p.To.Sub(p.From)))
	})...)
	return root
}

// Root returns the answer as one message.
func (d *Episode) Root() Root { return d.root }

// WriteJSON writes the episode as indented JSON.
func (d *Episode) WriteJSON(out io.Writer) error { return writeJSON(out, d) }

// WriteText writes the episode for a terminal.
func (d *Episode) WriteText(out io.Writer, terminal Terminal) error {
	s := &screen{Terminal: terminal}
	s.root(d.root, "", plain)
	_, err := io.WriteString(out, s.String())
	return err
}

// WriteMarkdown writes the episode, with links to pictures saved beside it.
func (d *Episode) WriteMarkdown(out io.Writer, pictures []Picture) error {
	_, err := io.WriteString(out, markdownRoot(d.root)+d.words.markdownPictures(pictures))
	return err
}

// Episode draws the trend around an episode, and the flame graphs of its snapshot.
func (p Painter) Episode(e *diagnose.Episode) (pictures []Picture) {
	if len(p.Words.episodeCharts(e)) > 0 {
		pictures = append(pictures, p.paint(func(c *canvas) figure {
			return c.trend(c.text("why.picture"), cmp.Or(e.Job.Name, e.Job.ID), c.episodeCharts(e))
		}))
	}
	if e.Report == nil {
		return pictures
	}
	p.synthetic = e.Snapshot.Synthetic
	return slices.Concat(pictures, p.flameGraphs(e.Report), p.differential(e.Snapshot, e.Report))
}

// Export returns the episode as a page.
func (d *Episode) Export(e *diagnose.Episode, pictures []Picture) Export {
	page := Export{Title: d.root.Headline, Fields: d.root.Fields, Notices: d.root.Notices, Pictures: pictures}
	if d.Diagnosis != nil {
		// The page has a flame graph of its own, which can be zoomed.
		page.Pictures = slices.DeleteFunc(slices.Clone(pictures), func(p Picture) bool { return p.Name == "flame-graph.png" })
		page.Diagnoses = []Diagnosis{{Snapshot: e.Snapshot, Document: d.Diagnosis}}
	}
	return page
}

// episodeCharts has what moved, in that order, and then the job's throughput and backpressure.
func (w Words) episodeCharts(e *diagnose.Episode) []Chart {
	h := e.Trend
	wanted := append(mapped(e.Moves, func(m diagnose.Move) *diagnose.Series { return h.Find(m.Measure, m.VertexID) }),
		h.Find(diagnose.MeasureThroughput, ""), h.Find(diagnose.MeasureBackpressure, ""),
		h.Find(diagnose.MeasureLag, ""), h.Find(diagnose.MeasureBusy, e.VertexID))
	marks := append(w.changeMarks(h.Changes), Mark{e.Start, w.text("why.mark.start")}, Mark{e.End, w.text("why.mark.end")})
	return w.charts(wanted, marks, chartsInReport)
}
