package diagnose

import (
	"fmt"
	"math"
)

// A task that waits for room in its async queue reads as busy, yet uses no CPU.
var asyncCapacityRule = timeRule("code/async-capacity", "summary.async-capacity", func(j *job, c *choke, f *Finding) {
	// REST hides the capacity, but throughput is proportional to it.
	now := max(c.Total.In.Value, minRate)
	times := int(min(max(math.Ceil(j.needed(c.vertex)/now), 2), 100))
	snippet := java("AsyncDataStream.unorderedWait(\n    stream, function, timeout, unit, capacity * %d)", times)
	if c.isSQL() {
		snippet = sql(fmt.Sprintf("-- %d times the default of 100\nSET 'table.exec.async-lookup.buffer-capacity' = '%d';", times, 100*times))
	}
	f.Advice = []Advice{advise("async-capacity", snippet, j.subject(c), Exact("times", times))}
	f.WontHelp = wontHelp("cpu-waiting")
	if f.forecast = j.forecast(c, fix{change: NewNote("fix.async", Exact("times", times)), capacity: now * float64(times)}); f.forecast != nil {
		f.forecast.AsyncFactor = times
	}
})
