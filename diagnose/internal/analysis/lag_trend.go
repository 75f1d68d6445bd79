package analysis

import (
	"math"

	"github.com/flink-bp/flink-bp/diagnose"
)

// fewestForTrend is the fewest refreshes through which a line is drawn.
const fewestForTrend = 5

// inputByTrend draws a line through the steps in which a Kafka source's lag moves during a long window.
//
// While a fetch takes all that waits, the count misses nearly everything, but the partitions are of one age.
// Once fetches are cut at their size limit it misses only a fixed amount, and the partitions drift apart.
func (j *Job) inputByTrend(v *Node) diagnose.Reading {
	var times, counts, ages []float64
	for _, r := range j.Refreshes {
		if part := r.Part(v.ID); part != nil && part.Backlog != nil && part.Delay != nil && part.Delay.After.Known {
			times = append(times, r.End.Sub(j.Taken).Seconds())
			counts, ages = append(counts, part.Backlog.Records.Value), append(ages, part.Delay.After.Value/1000)
		}
	}
	if len(times) < fewestForTrend {
		return diagnose.Reading{}
	}
	read, behind := v.Total.In.Value, v.Total.In.Value
	for _, sub := range v.Active {
		if keepsUp(sub) {
			behind -= sub.In.Value
		}
	}
	growth, doubt := slopeOf(times, counts)
	if last := len(times) - 1; counts[last] < behind*ages[last]/3 {
		ageing, ageDoubt := slopeOf(times, ages)
		pace := max(1-ageing, minPace)
		growth, doubt = behind/pace-behind, behind*ageDoubt/(pace*pace)
	}
	if doubt > EstimateError*(read+growth) {
		return diagnose.Reading{}
	}
	return diagnose.Measured(read + growth)
}

// slopeOf fits a line by least squares, and returns its slope with the standard error.
func slopeOf(xs, ys []float64) (slope, doubt float64) {
	n := float64(len(xs))
	var meanX, meanY, xx, xy, yy float64
	for i := range xs {
		meanX, meanY = meanX+xs[i]/n, meanY+ys[i]/n
	}
	for i := range xs {
		x, y := xs[i]-meanX, ys[i]-meanY
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	return xy / xx, math.Sqrt(max(yy-xy*xy/xx, 0) / (n - 2) / xx)
}
