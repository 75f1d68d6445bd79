package investigate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/bot/internal/words"
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/render"
)

func TestRecheckFollowsTheLatestMovementOfTheBacklog(t *testing.T) {
	earlier := time.Unix(1e9, 0)
	before := Outcome{At: earlier, Health: diagnose.Failing, Backlog: diagnose.Measured(12_000)}
	for want, c := range map[string]struct {
		now, growth, swept float64
		kafka              bool
	}{
		": 12k → 18k":                 {now: 18_000, growth: 50, swept: 15_000},
		": 18k and falling":           {now: 18_000, growth: -900, swept: 30_000},
		": 500 and rising":            {now: 500, growth: 20},
		": 12k → 30k → 18k":           {now: 18_000, growth: -900, swept: 30_000, kafka: true},
		": 18k (earlier report: 12k)": {now: 18_000, growth: -90, kafka: true},
	} {
		source := diagnose.Vertex{Backlog: &diagnose.Backlog{Records: diagnose.Measured(c.now), Growth: diagnose.Measured(c.growth)}}
		if c.kafka {
			source.Partitions = []diagnose.Partition{{Name: "orders-0"}}
		}
		s := &diagnose.Snapshot{Synthetic: true, Job: diagnose.Job{State: "RUNNING"}, Vertices: []diagnose.Vertex{source}}
		if c.swept > 0 {
			s.History = &diagnose.History{Series: []diagnose.Series{{Measure: diagnose.MeasureLag, Points: []diagnose.Point{
				{At: earlier.Add(-time.Minute), Value: 99_000}, {At: earlier.Add(time.Minute), Value: c.swept},
			}}}}
		}
		after := (&Evidence{Snapshot: s, Report: &diagnose.Report{Health: diagnose.Failing}}).Outcome()
		assert.Contains(t, Compare(words.In(render.English, time.UTC), before, after), want)
	}
}
