package render

import (
	"encoding/json"
	"io"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

const documentSchema = 1

// Document is a Report in words, and the report's JSON. Every string in it is
// plain text without control characters, apart from the line breaks in snippets.
// Whoever adds markup must escape it.
type Document struct {
	Schema int             `json:"schema"`
	Lang   Lang            `json:"lang"`
	Job    diagnose.Job    `json:"job"`
	Health diagnose.Health `json:"health"`
	// Confirmed is false for a first look.
	Confirmed bool      `json:"confirmed"`
	Synthetic bool      `json:"synthetic,omitempty"`
	Taken     time.Time `json:"taken,omitzero"`
	// Window is the time between the two readings.
	Window       diagnose.Millis `json:"window_ms,omitempty"`
	FlinkVersion string          `json:"flink_version,omitempty"`

	Verdict string `json:"verdict"`
	Brief
	Figures diagnose.Figures `json:"figures"`

	Bottlenecks []Bottleneck `json:"bottlenecks"`
	// Findings has the most serious cause first, each followed by its symptoms.
	Findings   []Finding  `json:"findings"`
	Analyses   []Analysis `json:"analyses"`
	Forecast   *Forecast  `json:"forecast,omitempty"`
	NotChecked []Skipped  `json:"not_checked"`

	words Words
}

// UnmarshalJSON reads a saved report, which can then be shown like a new one.
func (d *Document) UnmarshalJSON(data []byte) error {
	type fields Document
	err := json.Unmarshal(data, (*fields)(d))
	d.words = In(d.Lang)
	return err
}

// Bottleneck is a diagnose.Bottleneck in words.
type Bottleneck struct {
	VertexID string `json:"vertex_id"`
	Vertex   string `json:"vertex"`
	Operator string `json:"operator"`
	Subtasks []int  `json:"subtasks"`
	Frame    string `json:"frame"`
	Where    string `json:"where"`
	HotSpot  string `json:"hot_spot,omitempty"`
	// StackSource and StackSamples say what Operator and Frame rest on.
	StackSource  diagnose.ProfileSource `json:"stack_source,omitempty"`
	StackSamples int                    `json:"stack_samples,omitempty"`
}

// Finding is a diagnose.Finding in words.
type Finding struct {
	Rule     diagnose.RuleID   `json:"rule"`
	Severity diagnose.Severity `json:"severity"`
	VertexID string            `json:"vertex_id"`
	Vertex   string            `json:"vertex"`
	Subtasks []int             `json:"subtasks,omitempty"`
	Summary  string            `json:"summary"`
	Evidence []string          `json:"evidence"`
	Advice   []Advice          `json:"advice"`
	WontHelp []string          `json:"wont_help,omitempty"`
	CausedBy diagnose.RuleID   `json:"caused_by"`
	TeamNote string            `json:"team_note,omitempty"`
}

// Advice is a diagnose.Advice in words.
type Advice struct {
	Action  string           `json:"action"`
	Risk    string           `json:"risk,omitempty"`
	Snippet diagnose.Snippet `json:"snippet,omitzero"`
}

// Analysis is a diagnose.Analysis in words.
type Analysis struct {
	Topic diagnose.Topic `json:"topic"`
	Lines []string       `json:"lines"`
}

// Forecast is a diagnose.Forecast in words. Rates are records per second, and
// null where they are unknown.
type Forecast struct {
	Rule         diagnose.RuleID  `json:"rule"`
	VertexID     string           `json:"vertex_id"`
	AsyncFactor  int              `json:"async_factor,omitempty"`
	Parallelism  int              `json:"parallelism,omitempty"`
	Now          float64          `json:"now"`
	Demand       diagnose.Reading `json:"demand"`
	Expected     diagnose.Reading `json:"expected"`
	ScalingLimit diagnose.Reading `json:"scaling_limit"`
	NextVertexID string           `json:"next_vertex_id,omitempty"`
	NextAt       diagnose.Reading `json:"next_at"`
	Lines        []string         `json:"lines"`
}

// Skipped is a diagnose.Skipped in words.
type Skipped struct {
	Rule   diagnose.RuleID `json:"rule"`
	Reason string          `json:"reason"`
}

// Document words the report r, which was made from s.
func (w Words) Document(s *diagnose.Snapshot, r *diagnose.Report) *Document {
	d := &Document{
		Schema: documentSchema, Lang: w.lang, Job: cleanJob(r.Job), Health: r.Health,
		Confirmed: r.Confirmed, Synthetic: s.Synthetic, Taken: s.Taken, FlinkVersion: Clean(s.Cluster.Version),
		Verdict: w.Say(r.Verdict), Brief: w.brief(r.Brief), Figures: cleanFigures(r.Figures),
		Bottlenecks: mapped(r.Bottlenecks, w.bottleneck),
		Findings:    mapped(r.Findings, w.finding),
		Analyses: mapped(r.Analyses, func(a diagnose.Analysis) Analysis {
			return Analysis{a.Topic, w.sayAll(a.Lines)}
		}),
		NotChecked: mapped(r.NotChecked, func(s diagnose.Skipped) Skipped {
			return Skipped{s.Rule, w.Title(s.Reason)}
		}),
		words: w, Window: s.Window,
	}
	if f := r.Forecast; f != nil {
		d.Forecast = &Forecast{
			Rule: f.Rule, VertexID: Clean(f.VertexID), Parallelism: f.Parallelism, AsyncFactor: f.AsyncFactor,
			Now: f.Now, Demand: f.Demand, Expected: f.Expected, ScalingLimit: f.ScalingLimit,
			NextVertexID: Clean(f.NextVertexID), NextAt: f.NextAt, Lines: w.sayAll(f.Lines),
		}
	}
	return d
}

func cleanJob(job diagnose.Job) diagnose.Job {
	job.ID, job.Name, job.Cluster, job.State = Clean(job.ID), Clean(job.Name), Clean(job.Cluster), Clean(job.State)
	return job
}

func (w Words) bottleneck(b diagnose.Bottleneck) Bottleneck {
	worded := Bottleneck{
		VertexID: Clean(b.VertexID), Vertex: Clean(b.Vertex), Operator: Clean(b.Operator), Frame: Clean(b.Frame),
		Subtasks: append([]int{}, b.Subtasks...), Where: w.Say(b.Where), HotSpot: w.Say(b.HotSpot),
	}
	if p := b.Profile; p != nil {
		worded.StackSource, worded.StackSamples = diagnose.ProfileSource(Clean(string(p.Source))), p.Root.Samples()
	}
	return worded
}

func (w Words) finding(f diagnose.Finding) Finding {
	return Finding{
		Rule: f.Rule, Severity: f.Severity, VertexID: Clean(f.VertexID), Vertex: Clean(f.Vertex), Subtasks: f.Subtasks,
		Summary: w.Title(f.Summary), Evidence: w.sayAll(f.Evidence), WontHelp: w.sayAll(f.WontHelp),
		CausedBy: f.CausedBy, TeamNote: Clean(f.TeamNote),
		Advice: mapped(f.Advice, w.advice),
	}
}

func (w Words) advice(a diagnose.Advice) Advice {
	a.Snippet.Code = cleanLines(a.Snippet.Code)
	return Advice{Action: w.Say(a.Action), Risk: w.Say(a.Risk), Snippet: a.Snippet}
}

// WriteJSON writes the document as indented JSON.
func (d *Document) WriteJSON(out io.Writer) error { return writeJSON(out, d) }

func writeJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// mapped never returns nil, so that an empty list is [] in JSON.
func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
