package diagnose

import "slices"

// Pauses count as busy time, so a leak on one TaskManager looks like skew.
var gcRule = rule{
	id:       "host/gc",
	needs:    []Data{DataMetrics, DataRates, DataTaskManagers},
	explains: []RuleID{bottleneckID, "capacity/source-lag"},
	check: func(j *job) (found []Finding) {
		reported := map[string]bool{}
		for _, c := range j.chokes {
			if tm := j.collecting(c); tm != nil {
				found, reported[tm.ID] = append(found, j.gcFinding(j.cause(c, ""), tm)), true
			}
		}
		held := slices.ContainsFunc(j.vertices, func(v *vertex) bool { return v.Peak.Backpressured.above(levelOK) || j.lagGrows(v) })
		for i, tm := range j.Cluster.TaskManagers {
			nearlyFull := tm.HeapMax.above(0) && tm.HeapUsed.atLeast(0.9*tm.HeapMax.Value) && tm.GC.atLeast(j.limit(gcShare)/4)
			if reported[tm.ID] || !tm.GC.atLeast(j.limit(gcShare)) && !nearlyFull {
				continue
			}
			f := Finding{Severity: Info}
			if len(j.chokes) == 0 && (tm.GC.atLeast(0.5) || held && tm.GC.atLeast(j.limit(gcShare))) {
				f.Severity = Warning
			}
			found = append(found, j.gcFinding(f, &j.Cluster.TaskManagers[i]))
		}
		return found
	},
}

// collecting returns a TaskManager that is busy collecting garbage if all of a
// bottleneck's saturated subtasks are on such ones, and else nil.
func (j *job) collecting(c *choke) (worst *TaskManager) {
	for _, sub := range c.hot {
		tm := j.taskManager(sub.TaskManager)
		if tm == nil || !tm.GC.atLeast(j.limit(gcShare)) {
			return nil
		}
		if worst == nil || tm.GC.Value > worst.GC.Value {
			worst = tm
		}
	}
	// Pauses cannot explain several times the records, but those can explain pauses.
	if worst != nil && c.spread.kind == spreadHotKey && c.spread.hotRate*(1-worst.GC.Value) >= j.limit(skewFactor)*c.spread.usualRate {
		return nil
	}
	return worst
}

func (j *job) gcFinding(f Finding, tm *TaskManager) Finding {
	host := Text("host", tm.ID)
	f.Summary = NewNote("summary.gc", host)
	f.Evidence = []Note{NewNote("evidence.gc", host, Share("gc", tm.GC.Value), Number("used", UnitBytes, tm.HeapUsed.Value), Number("max", UnitBytes, tm.HeapMax.Value))}
	others := filter(j.Cluster.TaskManagers, func(other TaskManager) bool { return other.ID != tm.ID && other.GC.Known })
	if len(others) > 0 {
		f.Evidence = append(f.Evidence, NewNote("evidence.gc-others", Share("gc", medianOf(others, func(other TaskManager) float64 { return other.GC.Value }))))
	}
	f.Advice = []Advice{advise("heap-dump", Snippet{}, host), advise("more-heap", Snippet{})}
	if j.usesHeap() && slices.ContainsFunc(j.vertices, func(v *vertex) bool { return float64(j.stateOf(v)) >= heapShare*tm.HeapMax.Value }) {
		f.Advice = slices.Insert(f.Advice, 0, advise("to-rocksdb", j.jobConfig(setting{"state.backend.type", "rocksdb"}, j.incrementalSetting())))
	}
	f.WontHelp = wontHelp("keys-host")
	return f
}
