package analysis

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/stack"
)

// Cause is what takes most of a bottleneck's time. There is only one, so that a
// slow sink is not also reported as a blocking call.
type Cause int

// The causes.
const (
	// CauseUnknown means that there are no samples, or that nothing in them stands out.
	CauseUnknown Cause = iota
	CauseStuck
	CauseGC
	CauseCheckpoint
	CauseSink
	CauseLock
	CauseLookup
	// CauseReader is a source that waits for its own system.
	CauseReader
	CauseCPU
	CauseBlockingCall
	CauseSerialization
	CauseAsyncQueue
	CauseRocksDB
)

var causeOfActivity = map[stack.Activity]Cause{
	stack.Computing:      CauseCPU,
	stack.BlockedOnCall:  CauseBlockingCall,
	stack.Serializing:    CauseSerialization,
	stack.AsyncQueueFull: CauseAsyncQueue,
	stack.InRocksDB:      CauseRocksDB,
}

func (j *Job) causeOf(b *Bottleneck) Cause {
	s := b.HotSpot
	switch {
	case b.Hung:
		return CauseStuck
	// Stacks show where a collection found the thread, not what it costs.
	case b.GCBoundHost != nil:
		return CauseGC
	case s == nil:
		return CauseUnknown
	}
	inOneOperator := s.OperatorShare >= j.Limit(HotSpotShare)
	switch {
	case s.InCheckpoint && j.SlowCheckpoints != nil && j.SlowCheckpoints.Phase == PhaseSync:
		return CauseCheckpoint
	case s.Activity == stack.BlockedOnLock && inOneOperator:
		return CauseLock
	case s.InSink && inOneOperator && s.Activity != stack.Serializing:
		return CauseSink
	case s.Share < j.Limit(HotSpotShare):
		return CauseUnknown
	case s.InLookup && s.Activity == stack.BlockedOnCall:
		return CauseLookup
	case b.IsSource() && s.Hops == 0 && !s.Decoding && s.Activity == stack.BlockedOnCall:
		return CauseReader
	}
	return causeOfActivity[s.Activity]
}

func (j *Job) slowOperator(b *Bottleneck) *diagnose.Operator {
	switch {
	case len(b.Operators) == 1:
		return &b.Operators[0]
	case b.HotSpot != nil && b.HotSpot.OperatorShare >= j.Limit(HotSpotShare):
		return b.HotSpot.Operator
	}
	return nil
}

// gcBoundHost returns the TaskManager that pauses most, if every saturated subtask
// is on one that pauses too much, and else nil.
func (j *Job) gcBoundHost(b *Bottleneck) (worst *diagnose.TaskManager) {
	for _, sub := range b.Saturated {
		tm := j.Cluster.TaskManager(sub.TaskManager)
		if tm == nil || !tm.GC.AtLeast(j.Limit(GCShare)) {
			return nil
		}
		if worst == nil || tm.GC.Value > worst.GC.Value {
			worst = tm
		}
	}
	// A hot key can cause pauses, but pauses cannot bring a subtask several times the records.
	d := b.Distribution
	if worst != nil && d.Kind == HotKey && d.HotRate*(1-worst.GC.Value) >= j.Limit(SkewFactor)*d.UsualRate {
		return nil
	}
	return worst
}
