package rules

import (
	"math"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// A socket read counts too, although the JVM calls its thread RUNNABLE.
var blockingCall = rule{
	id:         "code/blocking-call",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.HotSpotShare},
	check: forCause(analysis.CauseBlockingCall, "summary.blocking-call", func(f *finding, b *analysis.Bottleneck) {
		adviseOnBlockingCall(f, b)
		f.wontHelp("wont.cpu-waiting")
	}),
}

func adviseOnBlockingCall(f *finding, b *analysis.Bottleneck) {
	spot, place := b.HotSpot, placeValue(b)
	if spot.InAsync {
		f.advise("advice.unblock-async", place)
		return
	}
	library := knowledge.LibraryOf(spot.Call)
	if spot.UserFrame != "" && library != nil && f.adviseFrom([]*knowledge.Entry{&library.Entry}, place) {
		return
	}
	// By Little's law, the calls in flight are the rate times the time of one.
	inFlight := f.job.NeedOf(b.Node).Target * analysis.MedianCost(b.Saturated) / float64(max(b.Parallelism, 1))
	capacity := diagnose.Exact("capacity", int(min(max(math.Ceil(2*inFlight/10)*10, 10), 1000)))
	switch {
	case b.IsSQL():
		f.advise("advice.blocking-udf", place)
	case spot.InTimer:
		f.advise("advice.go-async-after", place, capacity)
	case b.IsKeyed() && spot.Hops == 0:
		f.advise("advice.go-async-keyed", place, capacity)
	default:
		f.advise("advice.go-async", place, capacity)
	}
}
