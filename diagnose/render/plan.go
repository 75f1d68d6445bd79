package render

import (
	"math"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// PlanDocument is a diagnose.Plan in words, and its JSON. Like a Document it holds only plain text.
// Rates are records per second into the job, and null where they are unknown.
type PlanDocument struct {
	Schema    int             `json:"schema"`
	Lang      Lang            `json:"lang"`
	Job       diagnose.Job    `json:"job"`
	Synthetic bool            `json:"synthetic,omitempty"`
	Taken     time.Time       `json:"taken,omitzero"`
	Window    diagnose.Millis `json:"window_ms,omitempty"`
	Verdict   string          `json:"verdict"`

	Input  diagnose.Reading `json:"input"`
	Peak   diagnose.Reading `json:"peak"`
	PeakAt time.Time        `json:"peak_at,omitzero"`
	// MaxRateHigh is set where the limit is a range, of which MaxRate is the bottom.
	MaxRate     diagnose.Reading   `json:"max_rate"`
	MaxRateHigh diagnose.Reading   `json:"max_rate_high"`
	AtMost      bool               `json:"at_most"`
	Headroom    diagnose.Reading   `json:"headroom"`
	FirstLimit  *string            `json:"first_limit"`
	LimitedBy   diagnose.LimitKind `json:"limited_by,omitempty"`

	Traffic        diagnose.Traffic `json:"traffic"`
	Target         diagnose.Reading `json:"target"`
	PlannedMaxRate diagnose.Reading `json:"planned_max_rate"`
	Blocked        bool             `json:"blocked"`
	Autoscaled     bool             `json:"autoscaled"`
	Vertices       []VertexPlan     `json:"vertices"`
	Slots          diagnose.Resize  `json:"slots,omitzero"`
	TaskManagers   diagnose.Resize  `json:"task_managers,omitzero"`
	SlotsEach      int              `json:"slots_per_task_manager,omitempty"`
	Overrides      string           `json:"overrides,omitempty"`
	Advice         []Advice         `json:"advice"`
	Notes          []string         `json:"notes"`
	Assumptions    []string         `json:"assumptions"`

	plan  *diagnose.Plan
	words Words
}

// VertexPlan is a diagnose.VertexPlan in words. Recommended is nil where the plan abstains.
type VertexPlan struct {
	VertexID    string           `json:"vertex_id"`
	Vertex      string           `json:"vertex"`
	Parallelism int              `json:"parallelism"`
	Recommended *int             `json:"recommended"`
	Busy        diagnose.Reading `json:"busy"`
	MaxRate     diagnose.Reading `json:"max_rate"`
	MaxRateHigh diagnose.Reading `json:"max_rate_high"`
	Why         string           `json:"why,omitempty"`
}

// Plan words the plan p, which was made from s.
func (w Words) Plan(s *diagnose.Snapshot, p *diagnose.Plan) *PlanDocument {
	d := &PlanDocument{
		Schema: documentSchema, Lang: w.lang, Job: cleanJob(p.Job), Synthetic: s.Synthetic, Taken: s.Taken,
		Window: s.Window, Verdict: w.Say(p.Verdict), Input: hundredths(p.Input), Peak: hundredths(p.Peak),
		PeakAt: p.PeakAt, MaxRate: hundredths(p.Limit.Rate), MaxRateHigh: hundredths(p.Limit.High), AtMost: p.AtMost,
		Headroom: hundredths(p.Headroom()), FirstLimit: orNull(Clean(p.FirstLimit)), LimitedBy: p.LimitedBy,
		Traffic: p.Traffic, Target: hundredths(p.Target), PlannedMaxRate: hundredths(p.PlannedLimit),
		Blocked: p.Blocked, Autoscaled: p.Autoscaled, Slots: p.Slots, TaskManagers: p.TaskManagers,
		SlotsEach: p.SlotsEach, Overrides: Clean(p.Overrides), Advice: mapped(p.Advice, w.advice),
		Notes: w.sayAll(p.Notes), Assumptions: w.sayAll(p.Assumptions), plan: p, words: w,
	}
	d.Vertices = mapped(p.Vertices, func(v diagnose.VertexPlan) VertexPlan {
		return VertexPlan{
			VertexID: Clean(v.VertexID), Vertex: Clean(v.Vertex), Parallelism: v.Parallelism,
			Recommended: orNull(v.Recommended), Busy: hundredths(v.Busy), MaxRate: hundredths(v.Limit.Rate),
			MaxRateHigh: hundredths(v.Limit.High), Why: w.Say(v.Why),
		}
	})
	return d
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func hundredths(r diagnose.Reading) diagnose.Reading {
	r.Value = math.Round(r.Value*100) / 100
	return r
}
