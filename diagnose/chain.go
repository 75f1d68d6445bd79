package diagnose

import (
	"regexp"
	"slices"
	"strings"
)

// Chain is what a vertex is known by across deployments.
type Chain struct {
	VertexID string
	// Operators has the head first. Where it is empty, the vertex is known by its id alone.
	Operators []string
}

// The SQL planner numbers its operators afresh in every session: Calc[12].
var plannerNumber = regexp.MustCompile(`\[\d+\]`)

// Chain has the names of the vertex's operators in a form that a redeploy does not change.
func (v *Vertex) Chain() Chain {
	if len(v.Operators) == 0 {
		return Chain{v.ID, []string{v.Name}}
	}
	c := Chain{VertexID: v.ID}
	for _, op := range v.Operators {
		c.Operators = append(c.Operators, plannerNumber.ReplaceAllString(op.Name, ""))
	}
	return c
}

// ChainNamed is for a vertex of which only the name was kept. Flink joins its operators with arrows.
func ChainNamed(vertexID, name string) Chain {
	return Chain{vertexID, strings.Split(plannerNumber.ReplaceAllString(name, ""), " -> ")}
}

// Shares reports whether two chains have an operator in common.
func (c Chain) Shares(other Chain) bool {
	return slices.ContainsFunc(c.Operators, func(op string) bool { return slices.Contains(other.Operators, op) })
}

// Unmatched stands in MatchChains' result for a chain that is new.
const Unmatched = -1

// MatchChains returns, for each chain in now, the index of the old one that did the same
// work. Ids alone won't do: Flink derives them from the graph's shape, so one inserted
// operator changes many and may hand an old id to another operator.
func MatchChains(old, now []Chain) []int {
	// A chain that took over another vertex's operator costs more for no fault of its own.
	merged := func(was, is Chain) bool {
		return slices.ContainsFunc(is.Operators, func(op string) bool {
			return !slices.Contains(was.Operators, op) && chainsWith(now, op) <= chainsWith(old, op)
		})
	}
	named := func(was, is Chain) bool { return len(was.Operators) > 0 && len(is.Operators) > 0 }
	unique := func(was, is Chain) bool { return was.isUniqueIn(old) && is.isUniqueIn(now) }
	matches, taken := slices.Repeat([]int{Unmatched}, len(now)), make([]bool, len(old))
	for _, same := range []func(was, is Chain) bool{
		func(was, is Chain) bool {
			return was.VertexID == is.VertexID && (!named(was, is) || slices.Equal(was.Operators, is.Operators))
		},
		func(was, is Chain) bool {
			return named(was, is) && slices.Equal(was.Operators, is.Operators) && unique(was, is)
		},
		func(was, is Chain) bool { return was.VertexID == is.VertexID && was.Shares(is) && !merged(was, is) },
		func(was, is Chain) bool {
			return named(was, is) && was.Operators[0] == is.Operators[0] && unique(was, is) && !merged(was, is)
		},
	} {
		for i, is := range now {
			for k, was := range old {
				if matches[i] == Unmatched && !taken[k] && same(was, is) {
					matches[i], taken[k] = k, true
				}
			}
		}
	}
	return matches
}

func chainsWith(plan []Chain, operator string) (n int) {
	for _, c := range plan {
		if slices.Contains(c.Operators, operator) {
			n++
		}
	}
	return n
}

func (c Chain) isUniqueIn(plan []Chain) bool {
	return !slices.ContainsFunc(plan, func(other Chain) bool {
		return other.VertexID != c.VertexID && slices.Equal(other.Operators, c.Operators)
	})
}
