package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// maxHTMLFlames is how many profiles of one diagnosis a page has.
const maxHTMLFlames = 8

// htmlFlame is a profile for flame.js to draw.
type htmlFlame struct {
	Subject, Source string
	// Open is set for the graph that shows without a click.
	Open bool
	Data flameData
}

// flameData has the profile twice: as in the picture, and with every frame.
type flameData struct {
	Frames    []flameFrame `json:"frames"`
	Collapsed []flameCall  `json:"collapsed"`
	Whole     []flameCall  `json:"whole"`

	numbers map[call]int
}

type flameFrame struct {
	Name  string    `json:"name"`
	Label string    `json:"label"`
	Kind  frameKind `json:"kind"`
}

// flameCall is the index of its frame, its depth, and its samples on and off the CPU.
// Each call comes before those that it makes.
type flameCall [4]int

// htmlFlames puts the profiles of the bottlenecks first.
func (w Words) htmlFlames(s *diagnose.Snapshot, d *Document) (flames []htmlFlame) {
	rank := func(p diagnose.Profile) int {
		i := slices.IndexFunc(d.Bottlenecks, func(b Bottleneck) bool {
			return b.VertexID == p.VertexID && (p.Subtask == diagnose.AllSubtasks || slices.Contains(b.Subtasks, p.Subtask))
		})
		if i < 0 {
			return len(d.Bottlenecks)
		}
		return i
	}
	profiles := slices.SortedStableFunc(slices.Values(s.Profiles), func(a, b diagnose.Profile) int {
		return cmp.Compare(rank(a), rank(b))
	})
	for _, p := range profiles {
		if p.Root.Samples() == 0 || len(flames) == maxHTMLFlames {
			continue
		}
		data := flameData{numbers: map[call]int{}}
		data.Collapsed = data.appendCollapsed(w, nil, (&collapser{mode: Mixed}).collapse(&p), 0)
		data.Whole = data.appendWhole(nil, &p.Root, 0)
		flames = append(flames, htmlFlame{
			Subject: w.profileSubject(vertexName(s, p.VertexID), &p), Source: w.sampleSource(&p, p.Root.Samples()),
			Open: len(flames) == 0, Data: data,
		})
	}
	return flames
}

func (d *flameData) appendCollapsed(w Words, calls []flameCall, parent *flame, depth int) []flameCall {
	for _, f := range parent.sorted() {
		c := f.call
		if c.kind == omittedFrames {
			c.name = w.text("picture.flame.omitted")
		}
		calls = d.appendCollapsed(w, append(calls, flameCall{d.number(c), depth, f.on, f.off}), f, depth+1)
	}
	return calls
}

func (d *flameData) appendWhole(calls []flameCall, parent *diagnose.Frame, depth int) []flameCall {
	widestFirst := slices.SortedFunc(slices.Values(parent.Children), func(a, b diagnose.Frame) int {
		return cmp.Or(b.Samples()-a.Samples(), strings.Compare(a.Name, b.Name))
	})
	for _, f := range widestFirst {
		c := call{f.Name, new(collapser).identify(f.Name).kind}
		calls = d.appendWhole(append(calls, flameCall{d.number(c), depth, f.OnCPU, f.OffCPU}), &f, depth+1)
	}
	return calls
}

func (d *flameData) number(c call) int {
	n, known := d.numbers[c]
	if !known {
		n, d.numbers[c] = len(d.Frames), len(d.Frames)
		d.Frames = append(d.Frames, flameFrame{Clean(c.name), shortFrame(Clean(c.name)), c.kind})
	}
	return n
}
