package diagnose

import "slices"

// Flink has no flag for this in its REST API; writing every byte each time is the sign.
var fullCheckpointsRule = rule{
	id:       "state/full-checkpoints",
	needs:    []Data{DataPhases},
	explains: []RuleID{RuleID(phaseUpload)},
	check: func(j *job) []Finding {
		completed := j.completed()
		// Even an incremental job writes its first checkpoint whole.
		last := completed[max(len(completed)-3, 0):]
		latest := last[len(last)-1]
		if len(last) < 2 || float64(stateBytes(latest.Size, latest.InFlight)) < j.limit(largeState) ||
			slices.ContainsFunc(last, func(c Checkpoint) bool { return c.Written < c.Size }) {
			return nil
		}
		f := Finding{Severity: Info, Summary: NewNote("summary.full-checkpoints", Bytes("size", latest.Size))}
		if s := j.slowCheckpoints; s != nil && s.phase == phaseUpload {
			f.Severity = s.severity
		}
		f.Evidence = []Note{NewNote("evidence.full", Count("count", len(last)), Bytes("size", latest.Size), Span("duration", j.usualDuration()))}
		f.Advice = []Advice{advise("incremental", j.jobConfig(j.incrementalSetting()))}
		if j.usesHeap() {
			f.Advice = []Advice{advise("to-rocksdb", j.jobConfig(setting{"state.backend.type", "rocksdb"}, j.incrementalSetting()))}
			f.WontHelp = wontHelp("incremental-heap")
		}
		return []Finding{f}
	},
}
