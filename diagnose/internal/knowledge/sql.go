package knowledge

import (
	"path"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

// SQLOperator is an operation that the SQL planner makes.
type SQLOperator struct {
	Entry `yaml:",inline"`
	// Kinds are its names in the plan. A * stands for any text.
	Kinds []string `yaml:"kinds"`
	State State    `yaml:"state"`
	// FilterCanPrecede is set if a filter on its output may work on its input instead.
	// After a grouping or a ranking, the filter is on their result and cannot move.
	FilterCanPrecede bool `yaml:"filter_can_precede"`
}

// State says how long an operator keeps its state. Empty means that it keeps little.
type State string

// The kinds of state.
const (
	// Unbounded state stays until a TTL ends it.
	Unbounded State = "unbounded"
	// Window state is cleared when its window closes.
	Window State = "window"
)

func (o *SQLOperator) matches(kind string) bool {
	return slices.ContainsFunc(o.Kinds, func(pattern string) bool {
		fits, _ := path.Match(pattern, kind)
		return fits
	})
}

// SQLOperatorOf returns what is known about an operator of a SQL plan, or nil.
func SQLOperatorOf(op diagnose.Operator) *SQLOperator {
	kind := op.SQLKind()
	if kind == "" {
		return nil
	}
	return list.First(SQLOperators, func(o *SQLOperator) bool { return o.matches(kind) })
}
