package render

import (
	"cmp"
	"image/color"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/abbreviate"
)

const (
	graphRowGap = 42.0
	nodePadding = 10.0
)

func (p Painter) jobGraph(s *diagnose.Snapshot, r *diagnose.Report) Picture {
	return p.paint(func(c *canvas) figure {
		g := layOutGraph(s, graphFocus(s, r))
		f := figure{
			name: "job-graph", title: c.text("picture.graph"), subtitle: Clean(s.Job.Name),
			legend:    c.loadLegend(),
			footnotes: []string{c.text("picture.graph.peak")},
			height:    c.stackRows(g),
		}
		f.finding = c.text("picture.graph.alt", diagnose.Exact("count", len(s.Vertices)),
			diagnose.Text("bottleneck", abbreviate.Name(first(r.Bottlenecks).Vertex)))
		if slices.ContainsFunc(s.Vertices, func(v diagnose.Vertex) bool { return v.Unread }) {
			f.footnotes = append(f.footnotes, c.text("picture.graph.unread", diagnose.Flag("means", s.Window > 0)))
		}
		if g.shown < len(s.Vertices) {
			f.footnotes = append(f.footnotes,
				c.text("picture.graph.cropped", diagnose.Exact("shown", g.shown),
					diagnose.Exact("total", len(s.Vertices))))
		}
		f.body = func(area box) { c.graph(g, area.y, r.Bottlenecks) }
		return f
	})
}

// graphFocus lists the vertices with findings, or else the busiest.
func graphFocus(s *diagnose.Snapshot, r *diagnose.Report) []string {
	focus := mapped(r.Bottlenecks, func(b diagnose.Bottleneck) string { return b.VertexID })
	for _, f := range r.Findings {
		if f.VertexID != "" && f.Severity != diagnose.Info {
			focus = append(focus, f.VertexID)
		}
	}
	if len(focus) > 0 {
		return focus
	}
	busiest := slices.MaxFunc(s.Vertices, func(a, b diagnose.Vertex) int {
		return cmp.Or(cmp.Compare(a.Peak.Busy.Value, b.Peak.Busy.Value), strings.Compare(a.ID, b.ID))
	})
	return []string{busiest.ID}
}

func (w Words) loadLegend() []swatch {
	return []swatch{
		{busyColor, w.text("picture.busy")}, {backpressuredColor, w.text("picture.backpressured")},
		{idleColor, w.text("picture.idle")},
	}
}

// stackRows gives every node its height and its y from the top of the graph,
// and returns the height of the whole.
func (c *canvas) stackRows(g *graphLayout) float64 {
	y := 8.0
	for _, row := range g.rows {
		height := 0.0
		for _, n := range row {
			if n.vertex != nil {
				name, facts := c.nodeText(n)
				text := float64(len(name))*strongText.lineHeight() + float64(len(facts))*smallText.lineHeight()
				height = max(height, text+2*nodePadding+2)
			}
		}
		for _, n := range row {
			n.box.y, n.box.h = y, height
		}
		y += height + graphRowGap
	}
	return y - graphRowGap + 10
}

func (c *canvas) nodeText(n *node) (name, facts []string) {
	v, width := n.vertex, n.box.w-2*nodePadding
	rate := v.Total.In
	if len(v.Inputs) == 0 && rate.Value == 0 {
		rate = v.Total.Out
	}
	busy := c.text("picture.busy") + " " + c.reading(diagnose.UnitShare, v.Peak.Busy)
	backpressured := c.text("picture.backpressured") + " " + c.reading(diagnose.UnitShare, v.Peak.Backpressured)
	larger := busy
	if v.Peak.Backpressured.Value > v.Peak.Busy.Value {
		larger = backpressured
	}
	parallelism := diagnose.Exact("n", v.Parallelism)
	records := diagnose.Text("rate", c.withUnit("unit.rate", c.reading(diagnose.UnitCount, rate)))
	fitting := func(long, short string) string {
		if c.measure(long, smallText) <= width {
			return long
		}
		return c.fit(short, width, smallText)
	}
	return c.nameLines(v.Name, width, 2, strongText), []string{
		fitting(busy+"  ·  "+backpressured, larger),
		fitting(c.text("picture.graph.size", parallelism, records),
			c.text("picture.graph.size-short", parallelism, records)),
	}
}

func (c *canvas) graph(g *graphLayout, top float64, bottlenecks []diagnose.Bottleneck) {
	nodes := slices.Concat(g.rows...)
	for _, n := range nodes {
		n.box.y += top
	}
	lines := mapped(g.edges, edge.route)
	for _, line := range lines {
		tip := line[len(line)-1]
		c.stroke(line, 1.5, wire)
		c.fill(wire, []point{{tip.x - 5, tip.y - 1}, {tip.x + 5, tip.y - 1}, {tip.x, tip.y + arrowLength - 1}})
	}
	c.shipLabels(g.edges, lines)
	for _, n := range nodes {
		if n.vertex == nil {
			continue
		}
		const stub = 14
		if n.hiddenInput {
			c.dashes(box{n.box.right() - 14, n.box.y - stub, 1.5, stub}, wire)
		}
		if n.hiddenOutput {
			c.dashes(box{n.box.right() - 14, n.box.bottom(), 1.5, stub}, wire)
		}
		at := slices.IndexFunc(bottlenecks, func(b diagnose.Bottleneck) bool { return b.VertexID == n.vertex.ID })
		if at >= 0 {
			c.roundRect(n.box.grown(4.5), 11, alarm)
			c.roundRect(n.box.grown(1.5), 8, white)
		}
		fill := loadColor(n.vertex.Peak)
		c.roundRect(n.box, 7, fill)
		name, facts := c.nodeText(n)
		x := n.box.center().x
		y := c.writeLines(x, n.box.y+nodePadding, name, strongText.in(inkOn(fill)).aligned(alignCenter))
		c.writeLines(x, y+2, facts, smallText.in(inkOn(fill)).aligned(alignCenter))
		if at >= 0 {
			c.bottleneckTag(n.box, bottlenecks[at].Operator)
		}
	}
}

func (c *canvas) bottleneckTag(on box, operator string) {
	style := textStyle{size: 13, bold: true, color: white}
	label := c.fitNamed("picture.graph.bottleneck", diagnose.Text("operator", operator), on.w-24, style)
	tag := box{on.x + 4, on.bottom() - 7, c.measure(label, style) + 16, 20}
	c.roundRect(tag, 10, alarm)
	c.write(tag.center(), label, style.aligned(alignCenter))
}

// loadColor blends as Flink's web UI does: toward red when busy, toward black
// when backpressured.
func loadColor(load diagnose.Load) color.RGBA {
	if !load.Busy.Known && !load.Backpressured.Known {
		return hairline
	}
	return mix(mix(idleColor, busyColor, load.Busy.Value), backpressuredColor, load.Backpressured.Value)
}

const arrowLength = 8

// route returns an edge as a curve that ends where its arrowhead starts. Edges
// that share a node fan out a little toward their other ends.
func (e edge) route() []point {
	const steps = 16
	port := func(n, toward *node) float64 {
		center := n.box.center().x
		return center + max(-n.box.w/3, min(n.box.w/3, (toward.box.center().x-center)/4))
	}
	var line []point
	for i, to := range e.path[1:] {
		from := e.path[i]
		start, end := point{port(from, to), from.box.bottom()}, point{port(to, from), to.box.y}
		if to.vertex != nil {
			end.y -= arrowLength + 3
		}
		for step := range steps + 1 {
			t := float64(step) / steps
			eased := t * t * (3 - 2*t)
			line = append(line, point{start.x + (end.x-start.x)*eased, start.y + (end.y-start.y)*t})
		}
	}
	return line
}

// shipLabels names each edge's ship strategy beside its arrowhead, on a side that
// no edge crosses. Where there is none, the name is left out.
func (c *canvas) shipLabels(edges []edge, lines [][]point) {
	style := textStyle{size: 12, color: muted}
	taken := mapped(slices.Concat(lines...), func(p point) box { return box{p.x, p.y, 0, 0} })
	for i, e := range edges {
		ship, tip := shorten(Clean(e.ship), 16), lines[i][len(lines[i])-1]
		width := c.measure(ship, style)
		for _, offset := range []float64{9, -9 - width, 24, -24 - width} {
			label := box{tip.x + offset, tip.y - 4, width, 9}
			if label.x > 0 && label.right() < pageWidth && !slices.ContainsFunc(taken, label.grown(2).overlaps) {
				taken = append(taken, label)
				c.write(label.center(), ship, style.aligned(alignCenter))
				break
			}
		}
	}
}

func (b box) overlaps(other box) bool {
	return b.x < other.right() && other.x < b.right() && b.y < other.bottom() && other.y < b.bottom()
}
