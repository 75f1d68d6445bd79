package diagnose

import "math"

// A socket read counts too, although the JVM calls its thread RUNNABLE.
var blockingCallRule = timeRule("code/blocking-call", "summary.blocking-call", func(j *job, c *choke, f *Finding) {
	// By Little's law, the calls in flight are the rate times the time of one.
	inFlight := j.needed(c.vertex) * medianOf(c.hot, cost) / float64(max(c.Parallelism, 1))
	capacity := int(min(max(math.Ceil(2*inFlight/10)*10, 10), 1000))
	id, snippet := "go-async", java("AsyncDataStream.orderedWait(\n    stream, new MyAsyncFunction(), 30, TimeUnit.SECONDS, %d)", capacity)
	switch {
	case c.spot.async:
		id, snippet = "unblock-async", java("CompletableFuture.supplyAsync(() -> call(record), executor)\n    .thenAccept(result -> resultFuture.complete(List.of(result)));")
	case hasAnyPrefix(c.spot.call, []string{"java.lang.Thread.sleep", "java.util.concurrent.TimeUnit.sleep"}):
		id, snippet = "remove-sleep", Snippet{}
	case c.isSQL():
		id, snippet = "blocking-udf", Snippet{}
	case c.spot.firing:
		id = "go-async-after"
	case c.isKeyed() && c.spot.hops == 0:
		id = "go-async-keyed"
	}
	f.Advice = []Advice{advise(id, snippet, j.place(c))}
	f.WontHelp = wontHelp("cpu-waiting")
})
