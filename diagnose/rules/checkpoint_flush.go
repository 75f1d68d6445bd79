package rules

import (
	"slices"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
	"github.com/flink-bp/flink-bp/diagnose/internal/knowledge"
)

// Sinks write out their buffers just before the snapshot, in time that none of Flink's four phases covers.
var flush = rule{
	id:         "checkpoint/flush",
	needs:      []diagnose.Data{diagnose.DataPhases},
	explains:   []diagnose.RuleID{"checkpoint/back-to-back", bottleneckID},
	thresholds: phaseThresholds,
	check: forPhase(analysis.PhaseFlush, "summary.flush", func(f *finding, slowest analysis.SlowestSubtask) {
		v := slowest.Node
		var entries []*knowledge.Entry
		if v.Stacks != nil && v.Stacks.InCheckpoint {
			f.add(stacksEvidence(v.Stacks))
			entries = entriesOf(v.Stacks.Path)
		}
		// A job that does little but flush needs fewer flushes first.
		took, c := f.job.SlowCheckpoints.Usual, f.job.Checkpoints
		if v.Bottleneck != nil && took >= c.Interval+c.MinPause {
			f.advise("advice.min-pause", secondsValue(4*took))
		}
		switch {
		case f.adviseFrom(append(entries, sinkEntries(v)...), diagnose.Text("place", v.Name)):
		case slices.ContainsFunc(v.Operators, knowledge.IsSink):
			f.advise("advice.flush-earlier", vertexValue(v))
		default:
			f.advise("advice.stuck-checkpoint", vertexValue(v))
		}
		f.wontHelp("wont.unaligned-own")
	}),
}
