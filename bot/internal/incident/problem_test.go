package incident

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestWhichDiagnosesAreOneProblem(t *testing.T) {
	found := func(rule diagnose.RuleID, vertex, system string, change diagnose.DifferenceKind) problem {
		f := diagnose.Finding{Rule: rule, Severity: diagnose.Warning, VertexID: vertex, Vertex: vertex}
		if system != "" {
			f.Origin = diagnose.Origin{Kind: diagnose.OriginSystem, ID: system}
		}
		return problemOf(&diagnose.Report{
			Findings: []diagnose.Finding{f}, Brief: diagnose.Brief{Changed: diagnose.Difference{Kind: change}},
		})
	}
	const call = "code/blocking-call"
	slowDatabase := found(call, "enrich", "Postgres", diagnose.SlowerCalls)
	for name, c := range map[string]struct {
		next problem
		same bool
	}{
		"again":                    {slowDatabase, true},
		"after a reset":            {found(call, "enrich", "Postgres", diagnose.NoHistory), true},
		"chained differently":      {found(call, "parse -> enrich", "", ""), true},
		"without stack samples":    {found("backpressure/bottleneck", "enrich", "", diagnose.SlowerRecords), true},
		"on the mend":              {found(catchingUp, "", "", diagnose.CatchingUp), true},
		"failing on that database": {found(restartLoop, "", "Postgres", ""), true},
		"more input":               {found(call, "enrich", "Postgres", diagnose.MoreInput), false},
		"a costlier deploy":        {found(call, "enrich", "Postgres", diagnose.Deploy), false},
		"another system":           {found(call, "enrich", "Redis", diagnose.SlowerCalls), false},
		"another vertex":           {found(call, "store", "", ""), false},
		"another cause":            {found("skew/hot-key", "enrich", "", ""), false},
	} {
		assert.Equal(t, c.same, slowDatabase.continuesIn(c.next), name)
	}
	assert.Zero(t, found(call, "enrich", "Postgres", diagnose.MoreInput).Origin, "its own traffic is no reason to group it")
}

func TestLongNamesThatBeginAlikeAreNotOneVertex(t *testing.T) {
	start := strings.Repeat("order_id, ", 20)
	at := func(id, end string) problem {
		return problemOf(&diagnose.Report{Findings: []diagnose.Finding{
			{Rule: "skew/hot-key", Severity: diagnose.Warning, VertexID: id, Vertex: start + end},
		}})
	}
	assert.False(t, at("a", "price").continuesIn(at("b", "count")))
	assert.True(t, at("a", "price").continuesIn(at("b", "price")), "a new id")
	assert.True(t, at("a", "price").continuesIn(at("a", "price -> Sink")), "chained differently")

	var stored problem
	earlier := `{"findings":[{"rule":"skew/hot-key","vertex_id":"a","vertex":"` + start[:149] + `…"}]}`
	require.NoError(t, json.Unmarshal([]byte(earlier), &stored))
	assert.True(t, stored.continuesIn(at("b", "price")), "stored without a checksum")
}
