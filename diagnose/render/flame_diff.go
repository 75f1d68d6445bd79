package render

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// unchangedShare is the part of a record's cost within which a difference
// between two profiles is taken for sampling noise.
const unchangedShare = 0.05

// differential compares the first vertex whose cost regressed with its healthy
// reference. It returns nothing unless both profiles and both costs are known.
func (p Painter) differential(s *diagnose.Snapshot, r *diagnose.Report) []Picture {
	for _, f := range r.Findings {
		if f.Rule != "regression/cost" || s.History == nil {
			continue
		}
		v, reference := s.Vertex(f.VertexID), s.History.Reference(f.VertexID)
		at := slices.IndexFunc(s.Profiles, func(p diagnose.Profile) bool { return p.VertexID == f.VertexID })
		if v == nil || reference == nil || at < 0 {
			continue
		}
		cost := diagnose.Measured(v.Total.Busy.Value * float64(v.Parallelism) * 1000 / v.Total.In.Value)
		if cost.Value > 0 && reference.Cost > 0 {
			return []Picture{p.flameDiff("picture.diff", v.Name, &s.Profiles[at], cost.Value, reference)}
		}
	}
	return nil
}

// Comparison draws the differential flame graph of the vertex that got slower, or else of the
// one that takes the most time. It returns nothing unless both deployments have its stacks.
func (p Painter) Comparison(c *diagnose.Comparison) []Picture {
	p.synthetic = c.Before.Synthetic || c.After.Synthetic
	title, candidates := "compare.diff", c.Vertices
	if c.Slower != nil {
		title, candidates = "picture.diff", []diagnose.VertexComparison{*c.Slower}
	}
	candidates = list.Filter(candidates, func(v diagnose.VertexComparison) bool {
		return v.Cost.Low.Known && v.Before.Stacks.Profile.Root.Samples() > 0 && v.After.Stacks.Profile.Root.Samples() > 0
	})
	if len(candidates) == 0 {
		return nil
	}
	v := slices.MaxFunc(candidates, func(a, b diagnose.VertexComparison) int {
		return cmp.Compare(a.Cost.After.Value*a.Throughput.After.Value, b.Cost.After.Value*b.Throughput.After.Value)
	})
	reference := v.Before.Stacks
	reference.Cost = v.Cost.Before.Value
	return []Picture{p.flameDiff(title, v.After.Name, &v.After.Stacks.Profile, v.Cost.After.Value, &reference)}
}

// flameDiff draws the present profile, coloured by how much each call's time per
// record has changed. Shares alone would not do: when the only busy call gets
// twice as slow, its share stays the same.
func (p Painter) flameDiff(
	title, vertex string, profile *diagnose.Profile, cost float64, reference *diagnose.Reference,
) Picture {
	return p.paint(func(c *canvas) figure {
		now := (&collapser{comparing: true}).collapse(profile)
		before := (&collapser{comparing: true}).collapse(&reference.Profile)
		growth, chance := map[*flame]float64{}, map[*flame]float64{}
		var compare func(call, earlier *flame)
		compare = func(call, earlier *flame) {
			if earlier == nil {
				earlier = &flame{}
			}
			growth[call] = cost*call.shareOf(now) - reference.Cost*earlier.shareOf(before)
			if call.samples() < now.samples() || earlier.samples() < before.samples() {
				chance[call] = math.Hypot(cost*call.shareError(now), reference.Cost*earlier.shareError(before))
			}
			for key, child := range call.children {
				compare(child, earlier.children[key])
			}
		}
		compare(now, before)

		graph := layOutFlame(now)
		look := func(b flameBar) (color.RGBA, string) {
			change := growth[b.flame] / max(cost, reference.Cost)
			switch {
			case math.Abs(change) < unchangedShare || math.Abs(growth[b.flame]) < chance[b.flame]:
				return flinkColor, ""
			case change < 0:
				return paleBlue, c.duration(growth[b.flame])
			}
			return mix(missingColor, alarm, 2*change), "+" + c.duration(growth[b.flame])
		}
		costs := []diagnose.Value{
			diagnose.Span("before", reference.Cost), diagnose.Span("after", cost),
			diagnose.Time("taken", reference.Taken), diagnose.Exact("samples", reference.Profile.Root.Samples()),
		}
		return figure{
			name: "flame-graph-diff", title: c.text(title), subtitle: c.profileSubject(vertex, profile),
			finding: c.grewMost(graph, growth),
			legend: []swatch{
				{alarm, c.text("picture.diff.grew")}, {flinkColor, c.text("picture.diff.same")},
				{paleBlue, c.text("picture.diff.shrank")},
			},
			footnotes: nonEmpty(c.text("picture.diff.reference", costs...), c.sampleSource(profile, now.samples()),
				c.narrowNote(graph)),
			height: graph.height(),
			body:   func(area box) { c.flameBars(area, graph, look) },
		}
	})
}

// shareError is the standard error of shareOf, which a few samples leave large.
func (f *flame) shareError(root *flame) float64 {
	all := float64(root.samples())
	share := float64(f.samples()+1) / (all + 2)
	return math.Sqrt(share * (1 - share) / max(all, 1))
}

// grewMost names the call whose own time, with that of the libraries it calls, grew most.
func (w Words) grewMost(graph *flameLayout, growth map[*flame]float64) string {
	name, most := "", 0.0
	for _, bar := range graph.bars {
		own := growth[bar.flame]
		for _, child := range bar.sorted() {
			if child.kind != libraryFrame {
				own -= growth[child]
			}
		}
		if own > most {
			name, most = bar.name, own
		}
	}
	if name == "" {
		return ""
	}
	return w.text("picture.diff.alt", diagnose.FrameName("frame", name), diagnose.Span("growth", most))
}
