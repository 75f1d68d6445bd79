package analysis

import (
	"regexp"
	"strconv"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Each captures the size and its unit, then the slide and its unit if windows overlap.
var windowPlans = []*regexp.Regexp{
	// SlidingEventTimeWindows(60000, 1000)
	regexp.MustCompile(`(?:Tumbling|Sliding)\w+Windows\((\d+)()(?:, (\d+)())?`),
	// SlidingGroupWindow('w$, rowtime, 60000, 1000)
	regexp.MustCompile(`(?:Tumbling|Sliding)GroupWindow\([^,]+, [^,]+, (\d+)()(?:, (\d+)())?`),
	// HOP(time_col=[t], size=[1 min], slide=[1 s])
	regexp.MustCompile(`size=\[(\d+) (\w+)\](?:, (?:slide|step)=\[(\d+) (\w+)\])?`),
}

var millisPerUnit = map[string]int64{"": 1, "ms": 1, "s": 1000, "min": 60_000, "h": 3600_000, "d": 24 * 3600_000}

// WindowSpans returns the size of a time window, and its slide if windows overlap. Both may be 0.
func WindowSpans(op diagnose.Operator) (size, slide diagnose.Millis) {
	millis := func(digits, unit string) diagnose.Millis {
		n, _ := strconv.ParseInt(digits, 10, 64) // 0 where there is no slide
		return diagnose.Millis(n * millisPerUnit[unit])
	}
	for _, plan := range windowPlans {
		if parts := plan.FindStringSubmatch(op.Plan); parts != nil {
			return millis(parts[1], parts[2]), millis(parts[3], parts[4])
		}
	}
	return 0, 0
}
