package render

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestPlanPictureDrawsBarsToScale(t *testing.T) {
	s := &diagnose.Snapshot{}
	limit := func(rate float64) diagnose.Limit { return diagnose.Limit{Rate: diagnose.Measured(rate)} }
	plan := &diagnose.Plan{
		Verdict: diagnose.NewNote("plan.verdict.light"), Limit: limit(200), FirstLimitID: "b",
		PlannedLimit: diagnose.Measured(600),
		Vertices: []diagnose.VertexPlan{
			{VertexID: "a", Vertex: "parse", Parallelism: 2, Limit: limit(400)},
			{VertexID: "b", Vertex: "enrich", Parallelism: 2, Limit: limit(200), Recommended: 6, PlannedLimit: diagnose.Measured(600)},
		},
	}
	picture := painter.Plan(s, plan)[0]
	first := float64(area(t, picture, alarm))
	assert.InDelta(t, 2, float64(area(t, picture, blue))/first, 0.2)
	assert.InDelta(t, 3, float64(area(t, picture, green))/first, 0.3)
	assert.Empty(t, painter.Plan(s, &diagnose.Plan{}), "no limit is known")
}
