package flink

import (
	"context"
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
)

// This file reads the metrics that only some vertices have, and that show timers, queues and lost data.

const (
	firedTimersCounter = "numFiredTimers"
	inputQueueGauge    = "Shuffle.Netty.Input.Buffers.inputQueueLength"
	lostCommitsCounter = "failedCommittables"
)

// A window join counts each input apart.
var lateCounters = []string{"numLateRecordsDropped", "leftNumLateRecordsDropped", "rightNumLateRecordsDropped"}

// chooseSignals returns the names of those that the vertex has.
func (c *chain) chooseSignals(listed map[string]bool) (names []string) {
	if c.isKeyed() {
		names = append(names, firedTimersCounter, inputQueueGauge)
	}
	for _, scope := range c.scopes {
		for _, name := range append([]string{lostCommitsCounter}, lateCounters...) {
			if scope != "" {
				names = append(names, scope+name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !listed[name] })
}

// readSignals asks apart from the load, which Flink would withhold too if one of these names had
// gone. After a failure they are unknown, and the rules that need them say so.
func (col *collection) readSignals(ctx context.Context, v *vertexReading) {
	v.signals, _ = col.metricValues(ctx, col.aggregatesPath(v), v.chain.signals)
}

func (m measurement) fillSignals(v *diagnose.Vertex) {
	v.Timers = m.counter(firedTimersCounter)
	if queue := m.now.signals[inputQueueGauge]; queue.Sum.Known {
		v.InputQueues = &diagnose.InputQueues{Longest: queue.Max.Value, Total: queue.Sum.Value}
	}
	for i, scope := range m.scopes {
		if scope == "" {
			continue
		}
		op := &v.Operators[i]
		op.Read = m.now.aggregates[scope+"numRecordsIn"].Sum.Reading
		op.Written = m.now.aggregates[scope+"numRecordsOut"].Sum.Reading
		op.LostCommits = m.counter(scope + lostCommitsCounter)
		for _, name := range lateCounters {
			if late := m.counter(scope + name); late.Total.Known {
				op.Late = diagnose.Counter{Total: plus(op.Late.Total, late.Total), Rate: plus(op.Late.Rate, late.Rate)}
			}
		}
	}
}

func (m measurement) counter(name string) diagnose.Counter {
	now := m.now.signals[name].Sum
	c := diagnose.Counter{Total: now.Reading}
	if m.window > 0 {
		c.Rate = scale(growth(m.before.signals[name].Sum, now), 1000/m.aggregatesElapsed())
	}
	return c
}

func (m measurement) reached(subtask int, elapsed float64) (counters []diagnose.Counter) {
	isLine := m.operators[len(m.operators)-1].Depth == len(m.operators)-1
	if isLine || len(m.now.hops) == 0 {
		return nil
	}
	for _, scope := range m.scopes {
		name := subtaskMetric(subtask, scope+"numRecordsIn")
		before, now := m.before.hops[name].Value, m.now.hops[name].Value
		rate := scale(growth(before, now), 1000/elapsed)
		counters = append(counters, diagnose.Counter{Total: now.Reading, Rate: rate})
	}
	return counters
}

// plus adds part to a sum that may not have begun.
func plus(sum, part diagnose.Reading) diagnose.Reading {
	if !part.Known {
		return sum
	}
	return diagnose.Measured(sum.Value + part.Value)
}
