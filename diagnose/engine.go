package diagnose

import (
	"cmp"
	"slices"
)

// rules is in order of precedence: of two findings that are equally serious, the
// earlier rule's leads the report. Large-state rules follow the order in which
// their fixes are worth trying: SQL, TTL, RocksDB, parallelism, checkpoints.
var rules = slices.Concat([]rule{
	restartLoopRule, notRunningRule,
	stuckRule, gcRule, slowTaskManagerRule,
	twoPhaseRule, hotKeyRule, keyGroupsRule, fewKeysRule, slowSubtaskRule, sourceSkewRule,
	lateFilterRule, syncLookupRule,
	asyncCapacityRule, lockContentionRule, slowSinkRule, serializationRule, blockingCallRule, cpuRule,
	unboundedSQLRule, windowStateRule, stateGrowthRule, rocksDBRule,
	underProvisionedRule, bottleneckRule, sourceLagRule, stalledWatermarkRule,
	stateSkewRule, fullCheckpointsRule,
	syncPhaseRule, uploadRule, alignmentRule, barrierDelayRule, failingCheckpointsRule, backToBackRule,
	recoveryRule,
}, historyRules, []rule{noHeadroomRule, checkpointsDisabledRule})

// Diagnose runs every rule on the snapshot, and ranks what they find into one story.
func Diagnose(s *Snapshot, settings Settings) *Report {
	j := newJob(s, settings)
	report := &Report{Job: s.Job, Confirmed: s.Window > 0 || !s.Job.Running(), Analyses: j.analyses()}
	var found []Finding
	for _, r := range rules {
		if slices.Contains(settings.Disabled, r.id) {
			report.NotChecked = append(report.NotChecked, Skipped{r.id, NewNote("reason.disabled")})
			continue
		}
		reason, blind := j.lacks(r.needs)
		if !reason.IsZero() {
			report.NotChecked = append(report.NotChecked, Skipped{r.id, reason})
		}
		if blind {
			continue
		}
		for _, f := range r.check(j) {
			f.Rule = r.id
			found = append(found, f)
		}
	}
	report.Findings = foldSymptoms(found)
	for _, c := range j.chokes {
		report.Bottlenecks = append(report.Bottlenecks, j.bottleneck(c))
	}
	report.Forecast = leadingForecast(report)
	report.Health, report.Verdict = j.verdict(report.Findings)
	return report
}

// foldSymptoms puts the causes in order, each followed by what it explains.
// found is in the order of the rules.
func foldSymptoms(found []Finding) (folded []Finding) {
	explains := map[RuleID][]RuleID{}
	for _, r := range rules {
		explains[r.id] = r.explains
	}
	parent := make([]int, len(found))
	for i, symptom := range found {
		parent[i] = slices.IndexFunc(found, func(cause Finding) bool {
			samePlace := cause.VertexID == symptom.VertexID || cause.VertexID == "" || symptom.VertexID == ""
			return symptom.because == findingKey{cause.Rule, cause.VertexID} ||
				samePlace && slices.Contains(explains[cause.Rule], symptom.Rule) && cause.Severity != Info
		})
	}
	stories := make([][]Finding, len(found))
	for i, f := range found {
		root := i
		for steps := 0; parent[root] >= 0 && steps < len(found); steps++ {
			root = parent[root]
		}
		if root == i || parent[root] >= 0 {
			stories[i] = slices.Insert(stories[i], 0, f)
			continue
		}
		f.CausedBy = found[root].Rule
		stories[root] = append(stories[root], f)
	}
	stories = slices.DeleteFunc(stories, func(story []Finding) bool { return story == nil })
	for _, story := range stories {
		// A cause is as serious as the worst that it leads to.
		story[0].Severity = slices.MaxFunc(story, func(a, b Finding) int { return a.Severity.Rank() - b.Severity.Rank() }).Severity
	}
	slices.SortStableFunc(stories, func(a, b []Finding) int { return cmp.Compare(b[0].Severity.Rank(), a[0].Severity.Rank()) })
	return slices.Concat(stories...)
}

// leadingForecast takes the forecast of the first finding, or else that of scaling
// its vertex out, and puts that vertex first among the bottlenecks.
func leadingForecast(r *Report) *Forecast {
	if len(r.Findings) == 0 {
		return nil
	}
	lead := r.Findings[0].VertexID
	if i := slices.IndexFunc(r.Bottlenecks, func(b Bottleneck) bool { return b.VertexID == lead }); i > 0 {
		first := r.Bottlenecks[i]
		r.Bottlenecks = slices.Insert(slices.Delete(r.Bottlenecks, i, i+1), 0, first)
	}
	for _, f := range r.Findings {
		if f.forecast != nil && f.VertexID == lead && (f.Rule == r.Findings[0].Rule || f.Rule == underProvisionedID) {
			f.forecast.Rule = f.Rule
			return f.forecast
		}
	}
	return nil
}

func (j *job) verdict(findings []Finding) (Health, Note) {
	switch {
	case len(findings) > 0 && findings[0].Severity == Critical:
		return Failing, findings[0].Summary
	case len(findings) > 0 && findings[0].Severity == Warning:
		return Degraded, findings[0].Summary
	case !j.Job.Running():
		return Unknown, j.stateSummary()
	}
	if reason := j.blindSpot(); !reason.IsZero() {
		return Unknown, NewNote("verdict.unknown", Nested("reason", reason))
	}
	if j.Window == 0 {
		return Healthy, NewNote("verdict.first-look")
	}
	return Healthy, NewNote("verdict.healthy")
}
