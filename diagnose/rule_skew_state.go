package diagnose

import (
	"cmp"
	"slices"
)

// A checkpoint or restore takes as long as its largest subtask.
var stateSkewRule = rule{
	id:       "skew/state",
	needs:    []Data{DataPhases},
	explains: []RuleID{RuleID(phaseUpload), RuleID(phaseSync)},
	check: func(j *job) (found []Finding) {
		completed := j.completed()
		for _, v := range j.vertices {
			part := completed[len(completed)-1].part(v.ID)
			if part == nil || len(part.Subtasks) < 2 {
				continue
			}
			largest := slices.MaxFunc(part.Subtasks, func(a, b SubtaskCheckpoint) int { return cmp.Compare(a.Size, b.Size) })
			others := filter(part.Subtasks, func(s SubtaskCheckpoint) bool { return s.Index != largest.Index })
			usual := medianOf(others, func(s SubtaskCheckpoint) float64 { return float64(s.Size) })
			if float64(largest.Size) < max(j.limit(stateSkewFactor)*usual, j.limit(largeState)/2) {
				continue
			}
			f := v.at(j.stateHarm(v), NewNote("summary.state-skew", v.value()))
			f.Subtasks = []int{largest.Index}
			f.Evidence = []Note{NewNote("evidence.state-skew", Exact("subtask", largest.Index), Bytes("size", largest.Size), Bytes("usual", int64(usual)))}
			f.Advice = []Advice{advise("large-key", Snippet{})}
			f.WontHelp = wontHelp("parallelism-hot-key")
			found = append(found, f)
		}
		return found
	},
}
