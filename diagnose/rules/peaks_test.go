package rules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

// A job gets 100 records a second throughout, and from the third sample on reads an old backlog at 400.
func TestTheBacklogThatAJobStartsWithIsNoPeak(t *testing.T) {
	for name, start := range map[string]func(*diagnose.Past){
		"a deploy that reads the topic again": func(p *diagnose.Past) { p.Samples[2].JobID, p.Samples[3].JobID = "new", "new" },
		"no lag yet while it warms up":        func(p *diagnose.Past) { p.Samples[1].WarmingUp = true },
		"an outage": func(p *diagnose.Past) {
			p.Samples[1].Measured, p.Series[1].Points[1] = false, p.Series[1].Points[0]
		},
	} {
		past := &diagnose.Past{Series: []diagnose.Series{{Measure: diagnose.MeasureThroughput}, {Measure: diagnose.MeasureLag}}}
		for i, values := range [][]float64{{100, 0}, {100, 0}, {400, 60e6}, {400, 60e6 - 300*60}} {
			at := testNow.Add(time.Duration(i) * time.Minute)
			past.Samples = append(past.Samples, diagnose.Sample{At: at, Measured: true})
			for k, value := range values {
				past.Series[k].Points = append(past.Series[k].Points, diagnose.Point{At: at, Value: value})
			}
		}
		start(past)
		assert.InDelta(t, 100, Peaks(past).Input, 0, name)
	}
}
