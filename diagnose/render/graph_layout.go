package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/diagnose"
)

// A job graph shows this much; past it, the vertices nearest the trouble.
const (
	maxGraphRows    = 6
	maxGraphColumns = 3
)

// node is a vertex in the graph or, with a nil vertex, a bend in a long edge.
type node struct {
	vertex *diagnose.Vertex
	row    int
	above  []*node
	box    box
	// hiddenInput and hiddenOutput are set where an edge leaves the picture.
	hiddenInput, hiddenOutput bool
}

type edge struct {
	ship string
	// path runs from the producer through any bends to the consumer.
	path []*node
}

type graphLayout struct {
	rows  [][]*node
	edges []edge
	shown int
}

// layOutGraph arranges the job top to bottom around the vertices in focus. The
// nodes get their x and width; their height depends on their text.
func layOutGraph(s *diagnose.Snapshot, focus []string) *graphLayout {
	vertices := map[string]*diagnose.Vertex{}
	for i := range s.Vertices {
		vertices[s.Vertices[i].ID] = &s.Vertices[i]
	}
	ids := slices.SortedFunc(maps.Keys(vertices), func(a, b string) int {
		return cmp.Or(strings.Compare(vertices[a].Name, vertices[b].Name), strings.Compare(a, b))
	})
	consumers := map[string][]string{}
	for _, id := range ids {
		for _, in := range vertices[id].Inputs {
			consumers[in.From] = append(consumers[in.From], id)
		}
	}
	rowOf := assignRows(nearestFirst(vertices, consumers, focus, ids), rankVertices(vertices, consumers, ids))

	g, nodes := &graphLayout{shown: len(rowOf)}, map[string]*node{}
	for _, id := range ids {
		if row, shown := rowOf[id]; shown {
			nodes[id] = g.add(&node{vertex: vertices[id], row: row})
		}
	}
	for _, id := range ids {
		for _, in := range vertices[id].Inputs {
			switch from, to := nodes[in.From], nodes[id]; {
			case from != nil && to != nil && from.row < to.row:
				g.connect(from, to, in.Ship)
			case from != nil:
				from.hiddenOutput = true
			case to != nil:
				to.hiddenInput = true
			}
		}
	}
	for _, row := range g.rows {
		placeRow(row)
	}
	return g
}

// rankVertices ranks by the longest path from a source, then moves each source
// down to just above its first consumer.
func rankVertices(vertices map[string]*diagnose.Vertex, consumers map[string][]string, ids []string) map[string]int {
	ranks := map[string]int{}
	var rank func(id string) int
	rank = func(id string) int {
		if _, seen := ranks[id]; !seen {
			ranks[id] = 0
			for _, in := range vertices[id].Inputs {
				if vertices[in.From] != nil {
					ranks[id] = max(ranks[id], rank(in.From)+1)
				}
			}
		}
		return ranks[id]
	}
	for _, id := range ids {
		rank(id)
	}
	for _, id := range ids {
		if len(vertices[id].Inputs) == 0 && len(consumers[id]) > 0 {
			ranks[id] = slices.Min(mapped(consumers[id], rank)) - 1
		}
	}
	return ranks
}

// nearestFirst orders the vertices by their distance along edges from focus.
func nearestFirst(vertices map[string]*diagnose.Vertex, consumers map[string][]string, focus, ids []string) []string {
	var order []string
	seen := map[string]bool{}
	visit := func(ids ...string) {
		for _, id := range ids {
			if vertices[id] != nil && !seen[id] {
				seen[id] = true
				order = append(order, id)
			}
		}
	}
	visit(focus...)
	for next := 0; len(order) < len(ids); next++ {
		if next == len(order) {
			visit(ids[slices.IndexFunc(ids, func(id string) bool { return !seen[id] })])
		}
		for _, in := range vertices[order[next]].Inputs {
			visit(in.From)
		}
		visit(consumers[order[next]]...)
	}
	return order
}

// assignRows admits vertices in order while they fit, and returns their rows.
func assignRows(order []string, ranks map[string]int) map[string]int {
	admitted := map[int][]string{}
	for _, id := range order {
		peers := admitted[ranks[id]]
		if len(peers) < maxGraphColumns && (len(peers) > 0 || len(admitted) < maxGraphRows) {
			admitted[ranks[id]] = append(peers, id)
		}
	}
	rows := map[string]int{}
	for row, rank := range slices.Sorted(maps.Keys(admitted)) {
		for _, id := range admitted[rank] {
			rows[id] = row
		}
	}
	return rows
}

func (g *graphLayout) add(n *node) *node {
	for len(g.rows) <= n.row {
		g.rows = append(g.rows, nil)
	}
	g.rows[n.row] = append(g.rows[n.row], n)
	return n
}

func (g *graphLayout) connect(from, to *node, ship string) {
	path := []*node{from}
	for row := from.row + 1; row < to.row; row++ {
		path = append(path, g.add(&node{row: row, above: []*node{path[len(path)-1]}}))
	}
	to.above = append(to.above, path[len(path)-1])
	g.edges = append(g.edges, edge{ship, append(path, to)})
}

// wanted is the mean x of what feeds the node, where edges would cross least.
func (n *node) wanted() float64 {
	if len(n.above) == 0 {
		return pageWidth / 2
	}
	sum := 0.0
	for _, from := range n.above {
		sum += from.box.center().x
	}
	return sum / float64(len(n.above))
}

// placeRow puts each node as near beneath its inputs as its neighbours allow.
func placeRow(row []*node) {
	const gap, widest, bendSlot, allBends = 14.0, 400.0, 16.0, 80.0
	slices.SortStableFunc(row, func(a, b *node) int { return cmp.Compare(a.wanted(), b.wanted()) })
	bends := 0.0
	for _, n := range row {
		if n.vertex == nil {
			bends++
		}
	}
	bendsWidth := min(bends*bendSlot, allBends)
	vertexSlot := min((bodyWidth+gap-bendsWidth)/(float64(len(row))-bends), widest+gap)
	slot := func(n *node) float64 {
		if n.vertex == nil {
			return bendsWidth / bends
		}
		return vertexSlot
	}
	// Neighbours that would overlap form a block, centred on what its members want.
	type block struct {
		first, count      int
		wantedLeft, width float64
	}
	left := func(b block) float64 {
		return max(margin-gap/2, min(b.wantedLeft/float64(b.count), pageWidth-margin+gap/2-b.width))
	}
	var blocks []block
	for i, n := range row {
		b := block{i, 1, n.wanted() - slot(n)/2, slot(n)}
		for len(blocks) > 0 {
			before := blocks[len(blocks)-1]
			if left(before)+before.width <= left(b) {
				break
			}
			blocks = blocks[:len(blocks)-1]
			b = block{
				before.first, before.count + b.count, before.wantedLeft + b.wantedLeft - float64(b.count)*before.width,
				before.width + b.width,
			}
		}
		blocks = append(blocks, b)
	}
	for _, b := range blocks {
		x := left(b)
		for _, n := range row[b.first : b.first+b.count] {
			n.box.w = max(0, slot(n)-gap)
			n.box.x = x + (slot(n)-n.box.w)/2
			x += slot(n)
		}
	}
}
