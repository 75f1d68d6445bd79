package flink

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// Flink's thread dump walks the whole heap with the JVM stopped.
const (
	// pausePerGiB was measured on a busy host with a heap of small objects, the slowest to walk.
	pausePerGiB = 750 * time.Millisecond
	// diagnosisBudget is how long one diagnosis may pause one TaskManager. It must hold
	// usableDumps, so none is taken that is expected to last a second.
	diagnosisBudget = 3 * time.Second
	// A dump shorter than longDump is limited only by that, and by the rest after it.
	longDump = diagnosisBudget / quickDumps
	// sharedBudget is how long the long dumps of all diagnoses may pause one
	// TaskManager within dumpMemory.
	sharedBudget = 2 * diagnosisBudget
	dumpMemory   = 2 * time.Minute
	// longestDump is half of Flink's heartbeat timeout. Not even a forced dump may risk that.
	longestDump = 25 * time.Second
	// With this share of time in GC, or of the heap in use, a JVM has no time for long dumps.
	highGC, fullHeap = 0.2, 0.9
)

var dumpsForbidden = diagnose.NewNote("gap.dumps-forbidden")

// DumpsForbidden reports whether the client was made with Options.ForbidDumps.
func (c *Client) DumpsForbidden() bool { return c.forbidDumps }

// DumpCost says what CollectOptions.ForceDumps would cost. It is the zero Note unless
// the report lacks stacks that forced dumps would bring.
func DumpCost(r *diagnose.Report) diagnose.Note {
	var pauses []time.Duration
	for _, skipped := range r.NotChecked {
		switch skipped.Reason.ID {
		case "gap.dumps-heap-unknown":
			pauses = append(pauses, 0)
		case "gap.dumps-costly", "gap.dumps-gc", "gap.dumps-recent", "gap.dumps-stopped":
			for _, v := range skipped.Reason.Values {
				if v.Name == "pause" {
					pauses = append(pauses, time.Duration(v.Number)*time.Millisecond)
				}
			}
		}
	}
	return dumpCost(pauses)
}

// dumpCost words the cost of forced dumps, given one's pause on each TaskManager; 0 if unknown.
func dumpCost(pauses []time.Duration) diagnose.Note {
	if len(pauses) == 0 {
		return diagnose.Note{}
	}
	dumps, pause := diagnose.Exact("dumps", fewestDumps), slices.Max(pauses)
	if slices.Contains(pauses, 0) {
		return diagnose.NewNote("dumps.cost-unknown", dumps, diagnose.Duration("pause", pausePerGiB))
	}
	return diagnose.NewNote("dumps.cost", dumps,
		diagnose.Duration("pause", pause), diagnose.Duration("total", fewestDumps*pause))
}

// dumpBudget is what one diagnosis has spent on one TaskManager, and expects of it.
type dumpBudget struct {
	heap              diagnose.Reading
	shortOfHeap       bool
	forced, forbidden bool

	taken          int
	spent, longest time.Duration
}

// budgetFor returns the diagnosis's budget for a TaskManager, reading its heap if need be.
func (s *sampler) budgetFor(ctx context.Context, host string) *dumpBudget {
	if b := s.budgets[host]; b != nil {
		return b
	}
	ctx, cancel := WithTimeout(ctx, stepDeadline)
	defer cancel()
	var tm diagnose.TaskManager
	if i := slices.IndexFunc(s.taskManagers, func(tm diagnose.TaskManager) bool { return tm.ID == host }); i >= 0 {
		tm = s.taskManagers[i]
	}
	path := taskManagerPath(host) + "/metrics"
	if !tm.HeapUsed.Above(0) {
		// A failure leaves the heap unknown, which the report then says.
		names, _ := s.jvmMetricNames(ctx, path)
		values, _ := s.metricValues(ctx, path, names)
		tm.HeapUsed, tm.HeapMax = values[heapUsedMetric].Value.Reading, values[heapMaxMetric].Value.Reading
	}
	b := &dumpBudget{heap: tm.HeapUsed, forced: s.forced, forbidden: s.forbidDumps}
	if b.estimate() >= longDump {
		gc := s.recentGC(ctx, path)
		full := tm.HeapMax.Above(0) && tm.HeapUsed.AtLeast(fullHeap*tm.HeapMax.Value)
		b.shortOfHeap = gc.AtLeast(highGC) || !gc.Known && full
	}
	s.budgets[host] = b
	return b
}

// recentGC is the share of the last minute that a JVM spent in GC pauses. It is unknown
// before Flink 1.19, which has only the total.
func (c *Client) recentGC(ctx context.Context, path string) (share diagnose.Reading) {
	names, _ := c.jvmMetricNames(ctx, path)
	var rates []string
	for _, name := range names {
		if strings.HasPrefix(name, gcPrefix) {
			rates = append(rates, name+"MsPerSecond")
		}
	}
	values, _ := c.metricValues(ctx, path, rates)
	for _, m := range values {
		share = diagnose.Measured(share.Value + m.Value.Value/1000)
	}
	return share
}

// estimate is one dump's pause, going by the heap in use; 0 if that is unknown.
func (b *dumpBudget) estimate() time.Duration {
	return time.Duration(min(max(b.heap.Value, 0)/(1<<30)*float64(pausePerGiB), float64(time.Hour)))
}

// expected is the next dump's pause. recent holds how long the TaskManager's last ones took.
func (b *dumpBudget) expected(recent []time.Duration) time.Duration {
	if b.taken > 0 {
		return b.longest
	}
	if len(recent) == 0 {
		return b.estimate()
	}
	return max(b.estimate(), slices.Sorted(slices.Values(recent))[(len(recent)-1)/2])
}

// refusal says why there is no room for the next dumps, of which needed must follow
// for any to be of use. It is the zero Note if there is room.
func (b *dumpBudget) refusal(needed int, recent []time.Duration) diagnose.Note {
	expected := b.expected(recent)
	pause := diagnose.Duration("pause", expected)
	// The quarter is for a dump that takes longer than the ones before it.
	cost := time.Duration(needed)*expected + expected/4
	var shared time.Duration
	for _, took := range recent {
		if took >= longDump {
			shared += took
		}
	}
	switch {
	case b.forbidden:
		return dumpsForbidden
	case expected >= longestDump:
		return diagnose.NewNote("gap.dumps-dangerous", pause)
	case b.forced && b.taken < fewestDumps:
		return diagnose.Note{}
	case !b.heap.Above(0):
		return diagnose.NewNote("gap.dumps-heap-unknown")
	case b.spent+cost > diagnosisBudget && b.taken > 0:
		return diagnose.NewNote("gap.dumps-stopped", pause)
	case cost > diagnosisBudget:
		return diagnose.NewNote("gap.dumps-costly", pause, diagnose.Bytes("heap", b.heap.Value))
	case b.shortOfHeap:
		return diagnose.NewNote("gap.dumps-gc", pause)
	case expected >= longDump && shared+cost > sharedBudget:
		return diagnose.NewNote("gap.dumps-recent", pause, diagnose.Duration("wait", dumpMemory))
	}
	return diagnose.Note{}
}

func (b *dumpBudget) charge(took time.Duration) {
	b.taken, b.spent, b.longest = b.taken+1, b.spent+took, max(b.longest, took)
}

// announceCost tells what the forced dumps of these TaskManagers will cost, unless none is taken.
func (s *sampler) announceCost(hosts []string) {
	var pauses []time.Duration
	for _, host := range hosts {
		if b, recent := s.budgets[host], s.dumps.recent(host); b.refusal(1, recent).IsZero() {
			pauses = append(pauses, b.expected(recent))
		}
	}
	if s.announce != nil && len(pauses) > 0 {
		s.announce(dumpCost(pauses))
	}
}
