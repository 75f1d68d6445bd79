package render

import (
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Brief is a diagnose.Brief in words. A part with nothing to say is left out of the JSON.
type Brief struct {
	Impact  string     `json:"impact,omitempty"`
	Changed Difference `json:"changed,omitzero"`
	Where   string     `json:"where,omitempty"`
	Now     Step       `json:"now,omitzero"`
	Later   string     `json:"later,omitempty"`
	Also    []string   `json:"also,omitempty"`
	Unread  []string   `json:"not_read,omitempty"`
}

// Difference is a diagnose.Difference in words.
type Difference struct {
	Kind     diagnose.DifferenceKind `json:"kind"`
	Since    time.Time               `json:"since,omitzero"`
	VertexID string                  `json:"vertex_id,omitempty"`
	Measure  diagnose.Measure        `json:"measure,omitempty"`
	Before   diagnose.Reading        `json:"before"`
	After    diagnose.Reading        `json:"after"`
	Text     string                  `json:"text"`
}

// Step is a diagnose.Step in words.
type Step struct {
	Kind    diagnose.StepKind `json:"kind"`
	Action  string            `json:"action"`
	Risk    string            `json:"risk,omitempty"`
	Command string            `json:"command,omitempty"`
}

func (w Words) brief(b diagnose.Brief) Brief {
	changed, now := b.Changed, b.Now
	return Brief{
		Impact: w.Say(b.Impact), Where: w.Say(b.Where), Later: w.Say(b.Later), Also: mapped(b.Also, w.Title),
		Unread: mapped(b.Unread, w.Say),
		Changed: Difference{
			Kind: changed.Kind, Since: changed.Since, VertexID: Clean(changed.VertexID), Measure: changed.Measure,
			Before: changed.Before, After: changed.After, Text: w.Say(changed.Says),
		},
		Now: Step{Kind: now.Kind, Action: w.Say(now.Action), Risk: w.Say(now.Risk), Command: cleanLines(now.Command)},
	}
}

func cleanFigures(f diagnose.Figures) diagnose.Figures {
	f.Vertices = mapped(f.Vertices, func(v diagnose.VertexFigures) diagnose.VertexFigures {
		v.VertexID, v.Vertex = Clean(v.VertexID), Clean(v.Vertex)
		return v
	})
	return f
}
