package flink

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/flink-bp/flink-bp/diagnose"
)

// A thread dump pauses the JVM. After each, the collector waits this many times as long
// as the dump took, which limits the cost to the jobs and the effect on the measurements.
// The first few dumps have the short wait, since no cause can be named without them.
const (
	shortRest = 2
	longRest  = 7
)

// dumpGate spaces each TaskManager's thread dumps, and shares them among all who
// sample it at the time.
type dumpGate struct {
	flights singleflight.Group
	// restUntil holds a time.Time for each TaskManager that is resting.
	restUntil sync.Map
}

type dumpedThread struct {
	Name  string `json:"threadName"`
	Stack string `json:"stringifiedThreadInfo"`
}

// nextDump waits for a TaskManager's next thread dump. The one after it comes no
// sooner than pause later, and after a rest of that many times its duration.
func (c *Client) nextDump(ctx context.Context, host string, pause time.Duration, rest int) ([]dumpedThread, error) {
	flight := c.dumps.flights.DoChan(host, func() (any, error) {
		// Others may share this dump, so the first caller's end does not cancel it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), collectDeadline)
		defer cancel()
		if until, resting := c.dumps.restUntil.Load(host); resting {
			_ = sleep(ctx, time.Until(until.(time.Time))) // a timeout fails the request too
		}
		var dump struct {
			Threads []dumpedThread `json:"threadInfos"`
		}
		began := time.Now()
		err := c.get(ctx, taskManagerPath(host)+"/thread-dump", &dump)
		until := began.Add(max(pause, min(time.Duration(rest+1)*time.Since(began), collectDeadline/2)))
		c.dumps.restUntil.Store(host, until)
		time.AfterFunc(time.Until(until), func() { c.dumps.restUntil.CompareAndDelete(host, until) })
		return dump.Threads, err
	})
	select {
	case result := <-flight:
		return result.Val.([]dumpedThread), result.Err
	case <-ctx.Done():
		return nil, &noStacksError{diagnose.NewNote("gap.dumps-slow")}
	}
}
