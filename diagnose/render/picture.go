package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Picture is one PNG with the words that go with it.
type Picture struct {
	// Name is a file name such as "flame-graph.png". It holds no outside text.
	Name  string
	Title string
	// Alt says what the picture shows, in at most 1,000 characters.
	Alt string
	PNG []byte
	// Warning is set when some characters could not be drawn for want of a font.
	Warning string
}

// Painter draws pictures. It is safe for concurrent use.
type Painter struct {
	Words Words
	// Fonts may be nil, which draws Latin, Greek and Cyrillic only.
	Fonts *Fonts
	// WithoutGraph leaves the job graph out of a Report.
	WithoutGraph bool

	synthetic bool
}

const (
	maxFlameGraphs = 2
	// splitShare is how much of a profile must be on and off the CPU before
	// separate graphs show more than the mixed one.
	splitShare = 0.15
)

// Report draws the pictures that help with r, the most useful first: at most
// nine, and for a healthy job only its graph and its trend.
func (p Painter) Report(s *diagnose.Snapshot, r *diagnose.Report) []Picture {
	p.synthetic = s.Synthetic
	pictures := append(p.differential(s, r), p.flameGraphs(r)...)
	if !p.WithoutGraph && s.Job.Running() && r.Health != diagnose.Unknown && len(s.Vertices) > 0 {
		pictures = append(pictures, p.jobGraph(s, r))
	}
	if v, marked := loadedVertex(s, r); v != nil {
		pictures = append(pictures, p.subtaskLoad(v, marked))
	}
	if hasProblem(r, "checkpoint/", "regression/checkpoint") && s.Checkpoints != nil && len(s.Checkpoints.Recent) > 0 {
		pictures = append(pictures, p.checkpointPhases(s))
	}
	charts := func(w Words) []Chart {
		return w.historyCharts(s.History, first(r.Bottlenecks).VertexID, chartsInReport)
	}
	if len(charts(p.Words)) > 0 {
		pictures = append(pictures, p.paint(func(c *canvas) figure {
			return c.trend(c.text("picture.trend"), s.Job.Name, charts(c.Words))
		}))
	}
	return pictures
}

func (p Painter) flameGraphs(r *diagnose.Report) (pictures []Picture) {
	drawn := 0
	for _, b := range r.Bottlenecks {
		if b.Profile == nil || b.Profile.Root.Samples() == 0 || drawn == maxFlameGraphs {
			continue
		}
		drawn++
		mixed := p.FlameGraph(b.Vertex, b.Profile, Mixed)
		if drawn > 1 {
			mixed.Name = "flame-graph-" + strconv.Itoa(drawn) + ".png"
		}
		pictures = append(pictures, mixed)
		root := b.Profile.Root
		if drawn == 1 && float64(min(root.OnCPU, root.OffCPU)) >= splitShare*float64(root.Samples()) {
			pictures = append(pictures, p.FlameGraph(b.Vertex, b.Profile, OnCPU),
				p.FlameGraph(b.Vertex, b.Profile, OffCPU))
		}
	}
	return pictures
}

// loadedVertex returns the first parallel vertex that is a bottleneck or has
// harmful skew, and the subtasks to mark in it.
func loadedVertex(s *diagnose.Snapshot, r *diagnose.Report) (*diagnose.Vertex, []int) {
	suspects := slices.Clone(r.Bottlenecks)
	for _, f := range r.Findings {
		if f.Severity != diagnose.Info && strings.HasPrefix(string(f.Rule), "skew/") {
			suspects = append(suspects, diagnose.Bottleneck{VertexID: f.VertexID, Subtasks: f.Subtasks})
		}
	}
	for _, suspect := range suspects {
		v := s.Vertex(suspect.VertexID)
		if v == nil || len(v.Subtasks) < 2 {
			continue
		}
		// A mark sets a subtask apart, so an even load gets none.
		if len(suspect.Subtasks) == len(v.Subtasks) {
			return v, nil
		}
		return v, suspect.Subtasks
	}
	return nil, nil
}

// Skew draws the subtasks of the vertex at fault, or else of the busiest one that has several.
func (p Painter) Skew(s *diagnose.Snapshot, r *diagnose.Report) []Picture {
	p.synthetic = s.Synthetic
	chosen, marked := loadedVertex(s, r)
	atFault := chosen != nil
	for i := range s.Vertices {
		v := &s.Vertices[i]
		if !atFault && len(v.Subtasks) > 1 && v.Total.In.Above(0) &&
			(chosen == nil || v.Peak.Busy.Value > chosen.Peak.Busy.Value) {
			chosen = v
		}
	}
	if chosen == nil {
		return nil
	}
	return []Picture{p.subtaskLoad(chosen, marked)}
}

// hasProblem reports whether a rule with one of the prefixes found more than info.
func hasProblem(r *diagnose.Report, prefixes ...string) bool {
	return slices.ContainsFunc(r.Findings, func(f diagnose.Finding) bool {
		return f.Severity != diagnose.Info && slices.ContainsFunc(prefixes, func(prefix string) bool {
			return strings.HasPrefix(string(f.Rule), prefix)
		})
	})
}
