package flink

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/flink-bp/flink-bp/diagnose"
)

// A thread dump pauses the JVM. After each, the collector waits this many times as long
// as the dump took, which limits the cost to the jobs and the effect on the measurements.
// The first few dumps have the short wait, since no cause can be named without them.
const (
	shortRest   = 2
	longRest    = 7
	longestRest = 15 * time.Second
)

// dumpGate spaces each TaskManager's thread dumps, and shares them among all who
// sample it at the time.
type dumpGate struct {
	flights singleflight.Group

	mu sync.Mutex
	// past holds each TaskManager's dumps within dumpMemory, oldest first.
	past map[string][]pastDump
}

type pastDump struct {
	took             time.Duration
	ended, restUntil time.Time
}

// of returns a TaskManager's past dumps, and forgets the old ones of all.
func (g *dumpGate) of(host string) []pastDump {
	g.mu.Lock()
	defer g.mu.Unlock()
	old := func(d pastDump) bool { return time.Since(d.ended) > dumpMemory }
	maps.DeleteFunc(g.past, func(_ string, dumps []pastDump) bool { return old(dumps[len(dumps)-1]) })
	if dumps := g.past[host]; dumps != nil {
		g.past[host] = slices.DeleteFunc(dumps, old)
	}
	return slices.Clone(g.past[host])
}

// recent returns how long each of a TaskManager's past dumps took.
func (g *dumpGate) recent(host string) (took []time.Duration) {
	for _, d := range g.of(host) {
		took = append(took, d.took)
	}
	return took
}

func (g *dumpGate) record(host string, d pastDump) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.past == nil {
		g.past = map[string][]pastDump{}
	}
	g.past[host] = append(g.past[host], d)
}

type threadDump struct {
	Threads []dumpedThread `json:"threadInfos"`
	// took is the time of the request, which the TaskManager's pause cannot exceed.
	took time.Duration
}

type dumpedThread struct {
	Name  string `json:"threadName"`
	Stack string `json:"stringifiedThreadInfo"`
}

// nextDump waits for a TaskManager's next thread dump. The one after it begins no
// sooner than spacing later, and after a rest of that many times its duration.
func (c *Client) nextDump(ctx context.Context, host string, spacing time.Duration, rest int) (threadDump, error) {
	flight := c.dumps.flights.DoChan(host, func() (any, error) {
		// Others may share this dump, so the first caller's end does not cancel it.
		ctx := context.WithoutCancel(ctx)
		if past := c.dumps.of(host); len(past) > 0 {
			time.Sleep(time.Until(past[len(past)-1].restUntil))
		}
		var dump threadDump
		// A lite dump skips the walk of the heap. Versions without it ignore the parameter.
		took, err := c.getOnce(ctx, taskManagerPath(host)+"/thread-dump?mode=lite", longestDump, &dump)
		dump.took = took
		wait := max(spacing-took, min(time.Duration(rest)*took, longestRest))
		c.dumps.record(host, pastDump{took: took, ended: time.Now(), restUntil: time.Now().Add(wait)})
		return dump, err
	})
	began := time.Now()
	select {
	case result := <-flight:
		return result.Val.(threadDump), result.Err
	case <-ctx.Done():
		// The dump goes on, and may have paused the TaskManager for all this time.
		return threadDump{took: time.Since(began)}, &noStacksError{diagnose.NewNote("gap.dumps-slow")}
	}
}
