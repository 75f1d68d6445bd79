package render

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

func planOfTwo() *diagnose.Plan {
	return &diagnose.Plan{
		Verdict: diagnose.NewNote("plan.verdict.light"), Judged: true, Traffic: 1, PlannedLimit: diagnose.Measured(600),
		Vertices: []diagnose.VertexPlan{
			{VertexID: "a", Vertex: "parse", Parallelism: 2, Recommended: 2, Busy: diagnose.Measured(0.6)},
			{VertexID: "b", Vertex: "enrich", Parallelism: 8, Recommended: 3, Busy: diagnose.Measured(0.1)},
		},
	}
}

func TestAPlansExcerptKeepsWhatChanges(t *testing.T) {
	rows, left := In(English).Plan(&diagnose.Snapshot{}, planOfTwo()).Excerpt(1)
	assert.Equal(t, []any{"enrich", 1}, []any{rows[1][0], left})
}

func TestSizesPromiseNoLimitThatIsUnseen(t *testing.T) {
	plan := planOfTwo()
	plan.AtMost = true
	assert.Contains(t, In(English).Plan(&diagnose.Snapshot{}, plan).outcome(), "These sizes carry at most 600 records/s")
}
