package investigate

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
)

const (
	// A vertex that has recovered is most often still among this many of the busiest.
	maxOutcomeCosts = 4
	// maxOutcomeOperators keeps an Outcome within the size of a button's value.
	maxOutcomeOperators = 8
)

// Cost is a vertex's busy milliseconds per record.
type Cost struct {
	// Vertex is the start of its id.
	Vertex string `json:"vertex"`
	// Operators has a short checksum of each name, by which the vertex is found after a redeploy.
	Operators []string `json:"ops,omitempty"`
	Millis    float64  `json:"ms"`
	// Slow is set on the vertex that the report blames.
	Slow bool `json:"slow,omitempty"`
}

func costsOf(s *diagnose.Snapshot, r *diagnose.Report) (costs []Cost) {
	blamed := ""
	if len(r.Findings) > 0 && r.Findings[0].Severity != diagnose.Info {
		blamed = r.Findings[0].VertexID
	}
	busiest := slices.SortedStableFunc(slices.Values(r.Figures.Vertices), func(a, b diagnose.VertexFigures) int {
		return cmp.Compare(b.Busy.Value, a.Busy.Value)
	})
	for _, v := range busiest {
		if slow := v.VertexID == blamed; v.CostMillis.Known && (slow || len(costs) < maxOutcomeCosts) {
			costs = append(costs, Cost{
				Vertex: chat.Clip(v.VertexID, 12), Operators: checksums(s.Vertex(v.VertexID)), Millis: v.CostMillis.Value, Slow: slow,
			})
		}
	}
	return costs
}

func checksums(v *diagnose.Vertex) (sums []string) {
	if v == nil {
		return nil
	}
	names := v.Chain().Operators
	for _, name := range names[:min(len(names), maxOutcomeOperators)] {
		sums = append(sums, fmt.Sprintf("%06x", crc32.ChecksumIEEE([]byte(name))>>8))
	}
	return sums
}

// observation has the outcome's figures as a single reading.
func (o Outcome) observation() *diagnose.Observation {
	seen := &diagnose.Observation{}
	if o.Throughput.Known {
		seen.Throughput = []float64{o.Throughput.Value}
	}
	for _, c := range o.Costs {
		// Only the cost is kept, so it stands for one record a second.
		seen.Vertices = append(seen.Vertices, diagnose.ObservedVertex{
			Chain: diagnose.Chain{VertexID: c.Vertex, Operators: c.Operators},
			Time:  []float64{c.Millis / 1000}, Records: []float64{1},
		})
	}
	return seen
}

// changes compares the throughput of two outcomes, and the cost of the vertex that the earlier one blames.
func changes(before, after Outcome) (throughput, cost diagnose.Estimate) {
	c := rules.Compare(before.observation(), after.observation(), diagnose.Settings{}, 0)
	blamed := slices.IndexFunc(before.Costs, func(was Cost) bool { return was.Slow })
	for _, v := range c.Vertices {
		if blamed >= 0 && v.Before == &c.Before.Vertices[blamed] {
			cost = v.Cost
		}
	}
	return c.Throughput, cost
}

// waitingRules are those whose time goes to calls to another system.
var waitingRules = []diagnose.RuleID{"code/blocking-call", "sql/sync-lookup", "sink/slow"}

// speedUp says that the blamed vertex is fast again, or is zero if it is not seen to be.
func speedUp(before Outcome, cost diagnose.Estimate) diagnose.Note {
	if !cost.Fell() {
		return diagnose.Note{}
	}
	return diagnose.NewNote("recheck.faster", diagnose.Flag("calls", slices.Contains(waitingRules, before.Main())),
		diagnose.Span("before", cost.Before.Value), diagnose.Span("after", cost.After.Value))
}
