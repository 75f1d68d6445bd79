package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

// A sink is often held to one subtask for just this reason.
func TestChangesThatOneSubtaskKeepsInOrderAreNotDealtOut(t *testing.T) {
	job := func(ship string, changes bool) *testJob {
		source := blockedSource(2).rates(100, 0)
		if changes {
			source.readsChanges(60, 0.3)
		}
		return snapshotOf(source, chainOf(1, "a").from("source", ship).busy(1))
	}
	size := func(s *testJob) int { return Plan(&s.Snapshot, diagnose.Settings{}, 1).Vertices[1].Recommended }

	ordered := job("REBALANCE", true)
	assert.NotContains(t, allAdvice(ordered.report()), "advice.scale")
	assert.Zero(t, size(ordered))

	assert.Contains(t, allAdvice(job("REBALANCE", false).report()), "advice.scale")
	assert.Greater(t, size(job("REBALANCE", false)), 1)
	assert.Greater(t, size(job("HASH", true)), 1)
}
