package stack

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
	"github.com/flink-bp/flink-bp/diagnose/internal/list"
)

const (
	// Nothing is concluded from fewer samples than MinSamples, or than minAgreeing
	// if they all stand in one place.
	MinSamples  = 5
	minAgreeing = 3
	// lockShare is how much of an operator's time spent waiting for a lock makes that the cause.
	lockShare = 0.3
)

// HotSpot is where a subtask's working time goes. Its shares are of the samples
// in which the subtask was not waiting for input or for room to write.
type HotSpot struct {
	Profile *diagnose.Profile
	// Working is the share of all samples that the other shares are taken of.
	Working float64
	// Operator takes OperatorShare of the time. It is nil if it cannot be told.
	Operator      *diagnose.Operator
	OperatorShare float64
	// Path is the most frequent one of the activity that takes Share of the time.
	Path
	Share float64
	// Chained is the share spent beyond the head of the chain, or on decoding: for a
	// source, the time that cannot be a wait for records.
	Chained float64
	// Unchanged is set if nearly every sample stood in one place.
	Unchanged bool
}

// FindHotSpot reads a profile of the given chain. It returns nil if there are too few samples.
func FindHotSpot(p *diagnose.Profile, chain []diagnose.Operator) *HotSpot {
	all := float64(p.Root.Samples())
	if all < minAgreeing {
		return nil
	}
	spot := &HotSpot{Profile: p}
	if working := workingGroups(&p.Root); len(working) > 0 {
		spot.measure(working, all)
		spot.Operator = spot.operatorIn(chain)
	}
	if all < MinSamples && !spot.Unchanged {
		return nil
	}
	return spot
}

func (s *HotSpot) measure(working []group, all float64) {
	total := countSamples(working)
	s.Working = total / all
	s.Chained = countSamples(list.Filter(working, func(g group) bool { return g.Hops > 0 || g.Decoding })) / total
	inOnePlace := mostFrequent(working, func(g group) [2]string { return [2]string{g.UserFrame, g.leaf} })
	s.Unchanged = countSamples(inOnePlace) >= 0.95*all

	type operatorKey struct {
		hops           int
		anchored, sink bool
	}
	inOperator := mostFrequent(working, func(g group) operatorKey { return operatorKey{g.Hops, g.anchored, g.InSink} })
	inActivity := mostFrequent(inOperator, func(g group) Activity { return g.Activity })
	// Subtasks that share a lock spend part of their time holding it, and the lock is still the limit.
	locked := list.Filter(inOperator, func(g group) bool { return g.Activity == BlockedOnLock })
	if countSamples(locked) >= lockShare*countSamples(inOperator) {
		inActivity = locked
	}
	s.OperatorShare, s.Share = countSamples(inOperator)/total, countSamples(inActivity)/total

	type callKey struct {
		method     string
		serializer *knowledge.Library
		connector  *knowledge.Connector
	}
	inMethod := mostFrequent(inActivity, func(g group) string { return Method(g.UserFrame) })
	onLine := mostFrequent(inMethod, func(g group) string { return g.UserFrame })
	top := mostFrequent(onLine, func(g group) callKey { return callKey{Method(g.Call), g.Serializer, g.Connector} })[0]
	s.Path = top.Path
	if s.UserFrame == "" {
		s.Call = top.leaf
	}
}
