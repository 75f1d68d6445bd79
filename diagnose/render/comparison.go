package render

import (
	"io"
	"math"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// ComparisonDocument is a diagnose.Comparison in words, and its JSON. Like a Document it holds only plain text.
type ComparisonDocument struct {
	Schema    int             `json:"schema"`
	Lang      Lang            `json:"lang"`
	Synthetic bool            `json:"synthetic,omitempty"`
	Verdict   diagnose.Result `json:"verdict"`
	Reasons   []string        `json:"reasons"`
	MaxCost   float64         `json:"max_cost"`
	Before    Deployment      `json:"before"`
	After     Deployment      `json:"after"`

	Cost       Estimate           `json:"cost"`
	Throughput Estimate           `json:"throughput"`
	Checkpoint Estimate           `json:"checkpoint"`
	State      Estimate           `json:"state"`
	Vertices   []VertexComparison `json:"vertices"`
	Slower     *Slower            `json:"slower"`
	Notes      []string           `json:"notes"`

	words Words
}

// Deployment is one side of a comparison.
type Deployment struct {
	Job      diagnose.Job `json:"job"`
	From     time.Time    `json:"from,omitzero"`
	To       time.Time    `json:"to,omitzero"`
	Readings int          `json:"readings"`
}

// Estimate is a diagnose.Estimate with its ratio.
type Estimate struct {
	Before diagnose.Reading `json:"before"`
	After  diagnose.Reading `json:"after"`
	Ratio  diagnose.Reading `json:"ratio"`
	Low    diagnose.Reading `json:"low"`
	High   diagnose.Reading `json:"high"`
}

// VertexComparison has no BeforeID for a new vertex, and no AfterID for one that has gone.
type VertexComparison struct {
	Vertex     string           `json:"vertex"`
	BeforeID   *string          `json:"before_id"`
	AfterID    *string          `json:"after_id"`
	Verdict    *diagnose.Result `json:"verdict"`
	Slight     bool             `json:"slight,omitempty"`
	Cost       Estimate         `json:"cost"`
	Throughput Estimate         `json:"throughput"`
}

// Slower is where the time has grown most.
type Slower struct {
	VertexID string `json:"vertex_id"`
	Vertex   string `json:"vertex"`
	Operator string `json:"operator,omitempty"`
	Frame    string `json:"frame,omitempty"`
}

// Comparison words a comparison.
func (w Words) Comparison(c *diagnose.Comparison) *ComparisonDocument {
	side := func(o *diagnose.Observation) Deployment {
		return Deployment{cleanJob(o.Job), o.Period.From, o.Period.To, o.Readings()}
	}
	id := func(v *diagnose.ObservedVertex) *string {
		if v == nil {
			return nil
		}
		return new(Clean(v.VertexID))
	}
	d := &ComparisonDocument{
		Schema: documentSchema, Lang: w.lang, Synthetic: c.Before.Synthetic || c.After.Synthetic, Verdict: c.Result,
		Reasons: w.sayAll(c.Reasons), MaxCost: c.MaxCost, Before: side(c.Before), After: side(c.After),
		Cost: estimateOf(c.Cost), Throughput: estimateOf(c.Throughput), Checkpoint: estimateOf(c.Checkpoint),
		State: estimateOf(c.State), Notes: w.sayAll(c.Notes), words: w,
	}
	d.Vertices = mapped(c.Vertices, func(v diagnose.VertexComparison) VertexComparison {
		return VertexComparison{
			Vertex: Clean(v.Vertex().Name), BeforeID: id(v.Before), AfterID: id(v.After), Verdict: orNull(v.Result),
			Slight: v.Slight, Cost: estimateOf(v.Cost), Throughput: estimateOf(v.Throughput),
		}
	})
	if c.Slower != nil {
		d.Slower = &Slower{Clean(c.Slower.After.VertexID), Clean(c.Slower.After.Name), Clean(c.Operator), Clean(c.Frame)}
	}
	return d
}

func estimateOf(e diagnose.Estimate) Estimate {
	return Estimate{significant(e.Before), significant(e.After), significant(e.Ratio()), significant(e.Low), significant(e.High)}
}

// significant keeps four digits, and every digit before the point.
func significant(r diagnose.Reading) diagnose.Reading {
	if r.Value > 0 {
		scale := math.Pow(10, min(max(3-math.Floor(math.Log10(r.Value)), 0), 12))
		r.Value = math.Round(r.Value*scale) / scale
	}
	return r
}

// WriteJSON writes the comparison for programs.
func (d *ComparisonDocument) WriteJSON(out io.Writer) error { return writeJSON(out, d) }
