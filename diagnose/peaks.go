package diagnose

import "time"

// Peaks is the most that was asked of a job in its latest days.
type Peaks struct {
	// Seen runs from the first sample with rates to the last.
	Seen Period `json:"seen"`
	// WeekHours counts the hours of the week, of 168, that have such a sample.
	WeekHours int `json:"week_hours"`
	// Input is the most records per second that reached the sources, and At when.
	Input float64   `json:"input"`
	At    time.Time `json:"at"`
	// Hidden is set if the job was held back then, and its sources did not show by how much.
	Hidden   bool         `json:"hidden,omitempty"`
	Vertices []VertexPeak `json:"vertices,omitempty"`
}

// Week is what a cut needs to have been seen.
const Week = 7 * 24 * time.Hour

// PeakSpan is how far back peaks are looked for. A day more makes the week whole despite a gap.
const PeakSpan = Week + 24*time.Hour

// CoverWeek allows a few gaps, such as the bot's own restarts. p may be nil.
func (p *Peaks) CoverWeek() bool {
	const leastHours = 160
	return p != nil && p.Seen.To.Sub(p.Seen.From) >= Week && p.WeekHours >= leastHours
}

// VertexPeak has a vertex's highest values, which need not have come together.
type VertexPeak struct {
	VertexID string `json:"vertex_id"`
	// Parallelism is that of the last sample.
	Parallelism int `json:"parallelism,omitempty"`
	// Input is in records per second, and State in bytes.
	Input float64 `json:"input"`
	State float64 `json:"state,omitempty"`
	// Work is its subtasks' busy time summed, in seconds per second, while the job was not in trouble.
	Work float64 `json:"work,omitempty"`
}
