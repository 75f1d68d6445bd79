package rules

import (
	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/internal/analysis"
)

// Smaller state fits any cache, so neither memory nor disk is the limit.
const cachedState = 4 << 20

var rocksDB = rule{
	id:         "state/rocksdb",
	needs:      []diagnose.Data{diagnose.DataMetrics, diagnose.DataStacks},
	explains:   explainsBottleneck,
	thresholds: []diagnose.Threshold{analysis.HotSpotShare},
	check: forCause(analysis.CauseRocksDB, "summary.rocksdb", func(f *finding, b *analysis.Bottleneck) {
		f.wontHelp("wont.heap-rocksdb")
		size := f.job.StateOf(b.Node)
		if size > 0 {
			f.evidence("evidence.state-size", diagnose.Bytes("size", size))
		}
		slot := f.job.SlotStateOf(b.Node)
		f.add(managedEvidence(f.job, b.Node, slot))
		f.explainStack(b)
		if _, settled := f.adviseOnCase(b); settled {
			return
		}
		if size > 0 && size < cachedState {
			f.advise("advice.fewer-accesses")
			return
		}
		// A fixed size makes Flink ignore the fraction.
		if fixed := f.job.Option("taskmanager.memory.managed.size"); fixed != "" {
			f.advise("advice.managed-size", diagnose.Text("size", fixed))
		} else {
			f.advise("advice.managed-fraction")
		}
		if slot.Managed > 0 && slot.Own+slot.Others > slot.Managed && slot.Others >= slot.Own/2 && len(slot.Sharers) > 0 {
			f.advise("advice.own-slot-group", vertexValue(b.Node), sharersValue(slot), diagnose.Exact("slots", b.Parallelism))
		}
		if f.adviseFrom(libraryEntry(b.HotSpot.Library)) {
			return
		}
		if b.HotSpot.RocksDBWrite {
			f.advise("advice.rocksdb-writes")
		} else {
			f.advise("advice.fewer-reads")
			f.advise("advice.rocksdb-reads")
		}
		if b.HotSpot.RocksDBTimers {
			f.advise("advice.heap-timers")
		}
		f.advise("advice.local-disk")
	}),
}
