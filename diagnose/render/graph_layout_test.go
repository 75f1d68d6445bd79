package render

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

// graphOf makes a job from each vertex's id followed by the ids of its inputs.
func graphOf(vertices ...[]string) *diagnose.Snapshot {
	return &diagnose.Snapshot{Vertices: mapped(vertices, func(ids []string) diagnose.Vertex {
		return diagnose.Vertex{ID: ids[0], Name: ids[0], Inputs: mapped(ids[1:], func(from string) diagnose.Input {
			return diagnose.Input{From: from}
		})}
	})}
}

// rowNames gives each row left to right, with | for an edge that passes through.
func rowNames(g *graphLayout) [][]string {
	return mapped(g.rows, func(row []*node) []string {
		return mapped(row, func(n *node) string {
			if n.vertex == nil {
				return "|"
			}
			return n.vertex.ID
		})
	})
}

func TestGraphRows(t *testing.T) {
	for name, c := range map[string]struct{ vertices, want [][]string }{
		"one vertex":            {[][]string{{"a"}}, [][]string{{"a"}}},
		"edges do not cross":    {[][]string{{"a"}, {"b"}, {"x", "b"}, {"y", "a"}}, [][]string{{"a", "b"}, {"y", "x"}}},
		"a long edge has a way": {[][]string{{"a"}, {"b", "a"}, {"c", "a", "b"}}, [][]string{{"a"}, {"b", "|"}, {"c"}}},
		"a late source":         {[][]string{{"a"}, {"b", "a"}, {"s"}, {"join", "b", "s"}}, [][]string{{"a"}, {"b", "s"}, {"join"}}},
		"a cycle and no input":  {[][]string{{"a", "b"}, {"b", "a", "gone"}}, [][]string{{"b"}, {"a"}}},
	} {
		assert.Equal(t, c.want, rowNames(layOutGraph(graphOf(c.vertices...), nil)), name)
	}
}

func TestAnyGraphFitsThePageAndShowsItsFocus(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var vertices [][]string
		for i := range 1 + random.IntN(40) {
			ids := []string{fmt.Sprint(i)}
			for range min(i, random.IntN(4)) {
				ids = append(ids, fmt.Sprint(random.IntN(i)))
			}
			vertices = append(vertices, ids)
		}
		focus := fmt.Sprint(random.IntN(len(vertices)))
		g := layOutGraph(graphOf(vertices...), []string{focus})

		require.Contains(t, slices.Concat(rowNames(g)...), focus)
		require.LessOrEqual(t, len(g.rows), maxGraphRows)
		for _, row := range g.rows {
			edge := margin - 0.01
			for _, n := range row {
				if n.vertex != nil {
					require.GreaterOrEqual(t, n.box.x, edge, "%v", vertices)
					require.Greater(t, n.box.w, 150.0)
					edge = n.box.right()
				}
			}
			require.LessOrEqual(t, edge, pageWidth-margin+0.01)
		}
		slices.Reverse(vertices)
		require.Equal(t, rowNames(g), rowNames(layOutGraph(graphOf(vertices...), []string{focus})), "the order of vertices must not matter")
	}
}
